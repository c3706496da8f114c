import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import { promisify } from "node:util";
import { hear, hearStates, names, pod, soon, wire } from "./wire.js";

test("stop, a signal, dispose and close each free the connection, even if fetch ignores its signal", async (t) => {
  const ways = [
    ({ watch }) => watch.stop(),
    ({ abort }) => abort.abort(),
    ({ watch }) => watch[Symbol.dispose](),
    ({ cluster }) => cluster.close(),
  ];
  await Promise.all(
    ways.map(async (way) => {
      const [{ cluster, live }, abort] = [wire(t), new AbortController()];
      const { watch, stream } = await live([pod("a", 1)], { signal: abort.signal });
      way({ watch, abort, cluster });
      assert.deepEqual([watch.status.state, names(watch)], ["stopped", ["a"]]);
      await soon(() => stream.cancelled && stream.init.signal.aborted);
    }),
  );
});

test("a watch stopped before it began asks nothing, and its ready rejects", async (t) => {
  const { cluster, requests } = wire(t);
  const watches = [cluster.watch("pods", { signal: AbortSignal.abort() }), cluster.watch("widgets")];
  cluster.close();
  for (const watch of [...watches, cluster.watch("pods")])
    await assert.rejects(watch.ready, { code: "stopped" });
  await assert.rejects(cluster.resources(), { code: "stopped" });
  assert.equal(requests.length, 0);
});

test("Node exits by itself after stop, with no unhandled rejection", async () => {
  const program = `
    import { connect } from "kubetide";
    const watch = connect({ url: "http://cluster.test", fetch: () => new Promise(() => setTimeout(watch.stop)) }).watch("pods");
    watch.on("status", ({ state }) => console.log(state));`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], {
    timeout: 20_000,
  });
  assert.equal(stdout, "connecting\nstopped\n");
});

test("equal watches share a connection, and one that pauses or stops leaves the other alone", async (t) => {
  const { cluster, live, requests } = wire(t);
  const { watch, stream } = await live([pod("a", 1), pod("b", 2)], { labelSelector: { x: "1", y: "2" } });
  const other = cluster.watch("po", { labelSelector: { y: "2", x: "1" } });
  const heard = hear(other);
  await other.ready;
  assert.equal(other.list()[0], watch.list()[0]);
  other.pause();
  stream.send(["MODIFIED", pod("a", 11)], ["MODIFIED", pod("a", 12)], ["DELETED", pod("b", 13)]);
  await soon(() => watch.size === 1);
  assert.deepEqual([other.status.state, other.size, other.resourceVersion], ["paused", 2, "10"]);
  other.resume();
  watch.stop();
  stream.send(["ADDED", pod("c", 14)]);
  await soon(() =>
    assert.deepEqual(heard, ["ADDED a initial", "ADDED b initial", "DELETED b", "MODIFIED a", "ADDED c"]),
  );
  assert.deepEqual([requests.length, names(watch)], [1, ["a"]]);
});

test("a quick stop and start asks nothing again", async (t) => {
  const { cluster, live, requests } = wire(t);
  (await live([pod("a", 1)])).watch.stop();
  await nextTask();
  const again = cluster.watch("pods");
  await again.ready;
  assert.deepEqual([again.status.state, names(again), requests.length], ["live", ["a"], 1]);
});

test("pausing the only watch closes the connection, and it is live again only once it has caught up", async (t) => {
  const { live, next } = wire(t);
  const { watch, stream } = await live([pod("a", 1)]);
  const states = hearStates(watch);
  watch.pause();
  await soon(() => stream.cancelled);
  watch.resume();
  (await next()).sample(11, [pod("a", 1), pod("b", 11)]);
  const replay = await next();
  assert.deepEqual([replay.param("resourceVersion"), watch.status.state], ["10", "stale"]);
  replay.send(["ADDED", pod("b", 11)]);
  await soon(() => assert.deepEqual(states, ["live", "paused", "stale", "live"]));
  assert.deepEqual(names(watch), ["a", "b"]);
});

test("the status is not live after a sleep, even before any timer has run", async (t) => {
  const { watch } = await wire(t).live([]);
  const later = Date.now() + 60_000;
  t.mock.method(Date, "now", () => later);
  assert.equal(watch.status.state, "stale");
});

test("a short sleep is checked at once, though the evidence is still young", async (t) => {
  const { live, next } = wire(t);
  const { watch, stream } = await live([]);
  const now = Date.now;
  t.mock.method(Date, "now", () => now() + 10_000);
  assert.equal((await next()).param("limit"), "1");
  assert.deepEqual([stream.cancelled, watch.status.state], [true, "stale"]);
  assert.equal(watch.status.error, undefined);
});

test("a refused namespace does not hold up the others, and the status names it", async (t) => {
  const { cluster, next, nextFor } = wire(t);
  const watch = cluster.watch("pods", { namespace: ["b", "a", "a"] });
  hearStates(watch);
  const [a, b] = await nextFor("a", "b");
  a.sync(10, [pod("x", 1, { namespace: "a" })]);
  b.refuse(403);
  await watch.ready;
  const { state, error, namespaces } = watch.status;
  assert.deepEqual(
    [state, error.namespace, namespaces.a.state, namespaces.b.error],
    ["stale", "b", "live", error],
  );
  (await next()).sync(9, [pod("x", 2, { namespace: "b", uid: "other" })]);
  await soon(() =>
    assert.deepEqual([watch.status.state, watch.size, watch.resourceVersion], ["live", 2, "9"]),
  );
});

test("requireAll fails the watch on one refusal and leaves nothing open", async (t) => {
  const { cluster, nextFor, requests } = wire(t);
  const watch = cluster.watch("pods", { namespace: ["a", "b"], requireAll: true });
  const states = hearStates(watch);
  const [a, b] = await nextFor("a", "b");
  a.sync(10, []);
  b.refuse(403);
  await assert.rejects(watch.ready, { code: "forbidden", namespace: "b", retrying: false });
  await soon(() => requests.every(({ init }) => init.signal.aborted));
  assert.deepEqual([states.at(-1), requests.length], ["failed", 2]);
});

test("first lists run four at a time", async (t) => {
  const { cluster, next, requests } = wire(t);
  const watch = cluster.watch("pods", { namespace: [..."abcdefghij"] });
  for (let answered = 0; answered < 10; answered++) {
    const request = await next();
    await nextTask();
    assert.ok(requests.length <= answered + 4);
    request.sync(1, []);
  }
  await watch.ready;
});
