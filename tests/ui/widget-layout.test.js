import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { event, namespace, numbered, pod } from "./objects.js";
import { expectLive, expectText, nextFrames, setAttributes, setStyles } from "./page.js";
import { showTable } from "./site.js";

const browser = await launchBrowser();
after(() => browser.close());

const PHONE = { viewport: { width: 360, height: 700 } };
const show = (t, ...rest) => showTable(t, browser, ...rest);
const many = (count, namespace) =>
  Array.from({ length: count }, (_, i) => pod(numbered("web", i), { namespace }));

/** For each cell of a column, the characters that can be seen without scrolling sideways. */
const legible = (table, name) =>
  table.evaluate(({ shadowRoot }, name) => {
    const position = [...shadowRoot.querySelectorAll("[role=columnheader]")].findIndex(
      (c) => c.textContent === name,
    );
    return [...shadowRoot.querySelectorAll("[part~=row]")].map((row) => {
      const texts = document.createTreeWalker(row.children[position], NodeFilter.SHOW_TEXT);
      let seen = "";
      while (texts.nextNode()) {
        const node = texts.currentNode;
        const clips = [
          shadowRoot.querySelector("[part=scroller]"),
          row.children[position],
          node.parentElement,
        ];
        const boxes = clips.map((clip) => clip.getBoundingClientRect());
        const padding = Number.parseFloat(getComputedStyle(row.children[position]).paddingRight);
        const right = Math.min(boxes[0].right, boxes[1].right - padding, boxes[2].right) + 1;
        const left = Math.max(...boxes.map((box) => box.left)) - 1;
        for (let i = 0; i < node.length; i++) {
          const range = new Range();
          range.setStart(node, i);
          range.setEnd(node, i + 1);
          const rects = [...range.getClientRects()];
          if (rects.every((rect) => rect.left >= left && rect.right <= right)) seen += node.data[i];
        }
      }
      return seen;
    });
  }, name);

const expectLegible = (table, name, pattern) =>
  eventually(async () => assert.match((await legible(table, name)).join("\n"), pattern));

/** How many rows lie wholly between the header and the foot of the grid. */
const rowsInSight = (table) =>
  table.getByRole("grid").evaluate((grid) => {
    const [head, ...rows] = [...grid.querySelectorAll("[role=row]")].map((row) =>
      row.getBoundingClientRect(),
    );
    return rows.filter(
      ({ top, bottom }) => top >= head.bottom - 1 && bottom <= grid.getBoundingClientRect().bottom,
    ).length;
  });

test("cells stay under their headings, uncut, whatever the page does to the parts", async (t) => {
  const { page, table } = await show(
    t,
    [pod("a"), pod("checkout-payments-gateway-7d9f8b6c54-x2k4p", { waiting: "CrashLoopBackOff" })],
    {},
    { viewport: { width: 900, height: 700 } },
  );
  const [, documented] = /```css\n(.*?)```/s.exec(
    readFileSync(new URL("../../docs/widget.md", import.meta.url), "utf8"),
  );
  for (const css of [
    documented,
    "::part(header) { font-size: 20px } ::part(row failing) { font-size: 17px }",
    "::part(column-ready) { display: none } ::part(column-name) { width: 300px }",
  ]) {
    await setStyles(page, `kubetide-table { --kubetide-font: 13px "DejaVu Sans" } ${css}`);
    await expectLegible(table, "Status", /^Running\nCrashLoopBackOff$/);
    await expectLegible(table, "Age", /^\d+s\n\d+s$/);
    const [head, ...rows] = await table
      .locator("[role=row]")
      .evaluateAll((rows) =>
        rows.map((row) => [...row.children].map((cell) => cell.getBoundingClientRect().x)),
      );
    assert.deepEqual(rows, [head, head], css);
  }
});

test("rows are in sight after the table was hidden, moved or given other rows", async (t) => {
  const { page, table } = await show(t, [namespace("shop"), ...many(400), ...many(400, "shop")]);
  const scroll = async () => {
    await table.getByRole("grid").evaluate((grid) => grid.scrollTo(0, 300 * 32));
    await table.getByRole("row", { name: "web-0305" }).waitFor();
  };
  const expectRows = async () => {
    await expectText(table.locator("[part=count]"), /^400 rows$/);
    await nextFrames(page);
    await eventually(async () => assert.ok((await rowsInSight(table)) >= 11));
  };
  await scroll();
  await setAttributes(table, { hidden: "" });
  await nextFrames(page);
  await setAttributes(table, { namespace: "shop" });
  await expectLive(table);
  await setAttributes(table, { hidden: null });
  await expectRows();

  await scroll();
  await table.evaluate((element) => document.body.append(element));
  await expectRows();
});

test("it has a width where the page gives it none, and still fits a phone", async (t) => {
  const { page, table } = await show(t, [pod("a")]);
  await table.evaluate((element) => {
    const dialog = document.body.appendChild(document.createElement("dialog"));
    dialog.append(element);
    dialog.showModal();
  });
  assert.ok((await table.boundingBox()).width >= 600);
  await setStyles(page, "main { display: flex } h1 { display: none }");
  await table.evaluate((element) =>
    document.querySelector("main").appendChild(document.createElement("div")).append(element),
  );
  assert.ok((await table.boundingBox()).width >= 600);
  await page.setViewportSize(PHONE.viewport);
  const { x, width } = await table.boundingBox();
  assert.ok(width >= 200 && x + width <= 360);
});

test("the room goes to names, verdicts and messages, and a cut name keeps both its ends", async (t) => {
  const long = (end) => `checkout-payments-gateway-europe-west-canary-7d9f8b6c54-${end}`;
  const space = "team-payments-production";
  const pods = [
    pod(long("x2k4p"), { namespace: space }),
    pod(long("zq7mw"), { namespace: space, waiting: "CrashLoopBackOff" }),
  ];
  const message = `Back-off restarting failed container main in pod ${long("zq7mw")}`;
  const objects = [namespace(space), ...pods, event("a", pods[1], { reason: "FailedScheduling", message })];
  const { page, table } = await show(t, objects, { resource: "events", namespace: null });
  await expectLegible(table, "Type", /^Warning$/);
  await expectLegible(table, "Reason", /^FailedScheduling$/);
  await expectLegible(table, "Object", /^pod\/check.*zq7mw$/);
  await expectLegible(table, "Message", /^Back-off restarting failed container main/);

  await page.setViewportSize(PHONE.viewport);
  await expectLegible(table, "Message", /^Back-off restarting/);
  await setAttributes(table, { resource: "pods" });
  await expectLegible(table, "Status", /^Running\nCrashLoopBackOff$/);
  await expectLegible(table, "Name", /^check.{0,25}x2k4p\ncheck.{0,25}zq7mw$/);
  const copied = await table
    .locator("[part~=cell][part~=column-name]")
    .first()
    .evaluate((cell) => {
      getSelection().selectAllChildren(cell);
      return getSelection().toString().trim();
    });
  assert.equal(copied, long("x2k4p"));
});

test("in a small tile the banner leaves the rows, and gives its whole text on request", async (t) => {
  const { site, page, table } = await show(t, many(20));
  site.faults.refuse(503);
  const banner = table.locator("[part=banner]");
  await expectText(banner, /Stale since.*503/);
  for (const width of ["16rem", "30rem"]) {
    await setStyles(page, `kubetide-table { height: 16rem; width: ${width} }`);
    await eventually(async () => assert.ok((await rowsInSight(table)) >= 4));
    const [button, box] = [await banner.getByRole("button").boundingBox(), await table.boundingBox()];
    assert.ok(button.x + button.width <= box.x + box.width);
  }
  await banner.locator("p").click();
  assert.ok(await banner.locator("p").evaluate((text) => text.scrollHeight <= text.clientHeight));
});
