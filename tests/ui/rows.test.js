import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import { importSource } from "../support/source.js";
import { fedRows } from "./fed-rows.js";

const { layOut } = await importSource("www/ui/fields.ts");
const { RowIndex } = await importSource("www/ui/row-index.ts");
const { Viewport } = await importSource("www/element/viewport.ts");

const NO_COLUMNS = [];
const podLayout = (chosen) => layOut(NO_COLUMNS, { wide: false, namespace: false, resource: "pods", chosen });

function seeded(seed) {
  return (below) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * below);
  };
}

test("after any changes, the index equals sorting and filtering from scratch", () => {
  const columns = ["Name", "Status", "Restarts"].map((name) => ({ name, type: "string", priority: 0 }));
  const layout = layOut(columns, { wide: false, namespace: false, resource: "pods" });
  for (let seed = 1; seed <= 5; seed++) {
    const random = seeded(seed);
    const index = new RowIndex(layout, "-restarts");
    const truth = new Map();
    for (let round = 0; round < 12; round++) {
      const problems = round % 3 === 1;
      index.setTest({ filter: "", problemsOnly: problems });
      for (let i = 0; i < 1500; i++) {
        const name = `pod-${random(3000)}`;
        const [word, phase] = random(4) ? ["Completed", "Succeeded"] : ["Error", "Failed"];
        const object = { apiVersion: "v1", kind: "Pod", status: { phase } };
        const entry = { name, uid: name, cells: [name, word, random(40)], object };
        // Later rounds mostly remove, so that blocks empty as well as split.
        if (random(12) < round) {
          index.remove({ entry });
          truth.delete(name);
        } else {
          index.put({ entry }, false);
          truth.set(name, entry);
        }
      }
      const failing = [...truth.values()].filter(({ cells }) => cells[1] === "Error");
      const expected = (problems ? failing : [...truth.values()]).toSorted(
        (a, b) => b.cells[2] - a.cells[2] || (a.name < b.name ? -1 : 1),
      );
      const rows = index.view.slice(0, index.view.size);
      assert.deepEqual(
        rows.map((row) => row.entry),
        expected,
      );
      assert.deepEqual([index.counts.failing, index.viewCounts.failing], [failing.length, failing.length]);
      const at = random(rows.length);
      assert.equal(index.view.position(rows[at]), at);
      assert.deepEqual(index.view.slice(at, at + 40), rows.slice(at, at + 40));
    }
  }
});

test("typing on, and deleting, give the rows that each filter gives by itself", () => {
  const index = new RowIndex(podLayout(), "");
  for (const name of ["web-1", "web-12", "web-2", "worker"]) index.put({ entry: { name } }, false);
  const steps = { w: 4, web: 3, "web !": 3, "web !1": 1, "web !12": 2, we: 3, "": 4 };
  for (const [filter, size] of Object.entries(steps)) {
    index.setTest({ filter, problemsOnly: false });
    assert.equal(index.view.size, size, filter);
  }
});

test("an object that is replaced within one batch is reported as gone, and its namesake has the row", () => {
  const gone = [];
  const { rows, put } = fedRows(podLayout(), "", { removed: ({ uid }) => gone.push(uid) });
  for (const uid of ["old", "old", "new"]) put([{ name: "db-0", uid }]);
  assert.deepEqual([gone, rows.shown.view.slice().map(({ entry }) => entry.uid)], [["old"], ["new"]]);
});

function viewportOf(count) {
  const viewport = Object.assign(new Viewport(), { height: 320 });
  viewport.update(count, 0);
  return viewport;
}

test("a list taller than any browser allows scrolls to its last row", () => {
  const viewport = viewportOf(2_000_000);
  assert.ok(viewport.extent < 17_000_000);
  viewport.scrolled((viewport.extent - 320) / 2);
  assert.ok(Math.abs(viewport.firstVisible - 1_000_000) < 10);
  viewport.scrolled(viewport.extent - 320);
  const { from, to, y } = viewport.window;
  assert.equal(to, 2_000_000);
  assert.equal(y + (to - from) * 32, viewport.extent);
});

test("rows that come above the screen leave the scrollbar alone, and the top can still be reached", () => {
  const viewport = viewportOf(10_000);
  const scroller = { scrollTop: 64_000, clientHeight: 352 };
  viewport.scrolled(scroller.scrollTop);
  const { y } = viewport.window;
  viewport.update(10_050, 50);
  viewport.commit(scroller);
  assert.deepEqual([viewport.firstVisible, viewport.window.y, scroller.scrollTop], [2050, y, 64_000]);
  for (let top = 64_000, last = 2050; top >= 0; top -= 32) {
    viewport.scrolled(top);
    assert.ok(last - viewport.firstVisible <= 2);
    last = viewport.firstVisible;
  }
  assert.equal(viewport.firstVisible, 0);
});

/** Each stride then spends the whole time budget. */
function slowClock(t) {
  let time = 0;
  t.mock.method(performance, "now", () => 20 * time++);
}

async function caughtUp(rows) {
  while (rows.lag !== undefined) await nextTask();
}

const entries = (from, count) => Array.from({ length: count }, (_, i) => ({ name: `pod-${from + i}` }));

test("a new order is shown once it is whole, even if changes never let up, and it loses none", async (t) => {
  slowClock(t);
  const layout = podLayout();
  const { rows, put } = fedRows(layout);
  put(entries(0, 1500));
  await caughtUp(rows);

  rows.arrange(layout, "-name");
  let count = 1500;
  for (; rows.shown.direction === 1; count += 100) {
    assert.ok(count < 9000, "the new order never came");
    put(entries(count, 100));
  }
  assert.ok(count > 1500 && rows.shown.view.size >= 1500);
  await caughtUp(rows);
  assert.equal(rows.shown.view.size, count);
  assert.equal(rows.shown.view.slice(0, 1)[0].key, `pod-${count - 1}`);
});

test("rows that have caught up are live, even if the next batch always comes before a drawing", async (t) => {
  slowClock(t);
  const { rows, put } = fedRows(podLayout());
  await caughtUp(rows);
  put(entries(0, 600));
  assert.notEqual(rows.lag, undefined);
  assert.equal(rows.status.state, "live");

  put(entries(600, 9000));
  while (rows.lag < 1000) await nextTask();
  assert.equal(rows.status.state, "syncing", "rows that fall a second behind are live no longer");
  await caughtUp(rows);
  assert.equal(rows.status.state, "live");
});

test("figures from another watch re-index no row, and judge none even when the rows are sorted by them", async () => {
  let [reads, figures, sign] = [0, 0, 1];
  const figureOf = ({ name }) => ++figures && sign * Number(name.slice(4));
  const withUsage = () => podLayout([{ name: "*" }, { name: "CPU", sortValue: figureOf, render: figureOf }]);
  const { rows, put } = fedRows(podLayout());
  // Judging a row reads its object.
  put(
    entries(0, 300).map(({ name }) => ({
      name,
      get object() {
        return ++reads && {};
      },
    })),
  );
  rows.setTest({ filter: "pod-1", problemsOnly: false });
  await caughtUp(rows);
  const [index, before] = [rows.shown, rows.shown.view.slice()];
  assert.deepEqual([reads, before.length], [300, 111]);

  // The columns come, get new figures, and go.
  for (const layout of [withUsage(), withUsage(), podLayout()]) {
    rows.arrange(layout, "");
    assert.deepEqual([rows.shown === index, rows.shown.layout === layout, rows.lag], [true, true, undefined]);
  }
  assert.ok(rows.shown.view.slice().every((row, i) => row === before[i]));
  assert.deepEqual([reads, figures], [300, 0]);

  const layout = withUsage();
  for (const top of ["pod-199", "pod-1"]) {
    rows.arrange(layout, "-cpu");
    await caughtUp(rows);
    assert.equal(rows.shown.view.slice(0, 1)[0].key, top);
    sign = -1;
  }
  assert.deepEqual([reads, figures], [300, 600]);
});

test("the row of a pod that kept restarting clears by itself", (t) => {
  t.mock.timers.enable({ apis: ["Date", "setTimeout"], now: 60_000 });
  const at = (seconds) => new Date(seconds * 1000).toISOString();
  const container = {
    ready: true,
    restartCount: 3,
    state: { running: { startedAt: at(60) } },
    lastState: { terminated: { exitCode: 1, startedAt: at(0), finishedAt: at(60) } },
  };
  const object = {
    apiVersion: "v1",
    kind: "Pod",
    status: { phase: "Running", containerStatuses: [container] },
  };
  const { rows, put } = fedRows(podLayout());
  put([{ name: "web", uid: "1", object: { metadata: {}, ...object } }]);
  rows.arrange(podLayout(), "name");
  t.mock.timers.tick(129_000);
  assert.equal(rows.shown.counts.failing, 1);
  t.mock.timers.tick(1000);
  assert.deepEqual([rows.shown.counts.failing, rows.shown.counts.ok], [0, 1]);
});
