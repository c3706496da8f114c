import assert from "node:assert/strict";
import { test } from "node:test";
import { hear, names, pod, soon, wire } from "./wire.js";

test("readers are sorted, and keep their identity until something changes", async (t) => {
  const { watch, stream } = await wire(t).live([
    pod("b", 1),
    pod("a", 2, { namespace: "ns-2" }),
    pod("a", 3),
  ]);
  const [list, entries, status] = [watch.list(), watch.entries(), watch.status];
  assert.deepEqual(
    entries.map((entry) => `${entry.namespace}/${entry.name}`),
    ["ns/a", "ns/b", "ns-2/a"],
  );
  assert.ok(watch.list() === list && watch.entries() === entries && watch.status === status);
  stream.send(["MODIFIED", pod("b", 11)]);
  await soon(() => watch.list() !== list);
  assert.deepEqual(
    watch.list().map((object, i) => object === list[i]),
    [true, false, true],
  );
  assert.equal(list[1].metadata.resourceVersion, "1");
});

test("the cache follows a seeded run of changes, read at uneven intervals", async (t) => {
  const { watch, stream } = await wire(t).live([]);
  let [seed, version] = [7, 10];
  const below = (bound) => {
    seed = (seed * 48271) % 2147483647;
    return seed % bound;
  };
  const held = new Map();
  for (let round = 0; round < 60; round++) {
    for (let i = below(round % 10 ? 8 : 300); i >= 0; i--) {
      const [namespace, name] = [`n${below(3)}`, `web-${below(40)}`];
      const env = Array.from({ length: below(30) }, (_, n) => ({
        name: `SETTING_${n}`,
        value: `é"${below(2)}`,
      }));
      const object = pod(name, ++version, { namespace, uid: namespace + name, spec: { env } });
      const key = `${namespace} ${name}`;
      const type = held.has(key) ? ["MODIFIED", "DELETED"][below(2)] : "ADDED";
      if (type === "DELETED") held.delete(key);
      else held.set(key, object);
      stream.send([type, object]);
    }
    await soon(() => watch.resourceVersion === String(version));
    assert.deepEqual(
      watch.list(),
      [...held.keys()].sort().map((key) => held.get(key)),
    );
    // A caller who sorts the result in place must not upset the next one.
    watch.entries().reverse();
  }
});

test("get needs a namespace only where there could be several", async (t) => {
  const { cluster, live, next } = wire(t);
  const all = (await live([pod("a", 1)])).watch;
  assert.throws(() => all.get("a"), { name: "TypeError", message: /namespace/ });
  assert.equal(all.get("nope", "ns"), undefined);
  assert.equal((await wire(t).live([pod("a", 1)], { namespace: "ns" })).watch.get("a").kind, "Pod");
  const nodes = cluster.watch("nodes", { namespace: "ignored" });
  const request = (await next()).sync(10, [{ metadata: { name: "n" } }]);
  await nodes.ready;
  assert.deepEqual([request.url.pathname, nodes.get("n").kind], ["/api/v1/nodes", "Node"]);
});

test("select keeps its paths, and a change outside them gives no event", async (t) => {
  const full = (version, phase, labels) =>
    pod("a", version, {
      metadata: { labels },
      spec: { containers: [{ name: "c", image: "i" }] },
      status: { phase, ip: version },
    });
  const select = ["status.phase", "spec.containers.image", ["metadata", "labels", "a.b/c"]];
  const { watch, stream } = await wire(t).live([full(1, "Pending")], { select, initial: false });
  const heard = hear(watch);
  stream.send(
    ["MODIFIED", full(11, "Pending", { other: "x" })],
    ["MODIFIED", full(12, "Running", { "a.b/c": "y" })],
  );
  await soon(() => watch.resourceVersion === "12");
  const kept = {
    metadata: { labels: { "a.b/c": "y" } },
    spec: { containers: [{ image: "i" }] },
    status: { phase: "Running" },
  };
  assert.deepEqual([heard, watch.list()], [["MODIFIED a"], [pod("a", 12, kept)]]);
});

test("managedFields are kept when asked for, by the option or by a path", async (t) => {
  const object = pod("a", 1, { metadata: { managedFields: [{ manager: "x" }] } });
  for (const options of [{ managedFields: true }, { select: ["metadata.managedFields.manager"] }]) {
    assert.deepEqual((await wire(t).live([object], options)).watch.list(), [object]);
  }
});

test("a server with no Table or metadata form still gives what was asked for", async (t) => {
  const live = (...args) => wire(t).live(...args);
  const table = (await live([pod("a", 1, { spec: {} })], { as: "table" })).watch;
  assert.deepEqual([table.columns, table.entries()[0].cells, table.list()[0].spec], [[], [], {}]);
  assert.deepEqual((await live([pod("a", 1, { spec: {} })], { as: "metadata" })).watch.list(), [pod("a", 1)]);
});

test("a filter turns passing and failing into added and deleted, and can be replaced", async (t) => {
  const { watch, stream } = await wire(t).live([pod("a", 1, { on: true }), pod("b", 2)], {
    filter: (object) => object.on,
  });
  const heard = hear(watch);
  stream.send(["MODIFIED", pod("a", 11)], ["MODIFIED", pod("b", 12, { on: true })]);
  await soon(() => assert.deepEqual(heard, ["ADDED a initial", "DELETED a", "ADDED b"]));
  watch.setFilter((object) => !object.on);
  assert.deepEqual(
    [names(watch), heard.slice(3), watch.status.state],
    [["a"], ["ADDED a", "DELETED b"], "live"],
  );
  watch.setFilter(undefined);
  assert.deepEqual(names(watch), ["a", "b"]);
});

test("a filter set by a listener reaches every listener in order", async (t) => {
  const { watch, stream } = await wire(t).live([]);
  watch.on("added", () => watch.setFilter(() => false));
  const heard = hear(watch);
  const states = [];
  watch.on("status", ({ state }) => states.push(state));
  stream.send(["ADDED", pod("a", 11)]);
  await soon(() => assert.deepEqual(heard, ["ADDED a", "DELETED a"]));
  assert.deepEqual(states, ["live"]);
});

test("a new filter takes effect even while a later list is stuck", async (t) => {
  const { live, next } = wire(t);
  const { watch, stream } = await live([pod("a", 1), pod("b", 2)]);
  stream.expire();
  (await next()).beginList([pod("a", 1)]);
  await soon(() => watch.status.loaded === 1);
  watch.setFilter((object) => object.metadata.name === "b");
  assert.deepEqual([names(watch), watch.status.state], [["b"], "stale"]);
});

test("the last rows of a list do not wait for the watch to be answered", async (t) => {
  const { cluster, next } = wire(t);
  const watch = cluster.watch("pods");
  const request = (await next()).beginList([pod("a", 1)]);
  await soon(() => watch.size === 1);
  const heard = new Promise((resolve) =>
    watch.on("added", ({ name }) => name === "b" && resolve(watch.status.state)),
  );
  // A chunk this long counts as a list that pours in, whose small batches are held back.
  const last = pod("b", 2, { metadata: { managedFields: "x".repeat(20_000) } });
  const asked = next();
  request.write(`${JSON.stringify(last)}],"metadata":{"resourceVersion":"10"}}`).end();
  await asked;
  assert.deepEqual([watch.size, await heard], [2, "syncing"]);
});
