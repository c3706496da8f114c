// What one store and one queue of listeners make impossible.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "kubetide";
import { fakeClock } from "../support/clock.js";
import { stepsOf } from "../support/steps.js";
import { serverFor, WIDGET_CRD } from "../testing/setup.js";
import { hear, hearStates, names, pod, soon, wire } from "./wire.js";

test("during a relist, a new filter and a snapshot both show the old state whole", async (t) => {
  const { live, next } = wire(t);
  const { watch, stream } = await live([pod("a", 1), pod("b", 2)]);
  stream.expire();
  (await next()).beginList([pod("a", 20), pod("new", 21)]);
  await soon(() => watch.status.loaded === 2 && watch.status.state === "stale");
  const old = [pod("a", 1), pod("b", 2)];
  await sleep(20);
  watch.setFilter(() => true);
  assert.deepEqual(watch.list(), old);
  const restored = wire(t).cluster.watch("pods", { from: watch.snapshot() });
  assert.deepEqual([restored.list(), restored.resourceVersion], [old, "10"]);
});

test("a listener of a relist's first event already reads the whole new state, in every equal watch", async (t) => {
  const { cluster, live, next } = wire(t);
  const { watch, stream } = await live([pod("a", 1), pod("b", 2)], { initial: false });
  const other = cluster.watch("pods", { filter: () => true });
  await other.ready;
  const seen = new Set();
  watch.on("event", () => seen.add(`${names(watch)} ${names(other)}`));
  stream.expire();
  (await next()).sync(30, [pod("c", 20), pod("d", 21)]);
  await soon(() => watch.resourceVersion === "30");
  assert.deepEqual([...seen], ["c,d c,d"]);
});

test("a filter that changes nothing keeps the arrays and calls nobody", async (t) => {
  const { watch } = await wire(t).live([pod("a", 1), pod("b", 2)], { filter: () => true });
  const values = [];
  watch.subscribe((value) => values.push(value));
  const [list, entries] = [watch.list(), watch.entries()];
  watch.setFilter(() => true);
  await sleep(40);
  assert.ok(watch.list() === list && watch.entries() === entries);
  assert.equal(values.length, 1);
});

test("objects that share a uid are each in a batch, and in a slow iterator", async (t) => {
  const { cluster, next } = wire(t);
  const watch = cluster.watch("pods");
  const batched = [];
  watch.on("batch", (batch) => batched.push(...batch.map(({ type, name }) => `${type} ${name}`)));
  const stream = (await next()).sync(
    10,
    ["a", "b", "c"].map((name) => pod(name, 1, { uid: "same" })),
  );
  await watch.ready;
  stream.send(["DELETED", pod("a", 11, { uid: "same" })], ["MODIFIED", pod("b", 12, { uid: "same" })]);
  await soon(() => assert.deepEqual(batched, ["ADDED a", "ADDED b", "ADDED c", "DELETED a", "MODIFIED b"]));
});

test("each of two equal watches gets errors in its own words", async (t) => {
  const { cluster, next } = wire(t, { backoff: { initialMs: 60_000 } });
  const watches = [cluster.watch("po"), cluster.watch("pods")];
  watches.forEach(hearStates);
  (await next()).refuse(503);
  await soon(() => watches.every((watch) => watch.status.error));
  watches.push(cluster.watch("Pod"));
  const late = await new Promise((resolve) => watches[2].on("error", resolve));
  assert.equal(watches[2].status.error, late);
  assert.deepEqual(
    watches.map(({ status: { error } }) => [error.resource, error.message.split(":")[0]]),
    [
      ["po", "po"],
      ["pods", "pods"],
      ["Pod", "Pod"],
    ],
  );
});

test("a CRD watched as metadata has its own kind, whichever equal watch came first", async (t) => {
  const server = await serverFor(t);
  const [group, version, plural] = ["example.com", "v1", "widgets"];
  server.apply(WIDGET_CRD);
  server.apply({ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w" } });
  const cluster = server.connect();
  const entry = (await cluster.resources()).find((kind) => kind.plural === plural);
  for (const [resource, kind] of [[{ group, version, plural }], [entry, "Widget"], ["widgets", "Widget"]]) {
    const watch = cluster.watch(resource, { as: "metadata" });
    await watch.ready;
    if (kind) assert.deepEqual([watch.list()[0].kind, watch.list()[0].apiVersion], [kind, "example.com/v1"]);
  }
});

test("the work of an idle watch grows in step with its namespaces", async (t) => {
  async function stepsWith(count) {
    const server = await serverFor(t);
    const clock = fakeClock({ stepMs: 100 });
    try {
      const watch = server
        .connect()
        .watch("pods", { namespace: Array.from({ length: count }, (_, i) => `n${i}`) });
      hearStates(watch);
      await server.settled();
      // Long enough for every namespace to renew its watch.
      const steps = await stepsOf(() => clock.pass(30_000));
      assert.equal(watch.status.state, "live");
      return steps;
    } finally {
      server.close();
      clock.restore();
    }
  }
  const [few, many] = [await stepsWith(50), await stepsWith(200)];
  t.diagnostic(`${few} steps for 50 namespaces, and ${many} for 200`);
  assert.ok(few > 0 && many < 5 * few, `${few} steps for 50 namespaces, but ${many} for 200`);
});

test("a watch of many namespaces tells of one that goes stale, and of its return", async (t) => {
  const server = await serverFor(t);
  const watch = server.connect().watch("pods", { namespace: Array.from({ length: 30 }, (_, i) => `n${i}`) });
  const [heard, states] = [hear(watch), hearStates(watch)];
  await server.settled();
  server.faults.refuse(403, { namespace: "n7" });
  await server.settled();
  assert.deepEqual(
    [states.at(-1), watch.status.reason, watch.status.error.namespace],
    ["stale", "refused", "n7"],
  );
  server.apply({ apiVersion: "v1", kind: "Pod", metadata: { name: "web", namespace: "n7" } });
  server.faults.clear();
  await server.settled();
  assert.deepEqual([heard, states.at(-1)], [["ADDED web"], "live"]);
});

test("listeners that were told `stale` by the clock alone hear `live` with the next change", async (t) => {
  const { cluster, nextFor } = wire(t);
  const watch = cluster.watch("pods", { namespace: ["a", "b"] });
  const states = hearStates(watch);
  const [stream] = (await nextFor("a", "b")).map((request) => request.sync(10, []));
  await soon(() => states.at(-1) === "live");
  // No core reads the clock while it is wrong.
  const inAMinute = Date.now() + 60_000;
  const wrongClock = t.mock.method(Date, "now", () => inAMinute);
  watch.setFilter(() => true);
  wrongClock.mock.restore();
  assert.equal(states.at(-1), "stale");
  stream.send(["ADDED", pod("web", 11, { namespace: "a" })]);
  await soon(() => watch.size === 1);
  assert.deepEqual([watch.status.state, states.at(-1)], ["live", "live"]);
});

test("a cluster with no watch asks nothing and is live", () => {
  assert.deepEqual(connect({ fetch: assert.fail }).status, { state: "live", behind: [] });
});
