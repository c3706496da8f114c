import assert from "node:assert/strict";
import { test } from "node:test";
import { groupBy, merge, sortBy } from "kubetide/query";
import { get } from "svelte/store";
import { reactive } from "vue";
import { eventually } from "../support/eventually.js";
import { pod, serverFor } from "../testing/setup.js";

const onNode = (name, nodeName, more) => pod(name, {}, { spec: { nodeName, ...more } });
const names = (entries) => entries.map(({ name }) => name);

/** A server that holds `objects`, and a ready watch of its pods. */
async function start(t, objects, options) {
  const server = await serverFor(t);
  for (const object of objects) server.apply(object);
  const pods = server.connect().watch("pods", options);
  pods.on("error", () => {});
  await server.settled();
  return { server, pods };
}

test("a query on a ready watch can be read at once, and gives the watch's own entries", async (t) => {
  const { server, pods } = await start(t, [onNode("b", "one"), onNode("a", "one"), onNode("c")]);
  const byNode = groupBy(pods, "spec.nodeName");
  assert.deepEqual(
    [byNode.status.state, byNode.keys(), names(byNode.get("one"))],
    ["live", ["one"], ["a", "b"]],
  );
  assert.deepEqual(
    [byNode.get(undefined), byNode.count("two"), byNode.sum("two", "spec.priority")],
    [[], 0, 0],
  );
  await server.settled();
  server.apply(onNode("a", "two"));
  await server.settled();
  assert.equal(byNode.get("two")[0], pods.entries()[0]);
});

test("a group's array and the keys stay the same until they change", async (t) => {
  const { server, pods } = await start(t, [onNode("a", "one"), onNode("b", "two")]);
  const byNode = groupBy(pods, "spec.nodeName");
  const [one, two, keys] = [byNode.get("one"), byNode.get("two"), byNode.keys()];
  server.apply(onNode("b", "two", { priority: 1 }));
  await server.settled();
  assert.deepEqual(
    [byNode.get("one") === one, byNode.get("two") === two, byNode.keys() === keys],
    [true, false, true],
  );
});

test("an object that goes just after a query starts does not stay in it", async (t) => {
  const { server, pods } = await start(t, [onNode("a", "one")]);
  const byNode = groupBy(pods, "spec.nodeName");
  server.remove(onNode("a"));
  await server.settled();
  assert.deepEqual(byNode.keys(), []);
});

test("a key is read once for each change, in a sum too", async (t) => {
  const { server, pods } = await start(
    t,
    ["a", "b", "c"].map((name) => onNode(name, "one", { priority: 1 })),
  );
  const read = [];
  const priority = ({ metadata, spec }) => read.push(metadata.name) && spec.priority;
  const [sorted, byNode] = [sortBy(pods, priority), groupBy(pods, "spec.nodeName")];
  await server.settled();
  assert.equal(byNode.sum("one", priority), 3);
  server.apply(onNode("a", "one", { priority: 5 }));
  await server.settled();
  assert.deepEqual(
    [byNode.sum("one", priority), names(sorted.slice(-2)), names(sorted.slice(1, -1))],
    [7, ["c", "a"], ["c"]],
  );
  assert.equal(read.join(""), "abcabcaa");
});

test("objects that share a uid stay apart", async (t) => {
  const { pods } = await start(
    t,
    ["a", "b"].map((name) => pod(name, { uid: "same" })),
  );
  assert.equal(groupBy(pods, "metadata.uid").count("same"), 2);
});

test("a large relist takes several tasks, and nobody sees half of it", async (t) => {
  const everyPod = (node) => Array.from({ length: 1500 }, (_, index) => onNode(`pod-${index}`, node));
  const { server, pods } = await start(t, everyPod("old"));
  let reads = 0;
  const slowly = ({ spec }) => {
    if (spec.nodeName === "new" && ++reads) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.1);
    return spec.nodeName;
  };
  const byNode = groupBy(pods, slowly);
  await byNode.ready;
  await server.settled();
  const heard = new Set();
  byNode.subscribe((groups) => heard.add(`${groups.count("old")} ${groups.count("new")}`));
  server.faults.stall();
  for (const object of everyPod("new")) server.apply(object);
  server.faults.compact();
  server.faults.drop();
  server.faults.clear();
  const partway = new Promise((resolve) =>
    pods.on("batch", (events) => events[0].type === "MODIFIED" && resolve(reads)),
  );
  assert.ok((await partway) < 1500, "all was done in one task");
  assert.deepEqual([byNode.count("old"), byNode.count("new")], [0, 1500]);
  await eventually(() => assert.deepEqual([...heard], ["1500 0", "0 1500"]));
});

test("subscribe keeps Svelte's contract, and Vue leaves a result working", async (t) => {
  const { server, pods } = await start(t, [onNode("a", "one")]);
  const byNode = groupBy(pods, "spec.nodeName");
  await server.settled();
  assert.equal(get(byNode).count("one"), 1);
  const readings = [];
  const unsubscribe = byNode.subscribe((reading) => readings.push(reading));
  server.apply(onNode("b", "one"));
  await server.settled();
  assert.deepEqual(
    [new Set(readings).size, readings[1].ready, Object.isFrozen(readings[1])],
    [2, true, true],
  );
  unsubscribe();
  server.apply(onNode("c", "one"));
  await server.settled();
  const { all } = reactive({ all: merge({ only: pods }) });
  assert.deepEqual([readings.length, byNode.count("one"), sortBy(all, "metadata.name").size], [2, 3, 3]);
});

test("stop ends one result and leaves its source and the others", async (t) => {
  const { server, pods } = await start(t, [onNode("a", "one")]);
  const [first, second] = [groupBy(pods, "spec.nodeName"), groupBy(pods, "spec.nodeName")];
  const states = [];
  first.subscribe(({ status }) => states.push(status.state));
  first.stop();
  first.stop();
  server.apply(onNode("b", "one"));
  await server.settled();
  assert.deepEqual([states, first.count("one"), second.count("one")], [["live", "stopped"], 1, 2]);
  second.stop();
  const third = groupBy(pods, "spec.nodeName");
  assert.deepEqual([third.status.state, third.count("one")], ["live", 2]);
  pods.stop();
  assert.equal(third.status.state, "stopped");
});

test("a query on a merge stops with it, and a stop before the first state rejects ready", async (t) => {
  const server = await serverFor(t);
  const merged = merge({ only: server.connect().watch("pods") });
  const sorted = sortBy(merged, "metadata.name");
  merged.stop();
  await assert.rejects(sorted.ready, { code: "stopped" });
  assert.deepEqual([sorted.status.state, groupBy(merged, "kind").status.state], ["stopped", "stopped"]);
});

test("a merge with one refused source is ready and not live, and with only refused ones rejects", async (t) => {
  const { pods: east } = await start(t, [onNode("a", "one")]);
  const server = await serverFor(t);
  server.apply(onNode("a", "one"));
  server.faults.refuse(403);
  const west = server.connect().watch("pods");
  const fleet = merge({ us: merge({ east }), west });
  const bySource = groupBy(fleet, (_, entry) => entry.source);
  await bySource.ready;
  assert.deepEqual([bySource.keys(), bySource.status.error.code], [["us/east"], "forbidden"]);
  assert.notEqual(bySource.status.state, "live");
  await assert.rejects(merge({ west }).ready, { code: "forbidden" });
  server.faults.clear();
  await server.settled();
  assert.deepEqual([bySource.keys(), bySource.status.state], [["us/east", "west"], "live"]);
  west.stop();
  assert.notEqual(fleet.status.state, "live");
  await merge({}).ready;
});

test("a page that sorts the watch's entries in place does not upset a query", async (t) => {
  const { server, pods } = await start(
    t,
    [..."abcdef"].map((name) => onNode(name, "one")),
  );
  const byNode = groupBy(pods, "spec.nodeName");
  pods.subscribe(({ entries }) => entries.reverse());
  await server.settled();
  for (const name of "bga") {
    server.apply(onNode(name, "two"));
    await server.settled();
  }
  const names = (node) =>
    byNode
      .get(node)
      .map((entry) => entry.name)
      .join("");
  assert.deepEqual([names("one"), names("two")], ["cdef", "abg"]);
});

test("a merged table keeps its cells", async (t) => {
  const { pods } = await start(t, [pod("a")], { as: "table" });
  assert.equal(merge({ east: pods }).entries()[0].cells[0], "a");
});

test("a bad argument throws, and names the cure", async (t) => {
  const { pods } = await start(t, [onNode("a", "one")], { select: ["spec.nodeName", "status"] });
  const outside = /does not keep "spec.priority". Add that path to its `select`/;
  assert.throws(() => groupBy(pods, "spec.priority"), outside);
  assert.throws(() => sortBy(merge({ east: pods }), "spec.priority"), /the watch "east" does not keep/);
  assert.throws(() => groupBy(pods, "status.phase").sum("none", "spec.priority"), outside);
  assert.throws(
    () => groupBy(pods, "metadata.namespace").sum("default", "spec.nodeName"),
    /adds numbers.*`quantity`/,
  );
  assert.throws(() => groupBy(pods), /`key` must be a path/);
  assert.throws(() => groupBy(pods, "spec..nodeName"), TypeError);
  assert.throws(() => groupBy(pods.list(), "kind"), /`source` must be a watch/);
  assert.throws(() => sortBy(pods, "kind", { desc: true }), /`desc` is unknown/);
  assert.throws(() => sortBy(pods, "kind", "desc"), /options of `sortBy`/);
  assert.throws(() => merge([pods]), /plain object of watches/);
  assert.throws(() => merge(pods), /plain object of watches/);
  assert.throws(() => merge({ east: undefined }), /`east` must be a watch/);
});

test("a key or a subscriber that throws is reported, and harms nothing else", async (t) => {
  const { server, pods } = await start(t, [pod("a"), pod("b"), onNode("c", "one")]);
  const printed = t.mock.method(console, "error", () => {});
  const sorted = sortBy(pods, ({ spec }) => spec.nodeName);
  assert.deepEqual([names(sorted.slice()), groupBy(pods, "spec").keys()], [["c", "a", "b"], []]);
  assert.deepEqual(
    printed.mock.calls.map(({ arguments: [, error] }) => /nodeName|gave an object/.exec(error.message)[0]),
    ["nodeName", "gave an object"],
  );
  let size;
  sorted.subscribe(() => assert.fail("from a subscriber"));
  sorted.subscribe((reading) => {
    size = reading.size;
  });
  server.remove(pod("a"));
  await server.settled();
  assert.equal(size, 2);
});
