import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { namespace, numbered, pod, VAULT_CRD, vault } from "./objects.js";
import {
  addTable,
  column,
  expectColumn,
  expectLive,
  expectText,
  grid,
  nextFrames,
  setAttributes,
} from "./page.js";
import { showTable, startSite } from "./site.js";

const browser = await launchBrowser();
after(() => browser.close());

const show = (t, objects, attributes) => showTable(t, browser, objects, attributes);

const many = (count) => Array.from({ length: count }, (_, i) => pod(numbered("web", i)));

test("rows come, change and go, and only a changed row flashes", async (t) => {
  const { site, table } = await show(t, [pod("a"), pod("b")]);
  await expectColumn(table, "Name", ["a", "b"]);
  await table.evaluate(({ shadowRoot }) => {
    window.flashed = [];
    shadowRoot.addEventListener("animationstart", ({ target }) => flashed.push(target.dataset.key));
  });
  assert.equal(await table.locator("[part~=changed]").count(), 0);
  site.apply(pod("a", { labels: { unseen: "yes" } }));
  site.apply(pod("b", { waiting: "CrashLoopBackOff" }));
  await expectColumn(table, "Status", ["Running", "CrashLoopBackOff"]);
  await eventually(async () => assert.deepEqual(await table.evaluate(() => flashed), ["default/b"]));
  assert.equal(await table.locator("[part~=failing]").getByRole("img", { name: "Failing" }).count(), 1);
  site.remove(pod("a"));
  site.apply(pod("c"));
  await expectColumn(table, "Name", ["b", "c"]);
});

test("it asks for tables, with its selectors", async (t) => {
  const { site } = await show(t, [pod("a")], {
    selector: "app!=db",
    "field-selector": "spec.nodeName=node-1",
  });
  const reads = site.requests.filter(({ url }) => url.includes("/pods"));
  assert.ok(reads.length > 0);
  for (const { url, accept } of reads) {
    assert.match(decodeURIComponent(url), /^\/api\/v1\/namespaces\/default\/pods\?.*app!=db/);
    assert.match(decodeURIComponent(url), /spec.nodeName=node-1/);
    assert.match(accept, /as=(Table|PartialObjectMetadata)/);
  }
});

test("ages and restart times tick with no word from the server", async (t) => {
  const { table } = await show(t, [pod("a", { age: 10, restarts: 3, lastRestart: 10 })]);
  const seconds = async () => {
    const [, [, , , restarts, age]] = await grid(table);
    return [/^3 \((\d+)s ago\)$/.exec(restarts)[1], /^(\d+)s$/.exec(age)[1]].map(Number);
  };
  const first = await eventually(seconds);
  await eventually(async () => (await seconds()).every((now, i) => now > first[i]));
});

test("a server with no Table gives name and age", async (t) => {
  const site = await startSite(t, browser);
  site.rewrite = ({ url }) => ({ url, accept: "application/json" });
  site.apply(pod("a", { age: 3 * 86400 }));
  const table = await addTable(await site.open("/widget.html"), { resource: "pods", namespace: "default" });
  await eventually(async () =>
    assert.deepEqual(await grid(table), [
      ["Name", "Age"],
      ["a", "3d"],
    ]),
  );
});

test("a header sorts up, down and back, and the order holds as rows change", async (t) => {
  const sizes = { a: "10Gi", b: "900Mi", c: "2Gi" };
  const vaults = Object.entries(sizes).map(([name, size]) => vault(name, { size }));
  const { site, table } = await show(t, [VAULT_CRD, ...vaults], { resource: "vlt" });
  const size = table.getByRole("button", { name: "Size" });
  await size.click();
  await expectColumn(table, "Name", ["b", "c", "a"]);
  site.apply(vault("b", { size: "1Ti" }));
  await expectColumn(table, "Name", ["c", "a", "b"]);
  await size.click();
  await expectColumn(table, "Name", ["b", "a", "c"]);
  assert.equal(await table.locator("[aria-sort=descending]").textContent(), "Size");
  await size.click();
  await expectColumn(table, "Name", ["a", "b", "c"]);
});

test("the filter matches any cell, takes several words and exclusions, and can be cleared", async (t) => {
  const { table } = await show(t, [pod("web-1"), pod("web-2", { waiting: "ErrImagePull" }), pod("db")]);
  const filter = table.locator("[part=filter]");
  for (const [text, names] of [
    ["WEB", ["web-1", "web-2"]],
    ["web errimage", ["web-2"]],
    ["!web", ["db"]],
  ]) {
    await filter.fill(text);
    await expectColumn(table, "Name", names);
  }
  await expectText(table.locator("[part=count]"), /^1 of 3 rows$/);
  await filter.fill("zzz");
  await table.getByRole("button", { name: "Clear the filter" }).click();
  await expectColumn(table, "Name", ["db", "web-1", "web-2"]);
  await setAttributes(table, { problems: "" });
  await expectColumn(table, "Name", ["web-2"]);
});

test("only visible rows are in the DOM, and updates move neither them, the focus nor the selection", async (t) => {
  const { site, page, table } = await show(t, many(2000));
  const scroller = table.locator("[part=scroller]");
  await scroller.evaluate((element) => element.scrollTo(0, 32_000));
  const row = table.getByRole("row", { name: "web-1005" });
  await row.click();
  await row.evaluate((element) => getSelection().selectAllChildren(element.firstElementChild));
  const look = async () => ({
    y: (await row.boundingBox()).y,
    selected: await table.locator("[aria-selected=true] [part~=column-name]").textContent(),
    ...(await scroller.evaluate((element) => ({
      top: element.scrollTop,
      focused: element.matches(":focus"),
      text: getSelection().toString().trim(),
    }))),
  });
  const before = await look();
  assert.deepEqual([before.selected, before.focused, before.text], ["web-1005", true, "web-1005"]);

  for (let i = 0; i < 60; i++) site.apply(pod(numbered("api", i)));
  for (let i = 0; i < 20; i++) site.remove(pod(numbered("web", i)));
  site.apply(pod("web-1005", { restarts: 1 }));
  await expectText(table.locator("[part=count]"), /^2,040 rows$/);
  await expectText(row, /Running1/);
  await nextFrames(page);
  assert.deepEqual(await look(), before);
  assert.ok((await grid(table)).length < 40);

  await scroller.evaluate((element) => element.scrollTo(0, 0));
  await eventually(async () => assert.equal((await column(table, "Name"))[0], "api-0000"));
});

test("the keyboard reaches the filter, every row and the headers", async (t) => {
  const { site, page, table } = await show(t, many(300));
  await page.evaluate(() => {
    window.chosen = [];
    document.addEventListener("kubetide-select", ({ detail }) => chosen.push(detail));
  });
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press(
    "Tab",
    "Tab",
    "ArrowDown",
    "ArrowDown",
    "j",
    "k",
    "Enter",
    "End",
    "Space",
    "Home",
    "PageDown",
    "Enter",
  );
  const chosen = await page.evaluate(() => chosen);
  assert.deepEqual(
    chosen.slice(0, 2).map(({ name }) => name),
    ["web-0001", "web-0299"],
  );
  assert.match(chosen[2].name, /^web-001\d$/);
  const { uid } = site.apply(pod("web-0001")).metadata;
  assert.deepEqual(chosen[0], { apiVersion: "v1", kind: "Pod", namespace: "default", name: "web-0001", uid });

  await press("/", "2", "9", "9", "ArrowDown");
  await expectColumn(table, "Name", ["web-0299"]);
  const active = await table.getByRole("grid").getAttribute("aria-activedescendant");
  await expectText(table.locator(`#${active}`), /web-0299/);
  await press("/", "Escape", "Tab", "Tab", "Enter", "Enter");
  await eventually(async () =>
    assert.deepEqual((await column(table, "Name")).slice(0, 2), ["web-0299", "web-0298"]),
  );
});

test("attributes change at any time, and an empty namespace never widens to all", async (t) => {
  const objects = [namespace("shop"), pod("a"), pod("b", { namespace: "shop", labels: { app: "b" } })];
  const { table } = await show(t, objects);
  await setAttributes(table, { namespace: "shop" });
  await expectColumn(table, "Name", ["b"]);
  await setAttributes(table, { namespace: "shop, default", wide: "" });
  await expectColumn(table, "Namespace", ["default", "shop"]);
  await expectColumn(table, "Node", ["node-1", "node-1"]);
  await setAttributes(table, { namespace: null, selector: "app=b", wide: "false" });
  await expectColumn(table, "Name", ["b"]);
  assert.ok(!(await grid(table))[0].includes("Node"));
  await setAttributes(table, { namespace: "" });
  await expectText(table.locator("[part=notice]"), /No namespace is chosen/);
  await setAttributes(table, { resource: "ns", namespace: "default", selector: null, filter: "shop" });
  await expectColumn(table, "Status", ["Active"]);
});

test("equal tables share a watch, which ends with the last of them and returns with it", async (t) => {
  const { site, page, table } = await show(t, [pod("a")]);
  await expectColumn(await addTable(page, { resource: "pods", namespace: "default" }), "Name", ["a"]);
  assert.equal(site.watches(), 1);
  await page.evaluate(() => {
    window.tables = [...document.querySelectorAll("kubetide-table")];
    for (const table of tables) table.remove();
  });
  await eventually(() => site.watches() === 0);
  site.apply(pod("b"));
  await page.evaluate(() => document.body.append(tables[0]));
  await expectColumn(table, "Name", ["a", "b"]);
});

test("the cluster property, variables and parts all reach the table", async (t) => {
  const { page, table } = await show(t, many(100));
  await table.evaluate(async (element) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(
      "kubetide-table { --kubetide-row-height: 50px; } ::part(cell) { color: rgb(1, 2, 3); }",
    );
    document.adoptedStyleSheets = [sheet];
    const { connect } = await import("/dist/index.js");
    element.cluster = connect({ headers: () => void Object.assign(window, { asked: true }) });
  });
  await page.waitForFunction(() => window.asked);
  await expectLive(table);
  await eventually(() =>
    table.locator("[part=scroller]").evaluate((element) => element.scrollHeight === 5050),
  );
  const colour = await table
    .locator("[part~=cell]")
    .first()
    .evaluate((cell) => getComputedStyle(cell).color);
  assert.equal(colour, "rgb(1, 2, 3)");
});

test("markup in a cell stays text", async (t) => {
  const note = '<img src=x onerror="document.title=1"><b>bold</b>';
  const { table } = await show(t, [VAULT_CRD, vault("a", { note })], { resource: "vaults" });
  await expectColumn(table, "Note", [note]);
  assert.equal(await table.locator("img, b").count(), 0);
});
