import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import { hear, pod, soon, wire } from "./wire.js";

const isPending = async (promise) => (await Promise.race([promise, nextTask("pending")])) === "pending";
const deletion = (name) => ({ kind: "Status", status: "Success", details: { name, uid: `uid-${name}` } });

test("it resolves after batch listeners have heard the write, and at once if they had", async (t) => {
  const { watch, stream } = await wire(t).live([pod("a", 1)], { initial: false });
  const versions = [];
  watch.on("batch", (batch) => versions.push(...batch.map((event) => event.resourceVersion)));
  const reached = watch.reached(pod("a", 100));
  stream.send(["MODIFIED", pod("a", 99)]);
  await soon(() => watch.resourceVersion === "99");
  assert.ok(await isPending(reached));
  stream.send(["MODIFIED", pod("a", 100)]);
  await reached;
  assert.equal(versions.at(-1), "100");
  for (const written of [pod("a", 100), "99", { kind: "Scale", metadata: { resourceVersion: "100" } }])
    assert.equal(await isPending(watch.reached(written)), false);
});

test("a write outside select settles it, though the cached version stays behind", async (t) => {
  const { watch, stream } = await wire(t).live([pod("a", 1)], { select: ["status.phase"], initial: false });
  const heard = hear(watch);
  const reached = watch.reached(pod("a", 11));
  stream.send(["MODIFIED", pod("a", 11, { spec: {} })]);
  await reached;
  assert.deepEqual([heard, watch.entries()[0].resourceVersion], [[], "1"]);
});

test("a deletion's Status waits for the deletion, even of an object that has yet to be added", async (t) => {
  const { watch, stream } = await wire(t).live([]);
  const reached = watch.reached(deletion("a"));
  assert.ok(await isPending(reached));
  stream.send(["ADDED", pod("a", 11)]);
  await soon(() => watch.size === 1);
  assert.ok(await isPending(reached));
  stream.send(["DELETED", pod("a", 12)]);
  await reached;
  assert.deepEqual([watch.size, await isPending(watch.reached(deletion("a")))], [0, false]);
});

test("with no event for a second it asks the server, and stays live meanwhile", async (t) => {
  const { live, next } = wire(t);
  const { watch, stream } = await live([], { labelSelector: "app=web" });
  const reached = watch.reached(pod("unselected", 11));
  (await next()).sample(11, []);
  const short = await next();
  assert.deepEqual(
    [stream.cancelled, short.param("timeoutSeconds"), watch.status.state],
    [true, "3", "live"],
  );
  assert.ok(await isPending(reached));
  short.send(["BOOKMARK", { metadata: { resourceVersion: "11" } }]);
  await reached;
});

test("only the written object's namespace has to catch up, and a paused watch has heard nothing", async (t) => {
  const { cluster, nextFor } = wire(t);
  const [watch, other] = [
    cluster.watch("pods", { namespace: ["a", "ns"] }),
    cluster.watch("pods", { namespace: "ns" }),
  ];
  const [, stream] = (await nextFor("a", "ns")).map((request) => request.sync(10, []));
  await watch.ready;
  watch.pause();
  const reached = watch.reached(pod("x", 11));
  stream.send(["ADDED", pod("x", 11)], ["MODIFIED", pod("x", 12)]);
  await other.reached("12");
  assert.ok(await isPending(reached));
  watch.resume();
  assert.equal(await isPending(reached), false);
});

test("it rejects on an abort, a failure or a stop, and for what is no write", async (t) => {
  const { live } = wire(t, { backoff: { maxRetries: 0 } });
  const { watch, stream } = await live([]);
  for (const written of [
    undefined,
    "",
    7,
    {},
    new Response("{}"),
    { kind: "Status", details: { name: "a" } },
  ])
    await assert.rejects(watch.reached(written), { name: "TypeError", message: /resourceVersion or a uid/ });
  await assert.rejects(
    watch.reached({ ...deletion("a"), status: "Failure", message: "it is forbidden" }),
    /it is forbidden/,
  );
  await assert.rejects(watch.reached("11", { signal: AbortSignal.abort() }), { name: "AbortError" });
  const failing = watch.reached("11");
  stream.cut();
  await assert.rejects(failing, { code: "network" });

  const other = (await live([], { namespace: "ns" })).watch;
  const stopping = other.reached("11");
  other.stop();
  for (const ended of [stopping, other.reached("1")]) await assert.rejects(ended, { code: "stopped" });
});

test("an object that left the selector and came back is not taken for deleted", async (t) => {
  const { watch, stream } = await wire(t).live([pod("a", 1)], { labelSelector: "app=web" });
  stream.send(["DELETED", pod("a", 11)], ["ADDED", pod("a", 12)]);
  await watch.reached("12");
  const reached = watch.reached(deletion("a"));
  assert.ok(await isPending(reached));
  stream.send(["DELETED", pod("a", 13)]);
  await reached;
});

test("a Namespace is gone only once the finalizers in its spec are", async (t) => {
  const { watch } = await wire(t).live([]);
  const metadata = {
    name: "a",
    uid: "uid-a",
    resourceVersion: "9",
    deletionTimestamp: "2030-01-01T00:00:00Z",
  };
  const reached = (finalizers) => watch.reached({ kind: "Namespace", metadata, spec: { finalizers } });
  assert.deepEqual([await isPending(reached(["kubernetes"])), await isPending(reached([]))], [false, true]);
});

test("the list that answers a collection's delete waits for every deletion, whatever its version", async (t) => {
  const items = [pod("a", 1), pod("b", 2)];
  const { watch, stream } = await wire(t).live(items);
  const reached = watch.reached({ kind: "PodList", metadata: { resourceVersion: "10" }, items });
  stream.send(["DELETED", pod("a", 11)]);
  await soon(() => watch.size === 1);
  assert.ok(await isPending(reached));
  stream.send(["DELETED", pod("b", 12)]);
  await reached;
});
