import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { importSource } from "../support/source.js";
import { hear, hearStates, names, pod, soon, wire } from "./wire.js";

const spec = { containers: [{ name: "web", image: "web:1", args: ["--greeting", "héllo 🌊"] }] };
const PODS = [pod("web-a", 1, { spec }), pod("web-b", 2, { spec }), pod("web-c", 3, { spec })];

async function snapshotOf(t, options) {
  const { watch } = await wire(t).live(PODS, options);
  watch.stop();
  return watch.snapshot();
}

test("a snapshot shows its rows at once, stale, and only the gap is downloaded", async (t) => {
  const { cluster, next } = wire(t, { url: "http://elsewhere.test:8002" });
  const watch = cluster.watch("po", { from: await snapshotOf(t) });
  const [heard, states] = [hear(watch), hearStates(watch)];
  assert.deepEqual([watch.list(), watch.status.state, watch.resourceVersion], [PODS, "stale", "10"]);
  (await next()).sample(11, PODS.slice(0, 2));
  (await next()).send(["DELETED", pod("web-c", 11)]);
  await watch.ready;
  assert.deepEqual([heard, states], [["DELETED web-c"], ["stale", "live"]]);
});

test("after a 410, listeners still get only what changed since the snapshot", async (t) => {
  const { cluster, next } = wire(t);
  const watch = cluster.watch("pods", { from: await snapshotOf(t) });
  const heard = hear(watch);
  const now = [PODS[0], pod("web-b", 20), pod("web-d", 21)];
  (await next()).sample(30, now);
  (await next()).expire();
  (await next()).sync(30, now);
  await watch.ready;
  assert.deepEqual([heard, watch.list()], [["DELETED web-c", "MODIFIED web-b", "ADDED web-d"], now]);
});

test("a snapshot joined to a running watch gives the difference from it", async (t) => {
  const { cluster, live, requests } = wire(t);
  await live([PODS[0], pod("web-b", 9)]);
  const watch = cluster.watch("pods", { from: await snapshotOf(t) });
  const heard = hear(watch);
  await watch.ready;
  assert.deepEqual([heard, requests.length], [["DELETED web-c", "MODIFIED web-b"], 1]);
});

test("a snapshot holds what the filter hides, so another filter can follow it", async (t) => {
  const from = await snapshotOf(t, { filter: () => false });
  const watch = wire(t).cluster.watch("pods", { from, filter: (object) => object.metadata.name !== "web-a" });
  assert.deepEqual(names(watch), ["web-b", "web-c"]);
});

test("a snapshot taken in the middle of a list is not resumed from", async (t) => {
  const first = wire(t);
  const partial = first.cluster.watch("pods");
  (await first.next()).beginList([PODS[2]]);
  await soon(() => partial.size === 1);
  const { cluster, next } = wire(t);
  cluster.watch("pods", { from: partial.snapshot() });
  assert.equal((await next()).param("limit"), "1000");
});

test("a snapshot that is damaged anywhere, cut short or from another query is logged and ignored", async (t) => {
  const good = await snapshotOf(t);
  const flipped = Array.from(good, (byte, i) => ["pods", { from: good.with(i, byte ^ 1) }]);
  const cut = [0, 8, 15, 16, good.length - 1].map((length) => ["pods", { from: good.subarray(0, length) }]);
  const others = [
    { namespace: "ns" },
    { labelSelector: "a" },
    { name: "a" },
    { select: [] },
    { as: "table" },
    { managedFields: true },
  ];
  const foreign = [
    ["nodes", { from: good }],
    ...others.map((options) => ["pods", { ...options, from: good }]),
  ];
  const { cluster, logs } = wire(t);
  for (const [resource, options] of [...flipped, ...cut, ...foreign]) {
    const watch = cluster.watch(resource, options);
    assert.deepEqual([watch.size, watch.status.state], [0, "connecting"]);
    assert.match(logs.pop().message, /ignored the snapshot/);
    watch.stop();
  }
});

test("the stored samples of version 1 open whole and resume", async (t) => {
  const sample = (name) => readFileSync(new URL(`samples/${name}`, import.meta.url));
  const { cluster, next } = wire(t);
  const watch = cluster.watch("pods", { from: sample("objects-v1.bin") });
  assert.deepEqual(watch.list(), PODS);
  (await next()).sample(10, PODS);
  assert.equal((await next()).param("resourceVersion"), "10");

  const options = {
    as: "table",
    select: ["metadata.labels"],
    namespace: ["ns", "other"],
    labelSelector: { app: "web" },
  };
  const table = cluster.watch("pods", { ...options, from: sample("table-v1.bin") });
  const [{ object, cells, printedAt }] = table.entries();
  assert.deepEqual(
    [object, cells, printedAt],
    [pod("web-a", 1, { metadata: { labels: { app: "web" } } }), ["web-a", 2], 1_700_000_000_000],
  );
  assert.deepEqual(table.columns, [{ name: "Name" }, { name: "Restarts" }]);
});

function table(column, names) {
  const rows = names.map((name) => ({ cells: [`${column} of ${name}`], object: pod(name, 1) }));
  return { kind: "Table", metadata: { resourceVersion: "10" }, columnDefinitions: [{ name: column }], rows };
}

test("a table's snapshot gets new cells if the columns have changed, even one taken as they did", async (t) => {
  const first = wire(t);
  const original = first.cluster.watch("pods", { as: "table" });
  const stream = (await first.next()).list(table("Age", ["a", "b"]));
  await original.ready;
  const before = original.snapshot();
  stream.expire();
  (await first.next()).write(JSON.stringify(table("Size", ["a"])).replace(/]}$/, ","));
  await soon(() => original.status.loaded === 1);
  assert.deepEqual(original.columns, [{ name: "Age" }]);

  for (const from of [before, original.snapshot()]) {
    const { cluster, next } = wire(t);
    const watch = cluster.watch("pods", { as: "table", from });
    (await next()).json(table("Size", ["a"]));
    (await next()).list(table("Size", ["a", "b"]));
    await watch.ready;
    assert.deepEqual(
      [watch.columns, watch.entries().flatMap((entry) => entry.cells)],
      [[{ name: "Size" }], ["Size of a", "Size of b"]],
    );
  }
});

test("a table's snapshot resumes with no list if the columns are the same", async (t) => {
  const first = wire(t);
  const original = first.cluster.watch("pods", { as: "table" });
  (await first.next()).list(table("Age", ["a"]));
  await original.ready;
  const { cluster, next } = wire(t);
  cluster.watch("pods", { as: "table", from: original.snapshot() });
  (await next()).json(table("Age", ["a"]));
  assert.equal((await next()).param("resourceVersion"), "10");
});

/** A snapshot with a right checksum, whose content has been through `change`. */
function tampered(bytes, change) {
  const stored = JSON.parse(Buffer.from(bytes.subarray(16)));
  const body = Buffer.from(JSON.stringify(change(stored) ?? stored));
  const result = Buffer.concat([bytes.subarray(0, 16), body]);
  result.writeInt32LE(
    body.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5),
    12,
  );
  return result;
}

test("a snapshot with a right checksum is ignored if any value in it has a wrong type", async (t) => {
  const good = await snapshotOf(t, { namespace: "ns" });
  const pathsOf = (value) =>
    typeof value === "object" && value
      ? Object.entries(value).flatMap(([key, part]) => [
          [key],
          ...pathsOf(part).map((rest) => [key, ...rest]),
        ])
      : [];
  const replace = (path, value) => (stored) => {
    path.slice(0, -1).reduce((part, key) => part[key], stored)[path.at(-1)] = value;
  };
  const changes = [
    ...pathsOf(JSON.parse(Buffer.from(good.subarray(16)))).flatMap((path) => [
      replace(path, true),
      replace(path, { a: 1 }),
    ]),
    () => [],
    replace(["scopes"], []),
    replace(["scopes", 0, "namespace"], "other"),
    replace(["scopes", 0, "columns"], [7]),
    replace(["scopes", 0, "entries", 0, 0], "other"),
    replace(["scopes", 0, "entries", 0, 4], 99),
    replace(["scopes", 0, "entries", 0, 6], ["{", 1]),
    replace(["scopes", 0, "entries", 0], ["ns", "a", "u", "1", null, "[]"]),
  ];
  const { cluster, logs } = wire(t);
  assert.equal(cluster.watch("pods", { namespace: "ns", from: tampered(good, () => {}) }).size, 3);
  for (const change of changes) {
    const watch = cluster.watch("pods", { namespace: "ns", from: tampered(good, change) });
    assert.equal(watch.size, 0);
    assert.match(logs.pop().message, /ignored the snapshot in `from`: its .* is not as kubetide writes it/);
    watch.stop();
  }
});

test("a snapshot past 512 MB is refused with the cure", async () => {
  const { writeSnapshot, CacheEntry } = await importSource("tests/lib/snapshot-parts.ts");
  const entry = new CacheEntry("ns", "a", "uid", "1", { text: "x".repeat(1 << 20), columns: "[]" });
  const saved = { namespace: "", resourceVersion: "1", entries: Array(513).fill(entry) };
  assert.throws(() => writeSnapshot("query", [saved]), {
    name: "RangeError",
    message: /larger than 512 MB.*`select`/,
  });
});
