// The widget under the styles and the controls that other people's pages give it.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { numbered, pod } from "./objects.js";
import { assertAccessible, expectColumn, expectText, nextFrames, setAttributes, setStyles } from "./page.js";
import { showTable } from "./site.js";

const browser = await launchBrowser();
after(() => browser.close());

const show = (t, ...rest) => showTable(t, browser, ...rest);
const many = (count) => Array.from({ length: count }, (_, i) => pod(numbered("web", i)));
const crashing = (name) => pod(name, { waiting: "CrashLoopBackOff" });

/** Whether a user's pointer would find the element at its own centre. */
const isReachable = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(element.getRootNode().elementFromPoint(x + width / 2, y + height / 2));
  });

/** Gives each row a button that records its clicks in `clicks`. `setColumns()` does so again. */
const addActions = (table) =>
  table.evaluate((table) => {
    window.clicks = [];
    const render = ({ name }) =>
      Object.assign(document.createElement("button"), {
        textContent: "Delete",
        onclick: () => clicks.push(name),
      });
    window.setColumns = () => {
      table.columns = ["Name", "Ready", "Status", "Restarts", "Age", "IP", "Node", { name: "", render }];
    };
    setColumns();
  });

test("the last row and the banner can be reached under any display", async (t) => {
  const { site, page, table } = await show(t, many(60), {}, { viewport: { width: 1280, height: 1200 } });
  site.faults.refuse(503);
  site.faults.drop();
  await expectText(table.locator("[part=banner]"), /Stale since/);
  const displays = [
    "flex",
    "block",
    "inline-block",
    "flow-root",
    "grid",
    "inline-flex",
    "table",
    "inline",
    "contents",
  ];
  const rules = [
    ...displays.map((display) => `display: ${display}`),
    "display: block; height: auto; max-height: 20rem",
  ];
  for (const rule of rules) {
    await setStyles(page, `kubetide-table { ${rule} }`);
    await eventually(async () => {
      await table.locator("[part=scroller]").evaluate((scroller) => scroller.scrollTo(0, 1e6));
      await page.evaluate(() => scrollTo(0, 1e6));
      await nextFrames(page);
      const last = table.locator("[part~=row]").last();
      assert.equal(await last.getAttribute("aria-rowindex"), "61", rule);
      assert.deepEqual(
        [rule, await isReachable(last), await isReachable(table.locator("[part=banner]"))],
        [rule, true, true],
      );
    });
  }
});

test("a click on a row's button survives whatever happens to the rows during the press", async (t) => {
  const { site, page, table } = await show(t, [pod("web")]);
  await addActions(table);
  const button = table.locator('[data-key="default/web"] button');
  const disturbances = [
    (count) => site.apply(pod("web", { restarts: count })),
    () => page.evaluate(() => setColumns()),
    (count) => site.apply(pod(`above-${count}`)),
  ];
  const presses = [
    [() => button.hover().then(() => page.mouse.down()), () => page.mouse.up()],
    [() => button.focus().then(() => page.keyboard.down("Space")), () => page.keyboard.up("Space")],
  ];
  let count = 0;
  for (const [down, up] of presses) {
    for (const disturb of disturbances) {
      await down();
      await disturb(++count);
      await page.waitForTimeout(300);
      await up();
      assert.deepEqual(await page.evaluate(() => clicks), Array(count).fill("web"));
    }
  }
  await expectColumn(table, "Name", ["above-3", "above-6", "web"]);
});

test("a row's action stays in sight when room is short, and a sign says that there is more", async (t) => {
  const { table } = await show(t, many(3), {}, { viewport: { width: 520, height: 700 } });
  await addActions(table);
  const sign = () =>
    table.locator("[part=header]").evaluate((head) => getComputedStyle(head, "::after").content);
  await eventually(async () => assert.match(await sign(), /›/));
  assert.equal(await isReachable(table.getByRole("button", { name: "Delete" }).first()), true);
  await table.locator("[part=scroller]").evaluate((scroller) => scroller.scrollTo(1e6, 0));
  await eventually(async () => assert.equal(await sign(), "none"));
});

test("a bold row has a bold name, and a cut name shows only whole letters", async (t) => {
  const names = [
    "illi-illi-illi-illi-illi-illi-illi-illi-illi-illi-illi",
    "checkout-worker-7d9f8b6c5d-mwmwmwmwmwmwmwmwm",
  ];
  const { page, table } = await show(t, names.map(crashing), {}, { viewport: { width: 420, height: 700 } });
  await setStyles(page, "kubetide-table::part(row failing) { font-weight: bold }");
  const cells = table.locator("[part~=cell][part~=column-name]");
  await eventually(async () => {
    const looks = await cells.evaluateAll((cells) =>
      cells.map((cell) => {
        const tail = cell.querySelector(".split").lastElementChild;
        const range = new Range();
        range.selectNodeContents(tail);
        const [text, box, room] = [range, tail, cell].map((part) => part.getBoundingClientRect());
        const right = room.right - Number.parseFloat(getComputedStyle(cell).paddingRight);
        return [getComputedStyle(tail).fontWeight, text.left >= box.left - 0.5, text.right <= right + 0.5];
      }),
    );
    assert.deepEqual(looks, Array(2).fill(["700", true, true]));
  });
});

test("a background or a text colour alone stays legible under either system scheme", async (t) => {
  const { page, table } = await show(t, [pod("web"), crashing("api")]);
  for (const [rule, scheme] of [
    ["--kubetide-background: #fff", "light"],
    ["--kubetide-background: oklch(0.2 0 0)", "dark"],
    ["--kubetide-text: black", "light"],
  ]) {
    await setStyles(page, `html { background: white; color: black } kubetide-table { ${rule} }`);
    const used = () => table.locator("[part=toolbar]").evaluate((part) => getComputedStyle(part).colorScheme);
    await eventually(async () => assert.equal(await used(), scheme));
    await assertAccessible(page, rule);
  }
});

test("the tally counts only the rows in view, and a filter finds namespace/name", async (t) => {
  const { site, table } = await show(t, [pod("pay-1"), crashing("pay-2"), crashing("web-1")]);
  const tally = table.locator(".tally");
  await expectText(tally, /3 rows 2 failing/);
  await setAttributes(table, { filter: "pay" });
  await expectText(tally, /2 of 3 rows 1 failing/);
  site.apply(pod("pay-2"));
  await expectText(tally, /2 of 3 rows $/);
  for (const [filter, expected] of [
    ["default", []],
    ["default/pay", ["pay-1", "pay-2"]],
    ["!Default/pay", ["web-1"]],
  ]) {
    await setAttributes(table, { filter });
    await expectColumn(table, "Name", expected);
  }
});
