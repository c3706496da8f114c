import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "yaml";
import { importSource } from "../support/source.js";

const { diff, excerpts, formatPath } = await importSource("www/dashboard/diff.ts");
const { toYaml, yamlLines } = await importSource("www/dashboard/yaml.ts");
const { readState, writeState } = await importSource("www/dashboard/state.ts");

const changes = (from, to) => diff(from, to).map((change) => [formatPath(change.path), ...excerpts(change)]);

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

test("long values are shown from where they differ", () => {
  const text = (word) => `${"a\n".repeat(500)}${word}${"z".repeat(500)}`;
  const [[, from, to]] = changes({ file: text("OLD") }, { file: text("NEW") });
  assert.match(from, /^….{1,30}OLDz{1,99}…$/);
  assert.match(to, /^….{1,30}NEWz{1,99}…$/);
});

const AWKWARD = {
  data: {
    on: "yes",
    "a: b": "1.10",
    script: "key: value\n\n  - item\n",
    empty: "",
    long: "word ".repeat(60),
  },
  list: [{ a: null }, ["x: y\nz"], "http://host:80"],
};

test("the YAML reads back as the object, and its display loses no character", () => {
  const text = toYaml(AWKWARD);
  assert.deepEqual(parse(text, { version: "1.1" }), AWKWARD);
  const lines = yamlLines(text);
  const shown = lines.map(
    ({ indent, key, value }) => `${indent}${key === undefined ? "" : `${key}:`}${value}\n`,
  );
  assert.equal(shown.join(""), text);
  assert.ok(!lines.some(({ key }) => key === "key"), "text inside a block is not a key");
});

test("only the lines of YAML that changed are marked", () => {
  const before = yamlLines(toYaml({ a: { ready: true }, b: { ready: false } }));
  const after = yamlLines(toYaml({ a: { ready: false }, b: { ready: false } }), before);
  assert.deepEqual(
    after.map(({ changed }) => changed),
    [false, true, false, false],
  );
});

test("all namespaces stay all in the URL, even where the context has a default", () => {
  assert.equal(readState("", "team-a").namespace, "team-a");
  const all = { ...readState("?filter=a%26b&wide=1"), namespace: "" };
  assert.deepEqual(readState(writeState(all, "team-a"), "team-a"), all);
});
