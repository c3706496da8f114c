import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import { fakeClock } from "../support/clock.js";
import { serverFor } from "../testing/setup.js";
import { hearStates, pod, soon, wire } from "./wire.js";

function hearCluster(cluster) {
  const heard = [];
  cluster.on("status", ({ state, reason }) => heard.push([state, reason].join(" ").trim()));
  return heard;
}

async function snapshot(t) {
  return (await wire(t).live([pod("a", 1)])).watch.snapshot();
}

test("the cluster's status is the worst of its watches, and leaves out the paused and the stopped", async (t) => {
  const { cluster, live, next } = wire(t, { backoff: { initialMs: 60_000 } });
  const heard = hearCluster(cluster);
  await nextTask();
  const { watch: pods, stream } = await live([]);
  const nodes = cluster.watch("nodes");
  hearStates(nodes);
  assert.deepEqual(cluster.status, { state: "connecting", behind: [nodes] });
  assert.equal(cluster.status, cluster.status);
  (await next()).refuse(403);
  await soon(() => cluster.status.reason === "refused");
  stream.cut();
  await soon(() => cluster.status.state === "stale");
  assert.deepEqual(cluster.status, {
    state: "stale",
    reason: "refused",
    error: nodes.status.error,
    behind: [pods, nodes],
  });
  for (const step of [() => nodes.stop(), () => pods.pause(), () => cluster.close()]) {
    step();
    await nextTask();
  }
  assert.deepEqual(heard.slice(heard.lastIndexOf("connecting")), [
    "connecting",
    "connecting refused",
    "stale refused",
    "stale reconnecting",
    "live",
    "stopped",
  ]);
});

test("a failed watch outranks a stale one until it is stopped", async (t) => {
  const { cluster, live } = wire(t, { backoff: { initialMs: 60_000 } });
  (await live([])).stream.cut();
  const bad = cluster.watch("pods,svc");
  hearStates(bad);
  await soon(() => assert.deepEqual([cluster.status.state, cluster.status.behind.length], ["failed", 2]));
  bad.stop();
  assert.equal(cluster.status.state, "stale");
});

test("an optional watch that is refused raises no banner", async (t) => {
  const { cluster, next } = wire(t);
  const watch = cluster.watch("nodes", { optional: true });
  hearStates(watch);
  (await next()).refuse(403);
  await soon(() => watch.status.reason === "refused");
  assert.deepEqual(cluster.status, { state: "live", behind: [] });
});

test("a healthy start from stored rows is restoring until it is live", async (t) => {
  const { cluster, next } = wire(t);
  cluster.watch("pods", { from: await snapshot(t) });
  const heard = hearCluster(cluster);
  (await next()).sample(11, [pod("a", 11)]);
  (await next()).send(["MODIFIED", pod("a", 11)]);
  await soon(() => assert.deepEqual(heard, ["stale restoring", "live"]));
});

test("restoring ends at the first error, and hides no other watch's trouble", async (t) => {
  const { cluster, next } = wire(t, { backoff: { initialMs: 60_000 } });
  const restored = cluster.watch("pods", { from: await snapshot(t) });
  const check = await next();
  [restored, cluster.watch("nodes")].forEach(hearStates);
  (await next()).refuse(503);
  await soon(() =>
    assert.deepEqual([cluster.status.reason, restored.status.reason], ["reconnecting", "restoring"]),
  );
  check.refuse(503);
  await soon(() => restored.status.reason === "reconnecting");
});

test("restoring ends after staleAfterMs, and listeners hear of it", async (t) => {
  const { cluster } = wire(t, { staleAfterMs: 2000 });
  cluster.watch("pods", { from: await snapshot(t) });
  const heard = hearCluster(cluster);
  await soon(() => assert.equal(heard.at(-1), "stale behind"));
});

test("subscribe calls at once, then with a new frozen value after each batch or status", async (t) => {
  const { cluster, next } = wire(t);
  const watch = cluster.watch("pods");
  const values = [];
  const unsubscribe = watch.subscribe((value) => values.push(value));
  assert.deepEqual(
    { ...values[0] },
    { items: [], entries: [], columns: undefined, status: watch.status, ready: false },
  );
  const stream = (await next()).sync(10, [pod("a", 1)]);
  await watch.ready;
  const first = values.at(-1);
  assert.deepEqual([first.ready, first.status.state, Object.isFrozen(first)], [true, "live", true]);

  const calls = values.length;
  stream.send(["ADDED", pod("b", 11)], ["DELETED", pod("a", 12)]);
  await soon(() => values.length > calls);
  assert.deepEqual(
    [values.slice(calls).map(({ items }) => items), first.items],
    [[[pod("b", 11)]], [pod("a", 1)]],
  );
  assert.equal(values.at(-1).items, watch.list());

  unsubscribe();
  const states = [];
  watch.subscribe(({ status }) => states.push(status.state));
  watch.stop();
  watch.subscribe(({ status }) => states.push(status.state));
  assert.deepEqual([states, values.length], [["live", "stopped", "stopped"], calls + 1]);
});

test("a first list that outlasts staleAfterMs leaves the watch behind, not reconnecting", async (t) => {
  const server = await serverFor(t);
  const clock = fakeClock({ stepMs: 500 });
  t.after(clock.restore);
  const cluster = server.connect({ connectTimeoutMs: 120_000 });
  const watch = cluster.watch("pods");
  const reasons = new Set();
  watch.on("status", ({ reason }) => reasons.add(reason));
  server.faults.stall();
  await server.settled();
  await clock.pass(40_000);
  server.faults.clear();
  await server.settled();
  await watch.ready;
  assert.deepEqual([...reasons], [undefined, "behind"]);
});
