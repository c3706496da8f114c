// A seeded walk of writes, faults and calls. Every result is compared with a plain recount.
import assert from "node:assert/strict";
import { test } from "node:test";
import { groupBy, merge, sortBy } from "kubetide/query";
import { createTestServer } from "kubetide/testing";
import { createRandom } from "../../bench/data/random.js";

const SELECT = ["status", "metadata.finalizers"];
const RESTARTS = "status.containerStatuses.restartCount";
const compare = (a, b) => (a < b ? -1 : Number(a > b));
const add = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
const restartsOf = ({ status }) => status.containerStatuses?.map(({ restartCount }) => restartCount) ?? [];
const describeRow = ({ source, object: { metadata, status } }) =>
  JSON.stringify([
    source,
    metadata.namespace,
    metadata.name,
    metadata.uid,
    metadata.finalizers ?? [],
    status.phase,
    restartsOf({ status }),
  ]);
const inOrder = (rows) =>
  rows.toSorted(
    ({ object: { metadata: a }, source }, { object: { metadata: b }, source: other }) =>
      compare(a.namespace, b.namespace) || compare(a.name, b.name) || compare(source, other),
  );

/** Each query has `make`, `read`, which gives all that a result says, and `recount`, which gives it from rows. */
const grouping = (key, keysOf) => ({
  make: (source) => groupBy(source, key),
  read: (groups) =>
    groups
      .keys()
      .map((name) => [
        name,
        groups.count(name),
        groups.get(name).map(describeRow),
        groups.sum(name, RESTARTS),
      ]),
  recount: (rows) =>
    [...new Set(rows.flatMap(({ object }) => keysOf(object)))].sort(compare).map((name) => {
      const members = rows.filter(({ object }) => keysOf(object).includes(name));
      return [
        name,
        members.length,
        members.map(describeRow),
        add(members.flatMap(({ object }) => restartsOf(object))),
      ];
    }),
});
const sorting = (key, descending, rankOf) => ({
  make: (source) => sortBy(source, key, { descending }),
  read: (sorted) => [sorted.size, sorted.slice().map(describeRow)],
  recount(rows) {
    const ranked = rows.filter(({ object }) => rankOf(object) !== undefined);
    ranked.sort((a, b) => (descending ? -1 : 1) * compare(rankOf(a.object), rankOf(b.object)));
    return [rows.length, [...new Set([...ranked, ...rows])].map(describeRow)];
  },
});
const totalRestarts = (pod) => (restartsOf(pod).length > 0 ? add(restartsOf(pod)) : undefined);
const QUERIES = [
  grouping("status.phase", ({ status }) => (status.phase ? [status.phase] : [])),
  grouping("metadata.finalizers", ({ metadata }) => metadata.finalizers ?? []),
  grouping(RESTARTS, restartsOf),
  grouping(
    (pod) => restartsOf(pod).length > 1,
    (pod) => [restartsOf(pod).length > 1],
  ),
  sorting(RESTARTS, true, totalRestarts),
  sorting(totalRestarts, false, totalRestarts),
  sorting(["status", "phase"], true, ({ status }) => status.phase),
];
const MERGED = {
  read: (merged) => [merged.size, merged.entries().map(describeRow)],
  recount: (rows) => [rows.length, rows.map(describeRow)],
};

/** One cluster, with what it holds and every state that it has held. */
async function startCluster(random) {
  const { pick, int, chance } = random;
  const server = await createTestServer();
  const objects = new Map();
  const history = [[]];
  const write = () => {
    const metadata = { namespace: pick(["a", "a-b", "b"]), name: pick(["p", "q", "r"]) };
    const key = `${metadata.namespace}/${metadata.name}`;
    const containerStatuses = Array.from({ length: int(0, 2) }, () => ({ restartCount: int(0, 2) }));
    const status = { phase: pick(["Running", "Failed", undefined]), containerStatuses, podIP: "10.0.0.1" };
    const finalizers = random.some(["x/a", "x/b", "x/c"], int(0, 2));
    const pod = { apiVersion: "v1", kind: "Pod", metadata: { ...metadata, finalizers }, status };
    if (chance(0.4) && server.remove(pod)) objects.delete(key);
    history.push([...objects.values()]);
    if (chance(0.75)) objects.set(key, server.apply(pod));
    history.push([...objects.values()]);
  };
  for (let count = int(0, 6); count > 0; count--) write();
  const options = { select: pick([SELECT, undefined]), initial: chance(0.7) };
  const watch = server.connect().watch("pods", options);
  watch.on("error", () => {});
  const { drop, refuse, compact } = server.faults;
  // A watch may stay live for `staleAfterMs` into a stall.
  let isStalled = false;
  const setStalled = (value) => {
    isStalled = value;
    server.faults[value ? "stall" : "clear"]();
  };
  const [stall, clear] = [() => setStalled(true), () => setStalled(false)];
  const relist = () => {
    stall();
    for (let count = int(2, 8); count > 0; count--) write();
    compact();
    drop();
    clear();
  };
  const acts = [
    write,
    write,
    write,
    write,
    relist,
    drop,
    stall,
    clear,
    clear,
    () => refuse(pick([403, 500])),
  ];
  acts.push(
    () => watch.pause(),
    () => watch.resume(),
    () => watch.resume(),
  );
  return { server, watch, history, clear, isStalled: () => isStalled, act: () => pick(acts)() };
}

async function walk(seed, tally) {
  const random = createRandom(seed);
  const clusters = { east: await startCluster(random), west: await startCluster(random) };
  const { east, west } = clusters;
  const rowsOf = (objects, source) => objects.map((object) => ({ object, source }));
  const merged = merge({ west: west.watch, east: east.watch });
  const bothRows = (objectsOf) =>
    inOrder(Object.entries(clusters).flatMap(([name, one]) => rowsOf(objectsOf(one), name)));
  const running = [{ ...MERGED, result: merged, rows: bothRows, watches: [east.watch, west.watch] }];
  const failures = [];

  function startQuery() {
    const query = random.pick(QUERIES);
    if (random.chance(0.4)) return running.push({ ...running[0], ...query, result: query.make(merged) });
    const result = query.make(east.watch);
    const states = new Set();
    let known = 0;
    // Between batches too, a ready result shows a state that the server once held, and not a mix of two.
    const checkWhole = (reading) => {
      if (!reading.ready) return;
      for (const objects of east.history.slice(known))
        states.add(JSON.stringify(query.recount(inOrder(rowsOf(objects)))));
      known = east.history.length;
      if (!states.has(JSON.stringify(query.read(reading)))) failures.push(query.read(reading));
      tally.readings++;
    };
    result.subscribe(checkWhole);
    running.push({
      ...query,
      result,
      rows: (objectsOf) => inOrder(rowsOf(objectsOf(east))),
      watches: [east.watch],
    });
  }

  async function settleAndCheck() {
    await Promise.all([east.server.settled(), west.server.settled()]);
    assert.deepEqual(failures, [], "the server never held this");
    for (const { result, read, recount, rows, watches } of running) {
      const isLive = watches.every((watch) => watch.status.state === "live");
      assert.equal(result.status.state === "live", isLive);
      if (isLive && !east.isStalled() && !west.isStalled())
        assert.deepEqual(read(result), recount(rows(({ history }) => history.at(-1))));
      if (watches.every((watch) => watch.status.lastContact))
        assert.deepEqual(read(result), recount(rows(({ watch }) => watch.list())));
      tally[isLive ? "live" : "behind"]++;
    }
  }

  try {
    for (let step = 0; step < 120; step++) {
      const dice = random.fraction();
      if (dice < 0.1) startQuery();
      else if (dice < 0.16 && running.length > 1)
        running.splice(random.int(1, running.length - 1), 1)[0].result.stop();
      else if (dice < 0.35) await settleAndCheck();
      else if (dice < 0.5) for (let turns = random.int(1, 60); turns > 0; turns--) await null;
      else random.pick([east, east, west]).act();
    }
    for (const { clear, watch } of [east, west]) {
      clear();
      watch.resume();
    }
    await settleAndCheck();
    assert.equal(merged.status.state, "live");
  } finally {
    for (const { server } of [east, west]) server.close();
  }
}

test("every result equals a recount, through faults", async () => {
  const tally = { live: 0, behind: 0, readings: 0 };
  for (let seed = 1; seed <= Number(process.env.SEEDS ?? 25); seed++) {
    await walk(seed, tally).catch((error) => {
      throw new Error(`seed ${seed}`, { cause: error });
    });
  }
  assert.ok(
    Object.values(tally).every((count) => count > 300),
    JSON.stringify(tally),
  );
});
