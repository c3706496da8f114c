// A seeded model of a page's use of the library, through the public API, against the in-memory server.
// KUBETIDE_MODEL_SEEDS=5000 runs more seeds, and KUBETIDE_MODEL_SEED=17 replays one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import { createTestServer } from "kubetide/testing";
import { Observer } from "./model/observer.js";
import { World } from "./model/world.js";

const STEPS = 60;
const MOST_WATCHES = 6;
const { KUBETIDE_MODEL_SEED: only, KUBETIDE_MODEL_SEEDS: count = 40 } = process.env;
const seeds = only ? [Number(only)] : Array.from({ length: Number(count) }, (_, index) => index + 1);

async function run(seed, seen) {
  const server = await createTestServer();
  const world = new World(server, seed, seen);
  const observers = [];
  const running = () => observers.filter((observer) => !observer.isStopped);
  const settle = async () => {
    // `settled` skips no backoff of a cluster that has its own `fetch`, and one recovery can meet several.
    for (let round = 0; round < 5 && (round === 0 || world.cluster.status.state !== "live"); round++) {
      world.mend();
      await server.settled();
    }
    for (const observer of running()) observer.checkSettled();
  };
  const steps = [
    [6, () => world.write()],
    [2, () => world.breakSomething()],
    [1, () => world.hideChangesBehindRelist()],
    [2, () => running().length < MOST_WATCHES && observers.push(new Observer(world, world.pick(observers)))],
    [5, () => world.pick(running())?.act()],
    [4, () => world.deliverSome()],
    [2, nextTask],
    [1, settle],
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
    world.cluster.close();
    for (const observer of observers) observer.checkStopped();
    await server.settled();
    world.throwFailure();
    assert.equal(world.openRequests(), 0, "requests left open after close()");
  } finally {
    server.close();
  }
}

test("under random writes, faults and calls, every watch shows a state that the server held", async () => {
  const timers = () => process.getActiveResourcesInfo().filter((name) => name === "Timeout").length;
  const [before, seen] = [timers(), new Set()];
  for (const seed of seeds) {
    await run(seed, seen).catch((error) => assert.fail(`seed ${seed}: ${error.stack}`));
    assert.equal(timers(), before, `seed ${seed}: timers left after close()`);
  }
  if (only) return;
  const wanted = ["call in a listener", "call in a relist", "iterator", "restored", "shared", "stale"];
  assert.deepEqual([...seen].sort(), wanted, "the seeds must reach each case");
});
