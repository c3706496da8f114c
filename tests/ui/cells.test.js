import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { importSource } from "../support/source.js";

const { formatDuration, parseDuration } = await importSource("www/ui/duration.ts");
const { layOut } = await importSource("www/ui/fields.ts");
const { judgeBy } = await importSource("www/ui/health.ts");
const { compareRanks } = await importSource("www/ui/rank.ts");

const NOW = Date.parse("2030-01-01T00:00:00Z");
const columns = (...names) =>
  names.map((name) => ({ type: "string", priority: 0, ...(name.name ? name : { name }) }));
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

test("columns sort by meaning, with missing values last in both directions", () => {
  const orders = {
    Age: ["9s", "100s", "2m10s", "50m", "5h", "2d", "3y"],
    Count: [-1, 2, 10, 100],
    Size: ["5m", "0.5", "1", "1k", "1Ki", "900Mi", "1G", "1Gi", "10Gi", "1Ti"],
    Ready: ["0/1", "0/3", "1/3", "2/3", "9/10", "1/1", "10/10"],
    Restarts: ["0", "2 (5d ago)", "10 (3s ago)"],
    Interval: ["30s", "5m", "1h"],
    IP: ["10.0.0.2", "10.0.0.10", "10.0.1.1"],
    Name: ["5m", "10", "Web-1", "web-2", "web-10"],
  };
  for (const [name, order] of Object.entries(orders)) {
    const [field] = fields(name);
    const sorted = (direction) =>
      ["<none>", ...order.toReversed(), "<none>"].sort((a, b) =>
        compareRanks(field.rank(entry([a], -1e6)), field.rank(entry([b], -1e6)), direction),
      );
    assert.deepEqual(sorted(1), [...order, "<none>", "<none>"], name);
    assert.deepEqual(sorted(-1), [...order.toReversed(), "<none>", "<none>"], name);
  }
});

test("health comes from status and readiness columns, never from a name", () => {
  const cases = [
    [{ Name: "error", Ready: "1/1", Status: "Running" }, "ok"],
    [{ Ready: "1/2", Status: "Running" }, "waiting"],
    [{ Ready: "0/1", Status: "Completed" }, "done"],
    [{ Ready: "0/1", Status: "Init:1/2" }, "waiting"],
    [{ Ready: "0/1", Status: "Init:CrashLoopBackOff" }, "failing"],
    [{ Status: "NotReady,SchedulingDisabled" }, "failing"],
    [{ Ready: "0/0", Available: 0 }, "ok"],
    [{ Desired: 3, Ready: 2 }, "waiting"],
    [{ Ready: "False" }, "failing"],
    [{ Suspend: "False" }, "ok"],
    [{ Type: "Warning", Reason: "BackOff" }, "failing"],
    [{ Type: "Normal", Reason: "Error" }, "ok"],
  ];
  for (const [row, health] of cases) {
    assert.equal(
      judgeBy(columns(...Object.keys(row))).health(Object.values(row)),
      health,
      JSON.stringify(row),
    );
  }
});

test("the documented status words are the ones in use", async () => {
  const { WORDS } = await importSource("www/ui/health.ts");
  const docs = readFileSync(new URL("../../docs/widget.md", import.meta.url), "utf8");
  for (const [health, words] of Object.entries(WORDS)) {
    const [, listed] = new RegExp(`- \\*\\*\`${health}\`.*?: ([^.]*)`).exec(docs);
    assert.deepEqual(listed.split(/,\s+/), words.split(/\s+/));
  }
});
