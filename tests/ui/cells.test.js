import assert from "node:assert/strict";
import { test } from "node:test";
import { importSource } from "../support/source.js";
import { fedRows } from "./fed-rows.js";

const { formatDuration, parseDuration } = await importSource("www/ui/duration.ts");
const { layOut } = await importSource("www/ui/fields.ts");
const { readColumns } = await importSource("www/ui/columns.ts");
const { evidenceFor } = await importSource("www/ui/evidence.ts");
const { judgeBy } = await importSource("www/ui/health.ts");

const NOW = Date.parse("2030-01-01T00:00:00Z");
const columns = (...names) =>
  names.map((name) => ({ type: "string", description: "", priority: 0, ...(name.name ? name : { name }) }));
const fields = (...names) => layOut(columns(...names), { wide: false, namespace: false }).fields;
const entry = (cells, createdAgoMs = 0) => ({
  cells,
  printedAt: NOW,
  object: { metadata: { creationTimestamp: new Date(NOW - createdAgoMs).toISOString() } },
});

test("durations change their units where kubectl's do", () => {
  const [m, h, d, y] = [60, 3600, 86400, 365 * 86400];
  const cases = [
    [-5, "0s"],
    [119, "119s"],
    [2 * m, "2m"],
    [10 * m - 1, "9m59s"],
    [10 * m + 1, "10m"],
    [3 * h - 1, "179m"],
    [3 * h + m, "3h1m"],
    [8 * h + m, "8h"],
    [48 * h - 1, "47h"],
    [2 * d + h, "2d1h"],
    [8 * d + h, "8d"],
    [2 * y - 1, "729d"],
    [2 * y + d, "2y1d"],
    [8 * y + d, "8y"],
  ];
  for (const [seconds, text] of cases) {
    assert.equal(formatDuration(seconds * 1000), text);
    assert.equal(formatDuration(parseDuration(text)), text);
  }
});

test("every relative time moves on after it was printed", () => {
  const names = ["Age", "Last Seen", "Last Schedule", { name: "Rotated", type: "date" }, "Restarts"];
  const row = entry(["30s", "30s", "30s", "30s", "3 (30s ago)"], 30_000);
  const texts = fields(...names).map((field) => field.text(row, NOW + 100_000));
  assert.deepEqual(texts, ["2m10s", "2m10s", "2m10s", "2m10s", "3 (2m10s ago)"]);
});

test("a Job's duration runs until it is complete, and other spans stand still", () => {
  const [, , duration, interval] = fields("Status", "Completions", "Duration", "Interval");
  assert.equal(duration.text(entry(["Running", "0/1", "30s"]), NOW + 5000), "35s");
  assert.equal(duration.text(entry(["Complete", "1/1", "30s"]), NOW + 5000), "30s");
  assert.equal(interval.text(entry(["", "", "", "30s"]), NOW + 5000), "30s");
});

test("an age is exact by the creation time, unless the browser's clock is off", () => {
  const [age] = fields("Age");
  assert.equal(age.text(entry(["10h"], 10.9 * 3600_000), NOW + 0.2 * 3600_000), "11h");
  assert.equal(age.text(entry(["30s"], 3600_000), NOW + 1000), "31s");
  assert.equal(age.text(entry(["30s"], -3600_000), NOW + 1000), "31s");
});

const rowOf = (value, i) => ({ name: `row-${i}`, ...entry([value], -1e6) });
const valuesOf = ({ rows }) => rows.shown.view.slice().map((row) => row.entry.cells[0]);

function sorted(name, values, sort = name) {
  const fed = fedRows(layOut(columns(name), { wide: false, namespace: false, resource: "pods" }), sort);
  fed.put(values.map(rowOf));
  return fed;
}

test("a column sorts on one scale, with missing values last in both directions", (t) => {
  t.mock.method(performance, "now", () => 0);
  const orders = [
    ["Age", "9s 100s 2m10s 50m 5h 2d 3y"],
    ["Age", "5 12 45 100"],
    ["Any", "-1 .5 2 +3 10 100 1e3 2E3"],
    ["Any", "100n 5u 5m 0.5 1 1k 1Ki 900Mi 1G 1Gi 1.5Gi 10Gi 1Ti 1P 1E 1Ei"],
    ["Any", "512B 2KB 3KiB 1.5MB 1GB"],
    ["Any", "5% 9.5% 40% 100%"],
    ["Any", "0/1 0/3 1/3 2/3 9/10 1/1 10/10"],
    ["Any", "30s 5m 10m 1h"],
    ["Any", "-5s 0 900ns 2us 3µs 500ms 45 1m30s 5m0s 1.5h 2h 1d 1w 1y"],
    ["Any", "PT30S PT5M PT1H30M P1D"],
    ["Any", "30s 5m 10m 1h never"],
    ["Timeout", "30 5m 600"],
    ["Any", "5m 30 600"],
    ["Any", "1.9 1.9.3 1.10 2.0"],
    ["Version", "1.9 1.10 2.0"],
    ["Any", "1.10 1.9 2.0"],
    ["Any", "v1.9.0 1.10.0-alpha 1.10.0-rc.2 1.10.0-rc.10 v1.10.0+k3s1 1.10.1"],
    ["Any", "v1alpha1 v1beta1 v1beta2 v1 v2"],
    ["Any", "9.0.0.1 10.0.0.2 10.0.0.10 10.0.1.0/24 ::1 fd00::2 fd00::a fd00::10 fd00:0:1::"],
    ["Any", "10.0.0.2,10.0.0.9 10.0.0.10,10.0.0.1"],
    ["Any", "2030-01-01 2030-01-01T12:00:00+05:00 2030-01-01T08:00:00Z 2030-01-01T08:00:00.5Z"],
    ["Name", "5m 10 Web-1 web-2 web-10"],
  ].map(([name, text]) => [name, text.split(" ")]);
  orders.push(["Restarts", ["0", "2 (5d ago)", "10 (3s ago)"]], ["Any", [-1, 1e-7, 0.25, 0.5, 2, 1e21]]);
  for (const [name, order] of orders) {
    const shuffled = ["<none>", ...order.slice(2).toReversed(), ...order.slice(0, 2), "<none>"];
    assert.deepEqual(valuesOf(sorted(name, shuffled)), [...order, "<none>", "<none>"]);
    assert.deepEqual(valuesOf(sorted(name, shuffled, `-${name}`)), [
      ...order.toReversed(),
      "<none>",
      "<none>",
    ]);
  }
});

test("the scale follows the values as they come and go, whatever the filter shows", (t) => {
  t.mock.method(performance, "now", () => 0);
  const fed = sorted("Any", ["1.10", "1.9"]);
  fed.rows.setTest({ filter: "!.3", problemsOnly: false });
  assert.deepEqual(valuesOf(fed), ["1.10", "1.9"]);
  fed.put([rowOf("1.9.3", 2)]);
  assert.deepEqual(valuesOf(fed), ["1.9", "1.10"]);
  fed.remove([rowOf("1.9.3", 2)]);
  assert.deepEqual(valuesOf(fed), ["1.10", "1.9"]);
});

test("a time that lies ahead counts down, and is never guessed among several", () => {
  const at = (seconds) => new Date(NOW + seconds * 1000).toISOString();
  const row = (spec) => ({ ...entry(["<invalid>"]), object: { metadata: {}, spec } });
  const [bare] = fields({ name: "Due", type: "date" });
  const description = "Custom resource definition column (in JSONPath format): .spec.b";
  const [described] = fields({ name: "Due", type: "date", description });
  const [one, two] = [row({ a: at(-5), b: at(60) }), row({ a: at(30), b: at(60) })];
  const texts = (field, entry) => [0, 40, 70].map((seconds) => field.text(entry, NOW + seconds * 1000));
  assert.deepEqual(texts(bare, one), ["in 60s", "in 20s", "10s"]);
  assert.deepEqual(texts(described, two), ["in 60s", "in 20s", "10s"]);
  assert.deepEqual(texts(bare, two), ["in 30s or more", "<unknown>", "<unknown>"]);
  assert.deepEqual([bare.expiresAt(one), bare.expiresAt(two)], [undefined, NOW + 30_000]);
  assert.equal(bare.text(row({ b: "never" }), NOW), "<invalid>");
  assert.equal(fields("Last Seen")[0].text(row({}), NOW), "in the future");
});

test("a pod's health comes from its object, whatever its cells say", () => {
  const judge = judgeBy("po", columns("Name", "Ready", "Status"));
  const containerStatuses = [0, 1].map((exitCode) => ({
    name: `c${exitCode}`,
    state: { terminated: { exitCode } },
  }));
  const object = { apiVersion: "v1", kind: "Pod", status: { phase: "Failed", containerStatuses } };
  const row = { cells: ["job", "0/2", "Completed"], object };
  assert.deepEqual(
    [judge.column, judge.health(row), judge.reason(row)],
    [2, "failing", "Container c1 exited with code 1."],
  );
});

test("no name for a Secret or a ConfigMap fetches the object, and a custom namesake does", () => {
  for (const name of ["secrets", " Secret ", "secrets.", "secrets.v1.", "CM", "configmap", "roles.rbac"])
    assert.equal(evidenceFor(name), "metadata", name);
  for (const name of ["secrets.example.com", "pods.v1.example.com", "roles.iam.example.com", "deploy"])
    assert.equal(evidenceFor(name), "object", name);
});

test("a wrong column is named, and the others are kept", () => {
  const wrong = ["I:spec.containers[0].image", "I:", null, { name: "A", link: 1 }, { name: "A", href: "/a" }];
  const { list, mistakes } = readColumns([...wrong, "Name"]);
  assert.equal(list.length, 1);
  assert.match(
    mistakes.join("\n"),
    /1.*index.*\n.*2.*path.*\n.*3.*name.*\n.*link is unknown.*\n.*href must be a function/,
  );
  assert.match(readColumns({}).mistakes[0], /must be a list/);
});
