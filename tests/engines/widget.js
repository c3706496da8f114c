// Each engine's screenshots go to build/screenshots, for a person to look at.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { newNamespace } from "../e2e/support/objects.js";
import { eventually } from "../support/eventually.js";
import { root } from "../support/processes.js";
import { KEYS } from "../support/webdriver.js";
import { numbered, pod } from "../ui/objects.js";

const SCREENSHOTS = join(root, "build/screenshots");

/** Runs in the page: adds the widget as `table`, and the means to read it. */
async function addTable(namespace) {
  await import("kubetide/element");
  window.table = Object.assign(document.createElement("kubetide-table"), { resource: "pods", namespace });
  document.body.append(table);
  window.all = (selector) => [...table.shadowRoot.querySelectorAll(selector)];
  window.withText = (selector, text) => all(selector).find((node) => node.textContent.includes(text));
  window.boxes = (row) => [...row.children].map((cell) => cell.getBoundingClientRect());
  window.selections = [];
  table.addEventListener("kubetide-select", ({ detail }) => selections.push(detail.name));
}

/** Runs in the page: what is wrong with where things are drawn. */
function layoutFaults() {
  const [header, ...rows] = all("[role=row]");
  const faults = rows.flatMap((row) => {
    const [cells, headings] = [boxes(row), boxes(header)];
    return [
      cells.some(({ width, height }) => width < 10 || height < 10) && "a cell has no size",
      cells.some(({ left }, index) => Math.abs(left - headings[index].left) > 1) &&
        "a cell is not under its heading",
      cells.some(({ top }) => Math.abs(top - cells[0].top) > 1) && "a row wraps",
      [...row.children].some((cell) => cell.scrollWidth > cell.clientWidth) &&
        "a cell is cut though there is room",
    ];
  });
  const [scroller] = all("[part=scroller]");
  faults.push(scroller.scrollWidth > scroller.clientWidth && "it scrolls sideways though there is room");
  const colours = ["[part~=failing] [role=img]", "[part~=ok] [role=img]"].map(
    (mark) => getComputedStyle(all(mark)[0]).backgroundColor,
  );
  faults.push(colours[0] === colours[1] && "health has no colours");
  return [...new Set(faults.filter(Boolean))];
}

export function widget({ engine, plane, open }) {
  async function show(t, specs) {
    const { namespace, pods } = await newNamespace(plane);
    const add = async (name, options) => {
      await pods.add(name);
      if (options) await pods.setStatus(name, pod(name, options).status);
    };
    await Promise.all(Object.entries(specs).map((spec) => add(...spec)));
    const { page, gateway } = await open(t);
    await page.evaluate(`(${addTable})("${namespace}")`);
    const gives = (expression, expected) =>
      eventually(async () => assert.deepEqual(await page.evaluate(expression), expected));
    const hasBadge = (text) => gives(`all("[part=status] [role=status]")[0].textContent`, text);
    const hasNames = (names) =>
      gives(`all("[role=gridcell][part~=column-name]").map((cell) => cell.textContent)`, names);
    async function screenshot(name) {
      mkdirSync(SCREENSHOTS, { recursive: true });
      await page.screenshot(join(SCREENSHOTS, `${name}-${engine}.png`));
    }
    await hasBadge("Live");
    return { namespace, pods, add, page, gateway, gives, hasBadge, hasNames, screenshot };
  }

  const MIXED = {
    api: {},
    queued: { phase: "Pending" },
    "web-with-a-rather-long-name-7d9c6b5f4-x2x9q": {},
    worker: { waiting: "CrashLoopBackOff", restarts: 4 },
  };

  it("shows kubectl's cells in straight columns, and follows changes", async (t) => {
    const { namespace, pods, add, page, gives, screenshot } = await show(t, MIXED);
    async function equalsKubectl() {
      const lines = (await plane.kubectl(["get", "pods", "-n", namespace, "--no-headers"]))
        .trim()
        .split("\n");
      // The last cell is the age, which moves.
      const cells = lines.map((line) => line.split(/ {2,}/).slice(0, -1));
      const rows = `all("[role=row]").slice(1).map((row) => [...row.children].slice(0, -1).map((cell) => cell.textContent))`;
      await gives(rows, cells);
    }
    await equalsKubectl();
    await screenshot("live");
    await gives(`(${layoutFaults})()`, []);

    await pods.remove("queued");
    await add("db", { waiting: "ImagePullBackOff" });
    await pods.setStatus("worker", pod("worker", { restarts: 5 }).status);
    await equalsKubectl();
    await page.evaluate(`table.style.cssText = "color-scheme: dark; width: 420px"`);
    const statusEnd = `withText("[role=gridcell]", "ImagePullBackOff").getBoundingClientRect().right`;
    await gives(`${statusEnd} <= table.getBoundingClientRect().right`, true);
    // A flash keeps the colours of the scheme that it began in.
    await gives("table.shadowRoot.getAnimations().length", 0);
    await screenshot("dark-and-narrow");
  });

  it("sorts, filters and selects by the mouse and the keys", async (t) => {
    const { page, gives, hasNames } = await show(t, {
      a: { restarts: 10 },
      b: { restarts: 2 },
      c: { restarts: 3 },
    });
    await page.click(`withText("[role=columnheader]", "Restarts")`);
    await hasNames(["b", "c", "a"]);
    await page.click(`withText("[role=gridcell][part~=column-restarts]", "10")`);
    await gives("selections", ["a"]);
    await page.type(`k${KEYS.enter}`);
    await gives("selections", ["a", "c"]);
    await page.type("/!b");
    await hasNames(["c", "a"]);
    await page.type(KEYS.backspace.repeat(2));
    await hasNames(["b", "c", "a"]);
  });

  it("draws only the rows in view, and reaches the last by the keys", async (t) => {
    const names = Array.from({ length: 80 }, (_, index) => numbered("web", index));
    const { page, gives, screenshot } = await show(t, Object.fromEntries(names.map((name) => [name])));
    await gives(`all("[part=count]")[0].textContent`, "80 rows");
    assert.ok((await page.evaluate(`all("[role=row]").length`)) < 60);
    await page.click(`all("[part=filter]")[0]`);
    await page.type(KEYS.down + KEYS.end + KEYS.enter);
    await gives("selections", [names.at(-1)]);
    const isOnTop = (row) => {
      const { x, y, height } = boxes(row)[0];
      return row.contains(table.shadowRoot.elementFromPoint(x + 20, y + height / 2));
    };
    await gives(`[withText("[role=row]", "${names.at(-1)}"), all("[role=row]")[0]].map(${isOnTop})`, [
      true,
      true,
    ]);
    await screenshot("scrolled");
  });

  it("says when it is stale, keeps its rows, and recovers", async (t) => {
    const { add, gateway, gives, hasBadge, hasNames, screenshot } = await show(t, MIXED);
    gateway.intercept = () => ({ status: 503 });
    gateway.cut();
    await hasBadge("Stale");
    await gives(`/503/.test(all("[part=banner]")[0].textContent)`, true);
    await add("zebra");
    await hasNames(Object.keys(MIXED));
    await screenshot("stale");
    gateway.intercept = undefined;
    await hasBadge("Live");
    await hasNames([...Object.keys(MIXED), "zebra"]);
  });
}
