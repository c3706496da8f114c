// A seeded model of a page's use of the library, through the public API, against the in-memory server.
// KUBETIDE_MODEL_SEEDS=5000 runs more seeds, and KUBETIDE_MODEL_SEED=17 replays one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import { createTestServer } from "kubetide/testing";
import { fakeClock } from "../support/clock.js";
import { Browser } from "./model/browser.js";
import { Observer } from "./model/observer.js";
import { World } from "./model/world.js";

const STEPS = 60;
const MOST_WATCHES = 6;
const { KUBETIDE_MODEL_SEED: only, KUBETIDE_MODEL_SEEDS: count = 40 } = process.env;
const seeds = only ? [Number(only)] : Array.from({ length: Number(count) }, (_, index) => index + 1);

function onePage(world) {
  world.connect({ keepMs: world.pick([0, 60_000]) });
  return { steps: [], mend() {}, quiet() {}, checkClosed() {} };
}

/** Three tabs that share. They hang, close and sign out, and time passes on a fake clock. */
function threeTabs(world, observers, clock) {
  const browser = new Browser();
  const tabs = new Map();
  const open = () => {
    const tab = browser.openTab("alice");
    const log = ({ message }) => /does not answer/.test(message) && world.seen.add("taken from a hung tab");
    tabs.set(world.connect({ share: tab.share, keepMs: world.pick([0, 60_000]), log }), tab);
  };
  const replace = () => {
    const [cluster] = world.clusters.splice(world.below(3), 1);
    for (const observer of observers) observer.isStopped ||= observer.cluster === cluster;
    cluster.close();
    open();
  };
  const mend = () => {
    for (const tab of tabs.values()) tab.wake();
  };
  const quiet = async () => {
    // The database answers within a few tasks.
    for (let calm = 0; calm < 30; calm = browser.inFlight > 0 ? 0 : calm + 1) await nextTask();
  };
  const watchAsAnotherTabDoes = async () => {
    const earlier = world.pick(observers);
    if (!earlier || observers.filter(({ isStopped }) => !isStopped).length > MOST_WATCHES) return;
    const { lists } = world;
    const observer = new Observer(world, undefined, earlier.options);
    observers.push(observer);
    await quiet();
    const hasRows = observer.watch.status.state === "live" && observer.watch.size > 0;
    if (hasRows && world.lists === lists && observer.cluster !== earlier.cluster) world.seen.add("followed");
  };
  for (let count = 0; count < 3; count++) open();
  const steps = [
    [4, watchAsAnotherTabDoes],
    [1, replace],
    [1, () => tabs.get(world.pick(world.clusters)).hang()],
    [1, mend],
    [2, () => clock.pass(world.pick([1000, 5000]))],
    [1, () => world.below(6) === 0 && world.pick(world.clusters).forget()],
  ];
  return { steps, mend, quiet, checkClosed: () => assert.ok(browser.isIdle, "a lock or a channel is left") };
}

async function run(seed, seen, setUp, clock) {
  const server = await createTestServer();
  const world = new World(server, seed, seen);
  const observers = [];
  const site = setUp(world, observers, clock);
  const running = () => observers.filter((observer) => !observer.isStopped);
  const settle = async () => {
    const isBehind = () => world.clusters.some(({ status }) => status.state !== "live");
    // `settled` skips no backoff of a cluster that has its own `fetch`, and one recovery can meet several.
    for (let round = 0; round < 8 && (round === 0 || isBehind()); round++) {
      site.mend();
      world.mend();
      // After a slow list, new evidence takes a timer.
      if (round > 1) await clock?.pass(1000);
      for (let pass = 0; pass < 2; pass++) {
        await site.quiet();
        await server.settled();
      }
      await site.quiet();
    }
    await server.settled();
    for (const observer of running()) observer.checkSettled();
  };
  const steps = [
    [6, () => world.write()],
    [2, () => world.breakSomething()],
    [1, () => world.hideChangesBehindRelist()],
    [3, () => running().length < MOST_WATCHES && observers.push(new Observer(world, world.pick(observers)))],
    [5, () => world.pick(running())?.act()],
    [4, () => world.deliverSome()],
    [2, nextTask],
    [1, settle],
    ...site.steps,
  ].flatMap(([weight, step]) => Array(weight).fill(step));

  try {
    for (let step = 0; step < STEPS; step++) {
      await world.pick(steps)();
      for (const observer of observers) observer.checkWhole();
      world.throwFailure();
    }
    world.isCalm = true;
    for (const observer of running()) observer.watch.resume();
    await settle();
    for (const cluster of world.clusters) cluster.close();
    for (const observer of observers) observer.checkStopped();
    await site.quiet();
    await server.settled();
    world.throwFailure();
    site.checkClosed();
    assert.equal(world.openRequests(), 0, "requests left open after close()");
  } finally {
    server.close();
  }
}

const CASES = ["call in a listener", "call in a relist", "iterator", "restored", "shared", "stale"];

function assertReached(seen, wanted) {
  const missed = wanted.filter((name) => !seen.has(name));
  if (!only) assert.deepEqual(missed, [], "the seeds must reach each case");
}

test("under random writes, faults and calls, every watch shows a state that the server held", async () => {
  const timers = () => process.getActiveResourcesInfo().filter((name) => name === "Timeout").length;
  const [before, seen] = [timers(), new Set()];
  for (const seed of seeds) {
    await run(seed, seen, onePage).catch((error) => assert.fail(`seed ${seed}: ${error.stack}`));
    assert.equal(timers(), before, `seed ${seed}: timers left after close()`);
  }
  assertReached(seen, CASES);
});

test("the same holds in three tabs that share, hang, close and sign out", async (t) => {
  const [clock, seen] = [fakeClock({ stepMs: 250 }), new Set()];
  t.after(clock.restore);
  for (const seed of seeds)
    await run(seed, seen, threeTabs, clock).catch((error) => assert.fail(`seed ${seed}: ${error.stack}`));
  assertReached(seen, [...CASES, "followed", "taken from a hung tab"]);
});
