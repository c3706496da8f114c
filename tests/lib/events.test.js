import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import { hear, hearStates, names, pod, soon, wire } from "./wire.js";

test("events carry plain objects, what was there before, and whether they are initial", async (t) => {
  const { cluster, next } = wire(t);
  const watch = cluster.watch("pods");
  const events = [];
  watch.on("event", (event) => events.push(event));
  const [first, second, last] = [
    pod("a", 1, { spec: { é: "🌊" } }),
    pod("a", 11),
    pod("a", 12, { gone: true }),
  ];
  const noisy = pod("a", 1, { spec: first.spec, metadata: { managedFields: [{ manager: "x" }] } });
  (await next()).sync(10, [noisy]).send(["MODIFIED", second], ["DELETED", last]);
  await soon(() => events.length === 3);
  watch.stop();
  const identity = { name: "a", namespace: "ns", uid: "uid-a" };
  assert.deepEqual(structuredClone(events), [
    { ...identity, type: "ADDED", initial: true, resourceVersion: "1", object: first, previous: undefined },
    { ...identity, type: "MODIFIED", initial: false, resourceVersion: "11", object: second, previous: first },
    { ...identity, type: "DELETED", initial: false, resourceVersion: "12", object: last, previous: second },
  ]);
  assert.equal(events[1].previous, events[0].object);
});

test("a relist is shown whole, as the net change, before the status says live", async (t) => {
  const { live, next } = wire(t);
  const { watch, stream } = await live([pod("a", 1), pod("b", 2), pod("c", 3), pod("d", 4)]);
  const kept = watch.get("a", "ns");
  const heard = hear(watch);
  watch.on("status", ({ state }) => state !== heard.at(-1) && heard.push(state));
  await nextTask();
  heard.length = 0;
  stream.expire();
  const broken = (await next()).beginList([pod("b", 20), pod("passing", 21)]);
  await soon(() => watch.status.loaded === 2);
  assert.deepEqual(names(watch), ["a", "b", "c", "d"]);
  broken.cut();
  const items = [pod("a", 1), pod("b", 22), pod("d", 23, { uid: "new" })];
  (await next()).sync(30, items);
  await soon(() => watch.status.state === "live");
  assert.deepEqual(heard, ["stale", "DELETED c", "MODIFIED b", "DELETED d", "ADDED d", "live"]);
  assert.equal(watch.get("a", "ns"), kept);
  assert.equal(watch.resourceVersion, "30");
});

test("a listener that throws is reported, and the others still run", async (t) => {
  const printed = t.mock.method(console, "error", () => {});
  const { live, logs } = wire(t);
  const { watch, stream } = await live([]);
  watch.on("added", () => {
    throw new Error("oops");
  });
  const heard = hear(watch);
  stream.send(["ADDED", pod("a", 11)], ["ADDED", pod("b", 12)]);
  await soon(() => assert.deepEqual(heard, ["ADDED a", "ADDED b"]));
  assert.equal(printed.mock.calls[0].arguments[1].message, "oops");
  assert.ok(logs.some(({ level, message }) => level === "error" && message.includes("oops")));
});

test("a listener may read, subscribe, start a watch and stop, and stopped is the last callback", async (t) => {
  const { cluster, live, next } = wire(t);
  const { watch, stream } = await live([]);
  const calls = [];
  let late;
  watch.on("added", ({ name }) => {
    calls.push(`${name} of ${names(watch)}`);
    late ??= hear(watch);
    if (name === "b") cluster.watch("nodes");
    if (name === "c") watch.stop();
  });
  watch.on("added", ({ name }) => calls.push(name));
  watch.on("status", ({ state }) => calls.push(state));
  stream.send(...["a", "b", "c", "d"].map((name, i) => ["ADDED", pod(name, 11 + i)]));
  assert.equal((await next()).url.pathname, "/api/v1/nodes");
  watch.stop();
  assert.deepEqual(calls, ["live", "a of a", "a", "b of a,b", "b", "c of a,b,c", "stopped"]);
  assert.deepEqual(late, ["ADDED a initial", "ADDED b"]);
});

test("a late listener first hears what is cached or the current status, and can remove itself", async (t) => {
  const { watch, stream } = await wire(t).live([pod("b", 1), pod("a", 2)]);
  stream.send(["ADDED", pod("c", 11)]);
  await soon(() => watch.size === 3);
  const status = await new Promise((resolve) => {
    const remove = watch.on("status", (status) => resolve(remove() ?? status));
  });
  assert.deepEqual([status.state, status.loaded], ["live", 3]);
  const [heard, deleted] = [hear(watch), hear(watch, "deleted")];
  stream.send(["DELETED", pod("a", 12)]);
  await soon(() => deleted.length > 0);
  assert.deepEqual(heard, ["ADDED a initial", "ADDED b initial", "ADDED c initial", "DELETED a"]);
});

test("initial: false tells only of what happens after the first state", async (t) => {
  const { cluster, next } = wire(t);
  const watch = cluster.watch("pods", { initial: false });
  const early = hear(watch);
  (await next()).sync(10, [pod("a", 1)]).send(["MODIFIED", pod("a", 11)]);
  await soon(() => early.length > 0);
  const late = hear(watch);
  await nextTask();
  assert.deepEqual([early, late, watch.size], [["MODIFIED a"], [], 1]);
});

test("a batch is the net change for each uid, and comes before live", async (t) => {
  const { cluster, next } = wire(t);
  const watch = cluster.watch("pods");
  const calls = [];
  watch.on("batch", (batch) =>
    calls.push(batch.map((e) => [e.type, e.name, e.previous?.metadata.resourceVersion])),
  );
  watch.on("status", ({ state }) => state === "live" && calls.push(state));
  const stream = (await next()).sync(10, [pod("a", 1), pod("b", 2)]);
  await watch.ready;
  stream.send(
    ["MODIFIED", pod("a", 11)],
    ["ADDED", pod("brief", 12)],
    ["MODIFIED", pod("a", 13)],
    ["DELETED", pod("brief", 14)],
    ["DELETED", pod("b", 15)],
    ["ADDED", pod("b", 16, { uid: "new" })],
  );
  await soon(() => calls.length === 3);
  assert.deepEqual(calls.map(String), ["ADDED,a,,ADDED,b,", "live", "MODIFIED,a,1,DELETED,b,2,ADDED,b,"]);
});

const changes = (count) =>
  Array.from({ length: count }, (_, i) => ["MODIFIED", pod(i % 2 ? "a" : "b", 11 + i)]);

test("an iterator that keeps up gets every event of a burst, and break unsubscribes", async (t) => {
  const { watch, stream } = await wire(t).live([pod("a", 1), pod("b", 2)], { initial: false });
  stream.send(...changes(5000));
  let expected = 11;
  for await (const event of watch) {
    assert.equal(event.resourceVersion, String(expected++));
    if (expected === 5011) break;
  }
  assert.equal(watch.status.state, "live");
});

test("an iterator far behind holds only the net change, and ends with the watch", async (t) => {
  const { watch, stream } = await wire(t).live([pod("a", 1), pod("b", 2)], { initial: false });
  const iterator = watch[Symbol.asyncIterator]();
  stream.send(...changes(5000));
  await soon(() => watch.resourceVersion === "5010");
  await nextTask();
  await nextTask();
  const read = [(await iterator.next()).value, (await iterator.next()).value];
  const versions = read.map((event) => [event.previous.metadata.resourceVersion, event.resourceVersion]);
  assert.deepEqual(versions.map(String), ["2,5009", "1,5010"]);
  const waiting = iterator.next();
  watch.stop();
  assert.equal((await waiting).done, true);
});

test("an iterator throws the error of a watch that fails", async (t) => {
  const { watch, stream } = await wire(t, { backoff: { maxRetries: 0 } }).live([pod("a", 1)]);
  const states = hearStates(watch);
  const read = [];
  await assert.rejects(
    async () => {
      for await (const event of watch) read.push(event.name) && stream.cut();
    },
    { code: "network", retrying: false },
  );
  assert.deepEqual([read, states, watch.size], [["a"], ["live", "failed"], 1]);
});
