import { queryScenario } from "../data/query.js";
import { faster, grows, median, memory, responsive, smaller, task, time } from "../report.js";

const STEADY_MS = 3000;
const STEADY_RATE = 5000;

const count = (number) => Math.round(number).toLocaleString("en");
const rateOf = (scenario, ms) => (1000 * scenario.count) / median(ms);
const entrant = (who, scenario, overMs) => ({
  trial: "query",
  who,
  scenario,
  lastChange: scenario.lastChange,
  overMs,
});

async function againstPeers(pods, race) {
  const scenario = queryScenario(pods, pods / 2, true);
  const { ours, tanstack, recount } = await race(undefined, {
    ours: entrant("kubetide", scenario),
    tanstack: entrant("tanstack", scenario),
    recount: entrant("recount", scenario),
  });
  // With --no-peers.
  if (tanstack.ms.length === 0) return [];
  const rate = (ms) => `${count(rateOf(scenario, ms))} a second`;
  const rows = (work, key, show, judge, goal) => [
    {
      work,
      kubetide: show(ours[key]),
      peer: `TanStack DB: ${show(tanstack[key])}`,
      ...judge(goal, tanstack[key], ours[key]),
    },
    {
      work: "the same",
      kubetide: show(ours[key]),
      peer: `recount: ${show(recount[key])}`,
      result: judge(1, recount[key], ours[key]).result,
    },
  ];
  return [
    ...rows(
      `queries on ${count(pods)} pods and ${count(pods / 10)} ReplicaSets: to the first full answer`,
      "ms",
      time,
      faster,
      6,
    ),
    ...rows(`queries through ${count(scenario.count)} changes`, "changesMs", rate, faster, 4),
    ...rows("memory held by the queries and their objects", "bytes", memory, smaller, 3),
  ];
}

async function atScale(pods, race) {
  const sizes = [0.3 * pods, 3 * pods].map(Math.round);
  const small = queryScenario(sizes[0], 100);
  const large = queryScenario(sizes[1], (STEADY_RATE * STEADY_MS) / 1000);
  const { from, to } = await race(undefined, {
    from: entrant("kubetide", small),
    to: entrant("kubetide", large, STEADY_MS),
  });
  const growth = (what, key, show) => ({
    work: `queries on ${sizes.map(count).join(" → ")} pods: ${what}`,
    kubetide: `${show(from[key])} → ${show(to[key])}`,
    ...grows(11, from[key], to[key]),
  });
  const [rate, verdict] = [rateOf(large, to.changesMs), responsive(to.longest)];
  return [
    growth("time", "ms", time),
    growth("memory", "bytes", memory),
    {
      work: `queries on ${count(sizes[1])} pods: longest task in the load`,
      kubetide: task(to.longestInLoad),
      ...responsive(to.longestInLoad),
    },
    {
      work: `the same at ${count(STEADY_RATE)} changes a second`,
      kubetide: `${task(to.longest)}, at ${count(rate)} a second`,
      ...verdict,
      // A client that falls behind has not been put to the test.
      hit: verdict.hit && rate > 0.95 * STEADY_RATE,
    },
  ];
}

export async function query({ pods, race }) {
  return [...(await againstPeers(pods, race)), ...(await atScale(pods, race))];
}
