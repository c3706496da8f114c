export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

const figure = (value) => (value < 10 ? value.toFixed(1) : Math.round(value).toLocaleString("en"));

/** The median, and the range if the rounds differ. */
function spread(values, unit) {
  const [low, high] = [Math.min(...values), Math.max(...values)].map(figure);
  return `${figure(median(values))} ${unit}${low === high ? "" : ` (${low}–${high})`}`;
}

export const time = (values) => spread(values, "ms");
export const memory = (values) =>
  spread(
    values.map((bytes) => bytes / 1e6),
    "MB",
  );
export const task = (values) =>
  Math.max(...values) ? `${figure(Math.max(...values))} ms` : "none over 50 ms";

const times = (ratio) => `${ratio.toFixed(2)}×`;
const ratio = (above, below) => median(above) / median(below);

export const faster = (goal, peer, ours) => ({
  goal: `${goal}× as fast`,
  result: times(ratio(peer, ours)),
  hit: ratio(peer, ours) >= goal,
});
export const smaller = (goal, peer, ours) => ({
  goal: `1/${goal} of it`,
  result: `1/${ratio(peer, ours).toFixed(2)}`,
  hit: ratio(peer, ours) >= goal,
});
export const grows = (goal, from, to) => ({
  goal: `at most ${goal}×`,
  result: times(ratio(to, from)),
  hit: ratio(to, from) <= goal,
});
/** Judged by the worst round, not the median. */
export const responsive = (longest) => ({
  goal: "no task over 50 ms",
  result: `in ${longest.filter((ms) => ms === 0).length} of ${longest.length} rounds`,
  hit: Math.max(...longest) === 0,
});

const COLUMNS = ["work", "kubetide", "peer", "floor", "goal", "result", "verdict"];

export function markdown(rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  const verdict = ({ hit }) => ({ true: "hit", false: "**miss**" })[hit];
  const body = rows.map((row) =>
    line(COLUMNS.map((name) => ({ ...row, verdict: verdict(row) })[name] ?? "")),
  );
  return [line(COLUMNS), line(COLUMNS.map(() => "---")), ...body].join("\n");
}
