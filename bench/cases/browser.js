import { Fleet } from "../data/fleet.js";
import * as scenarios from "../data/scenarios.js";
import { faster, grows, median, memory, responsive, smaller, task, time } from "../report.js";

const MIB = 2 ** 20;
const count = (number) => number.toLocaleString("en");
const plainly = (text) => `plain: ${text}`;

const SCREEN = { trial: "sync", read: 50 };

/** Time and memory against one peer, with no goal. */
function against(work, name, peer, ours) {
  const row = (what, show, key) => ({
    work: `${work}: ${what}`,
    kubetide: show(ours[key]),
    peer: `${name}: ${show(peer[key])}`,
    result: `${(median(ours[key]) / median(peer[key])).toFixed(2)} of the peer's`,
  });
  return [row("time", time, "ms"), row("memory", memory, "bytes")];
}

export async function sync({ pods, race }) {
  const all = { trial: "sync", select: true, read: pods };
  const { floor, plain, lazy, ours, plainSelect, oursSelect, oursSelectScreen } = await race(
    scenarios.sync(pods),
    {
      floor: { ...SCREEN, who: "floor" },
      plain: { ...SCREEN, who: "plain" },
      lazy: { ...SCREEN, who: "keepLines" },
      ours: { ...SCREEN, who: "kubetide" },
      plainSelect: { ...all, who: "plain" },
      oursSelect: { ...all, who: "kubetide" },
      oursSelectScreen: { ...SCREEN, who: "kubetide", select: true },
    },
  );
  const speed = (work, goal, peer, own) => ({
    work,
    kubetide: time(own.ms),
    peer: plainly(time(peer.ms)),
    floor: time(floor.ms),
    ...faster(goal, peer.ms, own.ms),
  });
  const held = (work, goal, own) => ({
    work,
    kubetide: memory(own.bytes),
    peer: `plain, whole objects: ${memory(plain.bytes)}`,
    ...smaller(goal, plain.bytes, own.bytes),
  });
  return [
    speed(`sync ${count(pods)} pods, read 50`, 6, plain, ours),
    ...against("the same", "kept lines", lazy, ours),
    speed("the same with `select` of six fields, read all", 4, plainSelect, oursSelect),
    held("memory held, whole objects, 50 read", 3, ours),
    held("memory held, `select`, 50 read", 10, oursSelectScreen),
    held("memory held, `select`, all read", 10, oursSelect),
    {
      work: "longest task in the sync",
      kubetide: task(ours.longest),
      peer: plainly(task(plain.longest)),
      ...responsive(ours.longest),
    },
  ];
}

/** The fleet in which neighbours have least in common. */
export async function pairs({ pods, race }) {
  const { plain, lazy, ours } = await race(scenarios.sync(pods, "pairs"), {
    plain: { ...SCREEN, who: "plain" },
    lazy: { ...SCREEN, who: "keepLines" },
    ours: { ...SCREEN, who: "kubetide" },
  });
  const work = `sync ${count(pods)} pods in workloads of two, read 50`;
  return [...against(work, "plain", plain, ours), ...against(work, "kept lines", lazy, ours)];
}

export async function changes({ pods, race }) {
  const scenario = scenarios.churn(pods / 10, pods * 4);
  const trial = { trial: "changes", count: scenario.count };
  const { floor, plain, ours } = await race(scenario, {
    floor: { ...trial, who: "floor" },
    plain: { ...trial, who: "plain" },
    ours: { ...trial, who: "kubetide" },
  });
  return [
    {
      work: `${count(scenario.count)} changes to ${count(pods / 10)} pods, each object read whole`,
      kubetide: time(ours.ms),
      peer: plainly(time(plain.ms)),
      floor: time(floor.ms),
      ...faster(1.5, plain.ms, ours.ms),
    },
  ];
}

export async function relist({ pods, race }) {
  const scenario = scenarios.relist(pods);
  const { ours } = await race(scenario, { ours: { trial: "relist", count: scenario.count } });
  return [
    {
      work: "peak memory in a relist where 1% changed",
      kubetide: memory(ours.peak),
      peer: `held before: ${memory(ours.held)}`,
      ...grows(1.2, ours.held, ours.peak),
    },
  ];
}

export async function steady({ pods, race }) {
  const overMs = 4000;
  const scenario = scenarios.churn(pods, 5 * overMs);
  const { ours } = await race(scenario, {
    ours: { trial: "changes", who: "kubetide", count: scenario.count, overMs },
  });
  const rate = Math.round((1000 * scenario.count) / median(ours.ms));
  const verdict = responsive(ours.longest);
  return [
    {
      work: "longest task at 5,000 changes a second, each object read",
      kubetide: `${task(ours.longest)}, at ${count(rate)} a second`,
      ...verdict,
      // A client that falls behind has not been put to the test.
      hit: verdict.hit && rate > 4750,
    },
  ];
}

export async function widget({ pods, race }) {
  const overMs = 8000;
  const fleet = new Fleet(pods);
  const names = [0.9, 0.7, 0.5].map((place) => fleet.pods[Math.floor(pods * place)].name);
  const { pages, later } = scenarios.churn(pods, overMs, "table");
  const { ours } = await race(
    { pages, later },
    { ours: { trial: "widget", unchecked: true, size: pods, overMs, names } },
  );
  const work = `the widget, ${count(pods)} pods and 1,000 changes a second`;
  return [
    {
      work: `${work}: longest task while scrolling`,
      kubetide: task(ours.longest),
      ...responsive(ours.longest),
    },
    {
      work: "the same: the slowest of three filters, to the paint",
      kubetide: time(ours.filter),
      goal: "100 ms",
      result: time([median(ours.filter)]),
      hit: median(ours.filter) <= 100,
    },
  ];
}

export async function scaling({ pods, race }) {
  const warm = scenarios.sync(200).pages;
  const pair = async (work, small, large, options) => {
    const trial = { ...SCREEN, who: "kubetide", warm: true, ...options };
    const { from, to } = await race(undefined, {
      from: { ...trial, scenario: { ...small, warm } },
      to: { ...trial, scenario: { ...large, warm } },
    });
    const row = (what, show, key) => ({
      work: `${work}: ${what}`,
      kubetide: `${show(from[key])} → ${show(to[key])}`,
      ...grows(11, from[key], to[key]),
    });
    return [row("time", time, "ms"), row("memory", memory, "bytes")];
  };
  return [
    ...(await pair(
      `${count(pods / 10)} → ${count(pods)} pods`,
      scenarios.sync(pods / 10),
      scenarios.sync(pods),
    )),
    ...(await pair(
      "one object of 1 → 10 MiB, in 1 KiB chunks",
      scenarios.giant(MIB),
      scenarios.giant(10 * MIB),
      {
        chunkBytes: 1024,
      },
    )),
  ];
}
