import assert from "node:assert/strict";
import { test } from "node:test";
import { importSource } from "../support/source.js";

const { byImportance, diff, formatPath } = await importSource("www/dashboard/diff.ts");
const { excerpts } = await importSource("www/dashboard/timeline/excerpts.ts");

const changes = (from, to) =>
  diff(from, to).flatMap((change) =>
    excerpts(change).map((excerpt) => [formatPath(change.path), excerpt.from, excerpt.to]),
  );

test("a diff names each field that was changed, added or removed, but not the version", () => {
  const from = { metadata: { resourceVersion: "1" }, spec: { replicas: 1, paused: true, port: "80" } };
  const to = { metadata: { resourceVersion: "2" }, spec: { replicas: 2, port: 80, extra: { a: "", b: {} } } };
  assert.deepEqual(changes(from, to), [
    ["spec.replicas", "1", "2"],
    ["spec.port", '"80"', "80"],
    ["spec.extra.a", undefined, '""'],
    ["spec.extra.b", undefined, "{}"],
    ["spec.paused", "true", undefined],
  ]);
});

test("the items of a list are matched by name, so an insertion is one change", () => {
  const [a, b] = [
    { name: "a", value: "1" },
    { name: "b", value: "2" },
  ];
  assert.deepEqual(changes({ env: [b] }, { env: [a, b] }), [["env[a].value", undefined, "1"]]);
  assert.deepEqual(changes({ env: [] }, { env: [{ name: "c" }] }), [["env[c]", undefined, "{}"]]);
  assert.deepEqual(changes({ env: [a, b] }, { env: [b, a] }), [["env", "[a][b]", "[b][a]"]]);
  assert.deepEqual(changes({ args: ["x", "y"] }, { args: ["x", "z"] }), [["args[1]", "y", "z"]]);
});

test("in a list without names, an insertion or a removal is one change", () => {
  const args = ["--a", "--b", "--c"];
  assert.deepEqual(changes({ args }, { args: ["--new", ...args] }), [["args[0]", undefined, "--new"]]);
  assert.deepEqual(changes({ args }, { args: ["--a", "--c"] }), [["args[1]", "--b", undefined]]);
  assert.deepEqual(changes({ args }, { args: ["--new", "--a", "--b", "--d"] }), [
    ["args[0]", undefined, "--new"],
    ["args[3]", "--c", "--d"],
  ]);
  const ports = [{ port: 80 }, { port: 443 }];
  assert.deepEqual(changes({ ports }, { ports: [{ port: 22 }, ...ports] }), [
    ["ports[0].port", undefined, "22"],
  ]);
});

test("a long image keeps its tag, whether it was changed or added", () => {
  const image = (tag, depth) => `registry.example.com/${"team/".repeat(depth)}web:${tag}`;
  assert.deepEqual(changes({ image: image("v1", 30) }, { image: image("v2", 30) }), [
    ["image", image("v1", 30), image("v2", 30)],
  ]);
  assert.match(changes({}, { image: image("v2", 90) })[0][2], /^registry.* … .*web:v2$/);
  assert.match(changes({ image: image("v1", 90) }, { image: image("v2", 90) })[0][2], /^….*web:v2$/);
});

test("every edit to a long value is shown, with its line", () => {
  const file = (a, b) => `${"# note\n".repeat(500)}size = ${a}\n${"# note\n".repeat(500)}mode = ${b}\n`;
  assert.deepEqual(excerpts({ from: file(1, "slow"), to: file(2, "fast") }), [
    { from: "size = 1", to: "size = 2", line: 501, partial: true },
    { from: "mode = slow", to: "mode = fast", line: 1002, partial: true },
  ]);
  const oneLine = (a, b) => `${"x,".repeat(500)}${a},${"y,".repeat(500)}${b},${"z,".repeat(500)}`;
  const edits = excerpts({ from: oneLine("A", "B"), to: oneLine("C", "D") });
  assert.deepEqual(
    edits.map(({ from, to }) => `${from}${to}`.replace(/[xyz,]/g, "")),
    ["…A……C…", "…B……D…"],
  );
});

test("a value or a list that was rewritten is still a change", () => {
  const list = (word) => Array.from({ length: 5000 }, (_, i) => `${word}${i}`);
  const [only, ...others] = excerpts({ from: list("a").join(" "), to: list("b").join(" ") });
  assert.match(only.to, /^b0 .* … .* b4999$/);
  assert.deepEqual([only.partial, others], [true, []]);
  assert.equal(diff(list("a"), list("b")).length, 5000);
});

test("the image comes first, and the copy that kubectl apply keeps comes last", () => {
  const deployment = (n) => ({
    metadata: {
      annotations: { "kubectl.kubernetes.io/last-applied-configuration": `{${n}}` },
      generation: n,
      labels: { version: `v${n}` },
    },
    spec: {
      replicas: n,
      template: {
        metadata: { labels: { v: `${n}` } },
        spec: { containers: [{ name: "a", image: `a:${n}` }] },
      },
    },
  });
  const sorted = diff(deployment(1), deployment(2)).sort(byImportance);
  assert.deepEqual(
    sorted.map(({ path }) => path.at(-1)),
    ["image", "replicas", "version", "v", "generation", "kubectl.kubernetes.io/last-applied-configuration"],
  );
});

test("a number that may be rounded is not given as exact", () => {
  assert.deepEqual(changes({ id: 1 }, { id: 2 ** 53 }), [["id", "1", "about 9007199254740992"]]);
});
