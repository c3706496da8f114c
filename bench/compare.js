// `--against`: this build and another take turns, so that a drift in the machine's speed hits both.
import { median, memory, time } from "./report.js";

const FIGURES = { ms: time, changesMs: time, filter: time, bytes: memory, peak: memory };

const otherName = (name) => `${name} (other)`;

/** Each entrant, followed by the same on the other build's page. */
export function withOtherBuild(entrants, url) {
  return Object.fromEntries(
    Object.entries(entrants).flatMap(([name, entrant]) => [
      [name, entrant],
      [otherName(name), { ...entrant, url }],
    ]),
  );
}

/** A row for each figure that both builds have. Ratios are taken within a round. */
export function compare(work, results) {
  return Object.entries(results).flatMap(([name, ours]) => {
    const theirs = results[otherName(name)];
    const figures = Object.entries(FIGURES).filter(([key]) => theirs?.[key]?.length > 0);
    return figures.map(([key, show]) => {
      const ratios = ours[key].map((value, round) => value / theirs[key][round]);
      const lower = ratios.filter((ratio) => ratio < 1).length;
      return {
        work: `${work}, ${name}: ${key}`,
        kubetide: show(ours[key]),
        peer: show(theirs[key]),
        result: `${median(ratios).toFixed(2)} of the other's; lower in ${lower} of ${ratios.length} rounds`,
      };
    });
  });
}
