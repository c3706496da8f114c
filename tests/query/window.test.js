import assert from "node:assert/strict";
import { test } from "node:test";
import { groupBy, merge, windowOf } from "kubetide/query";
import { createRandom } from "../../bench/data/random.js";
import { pod, serverFor } from "../testing/setup.js";

const onNode = (name, nodeName, namespace = "default") => pod(name, { namespace }, { spec: { nodeName } });
const numbered = (count, nodeOf) =>
  Array.from({ length: count }, (_, i) => onNode(`pod-${String(i).padStart(4, "0")}`, nodeOf(i)));
const names = ({ rows }) => rows.map(({ name }) => name).join(" ");

async function start(t, objects, options) {
  const server = await serverFor(t);
  for (const object of objects) server.apply(object);
  const pods = server.connect().watch("pods", options);
  await server.settled();
  return { server, pods };
}

const compare = (a, b) => (a < b ? -1 : Number(a > b));
const restartsOf = ({ status }) => status.containerStatuses.map(({ restartCount }) => restartCount);
/** Each key, with its values for an object. */
const NAME = ["metadata.name", ({ metadata }) => [metadata.name]];
const NODE = ["spec.nodeName", ({ spec }) => (spec.nodeName ? [spec.nodeName] : [])];
const RESTARTS = ["status.containerStatuses.restartCount", restartsOf];
const IS_EVEN = [(object) => restartsOf(object).length % 2 === 0, (object) => [IS_EVEN[0](object)]];
const SEARCHES = [
  "",
  " ",
  "w",
  "we",
  "WEB",
  "web-1",
  "web !",
  "web !1",
  "web !12",
  "a",
  "a/",
  "a/w",
  "b/db 1",
  "!a-b/",
  "node",
  "2 true",
];

/** What a window must give, by a plain filter and sort of all rows. */
function expected(rows, { sort, descending, search = "", searchIn, offset = 0, limit }) {
  const occursIn = ({ object }, word) => {
    const { namespace, name } = object.metadata;
    const texts = searchIn ? searchIn.flatMap(([, valuesOf]) => valuesOf(object)) : [namespace, name];
    if (word.includes("/") && (!searchIn || searchIn.includes(NAME))) texts.push(`${namespace}/${name}`);
    return texts.some((text) => String(text).toLowerCase().includes(word.toLowerCase()));
  };
  const words = search.split(" ").filter((word) => word && word !== "!");
  const found = rows.filter((row) =>
    words.every((word) => (word[0] === "!" ? !occursIn(row, word.slice(1)) : occursIn(row, word))),
  );
  const sign = descending ? -1 : 1;
  found.sort(
    ({ object: { metadata: a }, source }, { object: { metadata: b }, source: other }) =>
      (sort ? 1 : sign) *
      (compare(a.namespace, b.namespace) || compare(a.name, b.name) || compare(source, other)),
  );
  const valuesOf = ({ object }) => sort?.[1](object) ?? [];
  const rankOf = (row) => valuesOf(row).reduce((sum, value) => sum + value);
  const ranked = found.filter((row) => valuesOf(row).length > 0);
  ranked.sort((a, b) => sign * compare(rankOf(a), rankOf(b)));
  return { total: found.length, rows: [...new Set([...ranked, ...found])].slice(offset, offset + limit) };
}

const summary = ({ total, rows }) => [
  total,
  rows.map(({ source, object: { metadata } }) => `${source} ${metadata.uid} ${metadata.resourceVersion}`),
];

async function walk(t, seed) {
  const { pick, int, chance, some } = createRandom(seed);
  const server = await serverFor(t);
  const held = new Map();
  // With the larger size, an update takes more than one stride.
  const size = pick([4, 4, 80]);
  function write() {
    const [namespace, name] = [pick(["a", "a-b", "b"]), `${pick(["web", "db"])}-${int(0, size)}`];
    const containerStatuses = Array.from({ length: int(0, 2) }, () => ({ restartCount: int(0, 12) }));
    const spec = { nodeName: pick(["Node-1", "node-2", "web", undefined]) };
    const object = pod(name, { namespace }, { spec, status: { containerStatuses } });
    if (chance(0.3) && server.remove(object)) held.delete(`${namespace}/${name}`);
    if (chance(0.8)) held.set(`${namespace}/${name}`, server.apply(object));
  }
  const writeSome = () => Array.from({ length: int(1, 4 * size) }, write);
  const choices = {
    sort: () => pick([undefined, NAME, NODE, RESTARTS, IS_EVEN]),
    descending: () => pick([undefined, true, false]),
    search: () => pick([undefined, ...SEARCHES]),
    searchIn: () => pick([undefined, undefined, [NODE], [NAME, NODE], [RESTARTS, IS_EVEN]]),
    offset: () => pick([undefined, 0, 1, 5, 100]),
    limit: () => pick([0, 3, 10, 50, Infinity]),
  };
  const choose = (list) => Object.fromEntries(list.map((name) => [name, choices[name]()]));
  const asOptions = (chosen) => ({
    ...chosen,
    ...(chosen.sort && { sort: chosen.sort[0] }),
    ...(chosen.searchIn && { searchIn: chosen.searchIn.map(([key]) => key) }),
  });

  writeSome();
  const cluster = server.connect({ backoff: { initialMs: 1 } });
  const sources = chance(0.3) ? ["east", "west"] : [undefined];
  const watches = sources.map(() => cluster.watch("pods", { initial: chance(0.7) }));
  if (chance(0.5)) await server.settled();
  const source = sources[0] ? merge({ east: watches[0], west: watches[1] }) : watches[0];
  const chosen = choose(Object.keys(choices));
  const table = windowOf(source, asOptions(chosen));
  let heard;
  table.subscribe((value) => (heard = value));
  let rowsSeen = 0;
  for (let step = 0; step < 40; step++) {
    if (chance(0.4)) writeSome();
    for (let turns = int(0, 40); turns > 0; turns--) await null;
    for (let count = int(0, 2); count > 0; count--) {
      const change = choose(some(Object.keys(choices), int(1, 2)));
      Object.assign(chosen, change);
      table.set(asOptions(change));
    }
    // A read does the waiting work at once.
    if (chance(0.2)) assert.ok(table.rows.length <= table.total);
    if (chance(0.5)) continue;
    await server.settled();
    const rows = sources.flatMap((source) => [...held.values()].map((object) => ({ source, object })));
    const truth = summary(expected(rows, chosen));
    const label = `seed ${seed}, step ${step}: ${JSON.stringify(asOptions(chosen))}`;
    assert.deepEqual([summary(heard), summary(table), heard.status.state], [truth, truth, "live"], label);
    rowsSeen += heard.rows.length;
  }
  server.close();
  return rowsSeen;
}

test("after any writes and options, a window equals a plain filter and sort", async (t) => {
  let rowsSeen = 0;
  for (let seed = 1; seed <= Number(process.env.SEEDS ?? 12); seed++) rowsSeen += await walk(t, seed);
  assert.ok(rowsSeen > 500, `${rowsSeen}`);
});

test("a search gives the same rows whichever search came before it", async (t) => {
  const inNamespace = (namespace) =>
    ["web-1", "web-12", "web-2", "db-1"].map((name) => onNode(name, "node", namespace));
  const { pods } = await start(t, ["a", "a-b", "b"].flatMap(inNamespace));
  const table = windowOf(pods, { limit: Infinity });
  for (const first of SEARCHES) {
    for (const search of SEARCHES) {
      table.set({ search: first });
      table.set({ search });
      const truth = expected(pods.entries(), { search, limit: Infinity });
      assert.deepEqual(summary(table), summary(truth), `"${first}", then "${search}"`);
    }
  }
});

test("subscribers hear only when the rows, the total or the status change", async (t) => {
  const { server, pods } = await start(
    t,
    [..."abcd"].map((name) => onNode(name, "one")),
  );
  const table = windowOf(pods, { limit: 2 });
  const heard = [];
  table.subscribe((value) => heard.push(value));
  server.apply(onNode("d", "two"));
  await server.settled();
  table.set({ sort: "spec.nodeName", offset: 0, search: "default" });
  server.apply(onNode("e", "two"));
  await server.settled();
  server.apply(onNode("a", "zero"));
  await server.settled();
  heard[0].set({ offset: 4 });
  table.stop();
  assert.deepEqual(
    heard.map((value) => `${names(value)}, ${value.total}, ${value.status.state}`),
    ["a b, 4, live", "a b, 5, live", "b c, 5, live", "a, 5, live", "a, 5, stopped"],
  );
  assert.equal(heard[1].rows, heard[0].rows);
  assert.equal(table.rows[0], pods.entries()[0]);
  assert.equal(pods.status.state, "live");
});

test("a key is read once for each change, and not again for a search, a page or a direction", async (t) => {
  const { server, pods } = await start(t, [onNode("a", "3"), onNode("b", "2"), onNode("c", "1")]);
  const read = [];
  const keyCalled = (label) => (object) => read.push(label + object.metadata.name) && object.spec.nodeName;
  const [sort, searched] = [keyCalled("<"), keyCalled("?")];
  const table = windowOf(pods, { sort, searchIn: [searched], limit: 9 });
  table.set({ sort, searchIn: [searched], descending: true, search: "!2" });
  assert.equal(names(table), "a c");
  server.apply(onNode("c", "4"));
  await server.settled();
  assert.equal(names(table), "c a");
  table.set({ sort: undefined, descending: false, offset: 1 });
  assert.deepEqual([names(table), read.join("")], ["c", "<a?a<b?b<c?c<c?c"]);
});

test("sorting and searching keep no parsed object", async (t) => {
  const { pods } = await start(t, [onNode("a", "one"), onNode("b", "two")]);
  const parsed = new Set();
  const table = windowOf(pods, {
    sort: (object) => parsed.add(object) && object.spec.nodeName,
    searchIn: ["spec.nodeName"],
    limit: 1,
  });
  assert.deepEqual([names(table), parsed.size], ["a", 2]);
  // An entry that had kept its object would give it now, with no parse.
  const parse = t.mock.method(JSON, "parse");
  assert.ok(pods.list().every((object) => !parsed.has(object)));
  assert.equal(parse.mock.callCount(), 2);
});

test("a large source is read in slices, and the window is neither live nor partly sorted meanwhile", async (t) => {
  const { server, pods } = await start(
    t,
    numbered(1500, (i) => `node-${9999 - i}`),
  );
  // Each stride then spends the whole time budget.
  let time = performance.now();
  t.mock.method(performance, "now", () => (time += 20));
  const table = windowOf(pods, { limit: 1 });
  const heard = [];
  table.subscribe((value) =>
    heard.push(`${names(value)}, ${value.total}, ${value.status.state}, ${value.ready}`),
  );
  await table.ready;
  table.set({ sort: "spec.nodeName" });
  table.set({ search: "pod-00" });
  await server.settled();
  assert.deepEqual(heard, [
    ", 0, syncing, false",
    "pod-0000, 1500, live, true",
    "pod-0000, 100, live, true",
    "pod-0099, 100, live, true",
  ]);
  table.set({ sort: "metadata.name", descending: true, search: "" });
  assert.equal(names(table), "pod-1499", "a read does the rest at once");
});

test("a search during a large update shows none of it until it shows all", async (t) => {
  const { server, pods } = await start(
    t,
    numbered(600, () => "new"),
    { filter: () => false },
  );
  const totals = new Set();
  let reads = 0;
  const nodeOf = ({ spec }) => {
    if (++reads === 300) table.set({ search: "new" });
    return spec.nodeName;
  };
  const table = windowOf(pods, { searchIn: [nodeOf], search: "old", limit: 1 });
  table.subscribe(({ total }) => totals.add(total));
  // All come in one batch.
  pods.setFilter(undefined);
  await server.settled();
  assert.deepEqual([...totals], [0, 600]);
});

test("a window and another query on one watch outlive each other", async (t) => {
  const { server, pods } = await start(t, [onNode("a", "one")]);
  const [first, byNode] = [windowOf(pods, { limit: 9 }), groupBy(pods, "spec.nodeName")];
  first.stop();
  first.set({ sort: "spec.nodeName" });
  const second = windowOf(pods, { limit: 9 });
  server.apply(onNode("b", "one"));
  await server.settled();
  byNode.stop();
  server.apply(onNode("c", "one"));
  await server.settled();
  assert.deepEqual([names(first), byNode.count("one"), names(second)], ["a", 2, "a b c"]);
});

test("a bad option throws, names the cure, and changes nothing", async (t) => {
  const { pods } = await start(t, [onNode("a", "one"), onNode("b", "two")], { select: ["spec.nodeName"] });
  const table = windowOf(pods, { limit: 1 });
  for (const [options, message] of [
    [{ limit: undefined }, /`limit` must be a whole number, 0 or more: how many rows to give/],
    [{ limit: "50" }, /`limit` must be a whole number/],
    [{ offset: 2.5 }, /`offset` must be a whole number/],
    [{ offset: -1 }, /`offset` must be a whole number, 0 or more/],
    [{ offset: Number.NaN }, /`offset` must be a whole number/],
    [{ serach: "a" }, /`serach` is unknown in `options`. Did you mean `search`\?/],
    [{ search: /a/ }, /`search` must be a string/],
    [{ descending: "desc" }, /`descending` must be true or false/],
    [{ sort: 1 }, /`sort` must be a path such as "status.phase", or a function/],
    [{ sort: "spec..nodeName" }, /`sort` must be a path/],
    [{ sort: "status.phase" }, /does not keep "status.phase". Add that path to its `select`/],
    [{ searchIn: "spec.nodeName" }, /`searchIn` must be a list of one key or more/],
    [{ searchIn: [] }, /`searchIn` must be a list of one key or more/],
    [{ searchIn: ["spec.nodeName", null] }, /`searchIn\[1\]` must be a path/],
  ]) {
    assert.throws(() => windowOf(pods, { limit: 1, ...options }), { name: "TypeError", message });
    assert.throws(() => table.set({ descending: true, ...options }), { name: "TypeError", message });
  }
  assert.throws(() => windowOf(pods), /`limit` must be/);
  assert.throws(() => windowOf(pods, 50), /`options` must be an object/);
  assert.throws(() => windowOf(pods.entries(), { limit: 1 }), /`source` must be a watch/);
  table.set({ offset: 0 });
  assert.equal(names(table), "a");
});
