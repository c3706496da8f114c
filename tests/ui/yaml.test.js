import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { findKubectl } from "../../scripts/tools/kube.js";
import { importSource } from "../support/source.js";

const { toYaml } = await importSource("www/dashboard/yaml.ts");
const { yamlLines } = await importSource("www/dashboard/details/yaml-lines.ts");
const kubectl = await findKubectl();

const holding = (spec) => ({ apiVersion: "example.com/v1", kind: "Sample", metadata: { name: "a" }, spec });

/** The JSON that kubectl makes of this YAML, with no cluster. */
function readByKubectl(input) {
  const args = ["--kubeconfig=/dev/null", "label", "--local", "--filename=-", "--output=json", "read=yes"];
  return execFileSync(kubectl, args, { input, encoding: "utf8", maxBuffer: 2 ** 26 });
}

function assertReadsBack(values) {
  const cases = values.map((value) => ({ value, list: [value, [value]], keyed: { [value]: 1 } }));
  const read = JSON.parse(readByKubectl(toYaml(holding(cases)).text)).spec;
  for (const [i, expected] of cases.entries()) assert.deepEqual(read[i], expected);
}

const AWKWARD = [
  ...["\tpanic\nat main", "\n\tat main\n", " a\nb", "\n", "\n\n", "a\n\n", "a\n ", "a\r\nb", "a\n\tb\n"],
  ...[
    "0o644",
    "0O644",
    "0644",
    "0X1F",
    "0b-1",
    "-0b1",
    "1_000",
    "1_e3",
    "+.5",
    "1e3",
    "1.10",
    "1:30",
    ".inf",
  ],
  ...["on", "y", "N", "~", "null", "", "=", "<<", "2001-01-01", "2001-1-1 1:2:3", "---", "a\n---\nb", "a: b"],
  ...[
    "a\u0085b",
    "a\u2028b\n",
    "\ufeffa",
    "a\u007f",
    "\u0000",
    "\u001b[31m",
    "\uffff",
    "😀",
    "k".repeat(1100),
  ],
];

test("kubectl reads awkward text back as it was, as a value, an item and a key", () => {
  assertReadsBack(AWKWARD);
});

test("kubectl reads generated text back as it was", () => {
  const pieces = [
    ..."0179_.+-eExob:#'\"\\|>&*!%@`,[]{}?~ \t\n\n\r\u00a0\u0085\u2029y",
    "---",
    "null",
    "word ",
  ];
  let seed = 1;
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const text = () => Array.from({ length: 1 + below(6) }, () => pieces[below(pieces.length)]).join("");
  assertReadsBack(Array.from({ length: 4000 }, text));
});

test("kubectl reads numbers back as they were, and one that may be rounded says so", () => {
  const numbers = [0, -1, 0.1, 1e-7, 1.5e300, 2 ** 53 - 1, true, null];
  const exact = toYaml(holding(numbers));
  assert.deepEqual([JSON.parse(readByKubectl(exact.text)).spec, exact.rounded], [numbers, false]);
  assert.match(readByKubectl(toYaml(holding({ id: 9007199254740993n })).text), /"id": 9007199254740993\b/);

  const { text, rounded } = toYaml(holding(JSON.parse('{ "id": 9007199254740993 }')));
  assert.match(text, /id: 9007199254740992 # rounded/);
  assert.ok(rounded);
});

test("the display of YAML loses no character", () => {
  const { text } = toYaml({ awkward: AWKWARD, script: "key: value\n\n  - item\n", "a: b": [{ c: null }] });
  const lines = yamlLines(text);
  const shown = lines.map(
    ({ indent, key, value }) => `${indent}${key === undefined ? "" : `${key}:`}${value}\n`,
  );
  assert.equal(shown.join(""), text);
  assert.ok(!lines.some(({ key }) => key === "key"), "text inside a block is not a key");
});

test("only the lines of YAML that changed are marked", () => {
  const before = yamlLines(toYaml({ a: { ready: true }, b: { ready: false } }).text);
  const after = yamlLines(toYaml({ a: { ready: false }, b: { ready: false } }).text, before);
  assert.deepEqual(
    after.map(({ changed }) => changed),
    [false, true, false, false],
  );
});
