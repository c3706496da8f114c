import { Fleet } from "../data/fleet.js";
import { churnOf } from "../data/scenarios.js";
import { median, memory, smaller, time } from "../report.js";

const OVER_MS = 5000;
const CHANGES_A_SECOND = 100;
const KEYSTROKE_MS = 50;

/** What the table must show in the end for each search: one letter, then a name as it is typed and deleted. */
function answersOf(fleet) {
  const pods = fleet.pods.map((pod) => {
    const { containerStatuses } = JSON.parse(fleet.print(pod)).status;
    const restarts = containerStatuses.reduce((sum, { restartCount }) => sum + restartCount, 0);
    return { key: `${pod.namespace}/${pod.name}`, restarts };
  });
  pods.sort((a, b) => b.restarts - a.restarts);
  const { name } = fleet.pods[fleet.pods.length >> 1];
  return ["e", ...[0, 1, 2, 3, 4, 3, 2, 1, 0].map((length) => name.slice(0, length))].map((search) => {
    const found = pods.filter(({ key }) => key.includes(search));
    const top = found.slice(0, 50).map(({ restarts }) => restarts);
    return { search, total: found.length, restarts: top.join() };
  });
}

/** A React table that is sorted and searched, while its pods change. */
export async function table({ pods, race }) {
  const size = (pods * 3) / 5;
  const fleet = new Fleet(size);
  const scenario = churnOf(fleet, (CHANGES_A_SECOND * OVER_MS) / 1000);
  const trial = { trial: "reactTable", unchecked: true, overMs: OVER_MS, answers: answersOf(fleet) };
  const { floor, ours, plain, oursSelect, plainSelect } = await race(scenario, {
    floor: { ...trial, who: "floor" },
    ours: { ...trial, who: "kubetide" },
    plain: { ...trial, who: "plain" },
    oursSelect: { ...trial, who: "kubetide", select: true },
    plainSelect: { ...trial, who: "plain", select: true },
  });
  // With --no-peers.
  if (!plain.busy) return [];
  const row = (work, show, key, own, peer, hasGoal) => {
    const verdict = smaller(4, peer[key], own[key]);
    const judged = hasGoal ? verdict : { result: verdict.result };
    return { work, kubetide: show(own[key]), peer: `plain: ${show(peer[key])}`, ...judged };
  };
  const work = `a React table of ${size.toLocaleString("en")} pods at ${CHANGES_A_SECOND} changes a second`;
  return [
    row(`${work}: memory`, memory, "bytes", ours, plain, true),
    {
      ...row("the same: the main thread's time in each second", time, "busy", ours, plain, true),
      floor: time(floor.busy),
    },
    {
      work: "the same: the slowest of nine keystrokes, to the paint",
      kubetide: time(ours.keystroke),
      peer: `plain: ${time(plain.keystroke)}`,
      goal: `${KEYSTROKE_MS} ms`,
      result: time([median(ours.keystroke)]),
      hit: median(ours.keystroke) <= KEYSTROKE_MS,
    },
    row("the same, if both keep only six fields: memory", memory, "bytes", oursSelect, plainSelect),
    row("the same: the main thread's time in each second", time, "busy", oursSelect, plainSelect),
  ];
}
