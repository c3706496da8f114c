import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { numbered, pod, vault, vaultCrdWith } from "./objects.js";
import {
  assertAccessible,
  collect,
  column,
  expectColumn,
  expectLive,
  expectText,
  grid,
  setAttributes,
  setStyles,
} from "./page.js";
import { showTable } from "./site.js";

const browser = await launchBrowser();
after(() => browser.close());

const show = (t, objects, attributes) => showTable(t, browser, objects, attributes);
const many = (count) => Array.from({ length: count }, (_, i) => pod(numbered("web", i)));
const expectHeader = (table, names) =>
  eventually(async () => assert.deepEqual((await grid(table))[0], names));

test("columns are chosen by name or path, and a path sorts, filters and keeps nothing else", async (t) => {
  const images = { a: "web:10", b: "web:9", c: "db:1" };
  const pods = Object.entries(images).map(([name, image]) => pod(name, { image, labels: { "a.b/c": name } }));
  const { site, page, table } = await show(t, pods, {
    columns: "status, Name, Node, L:metadata.labels.a.b/c",
  });
  await expectHeader(table, ["Status", "Name", "Node", "L"]);
  await expectColumn(table, "L", ["a", "b", "c"]);

  await setAttributes(table, { columns: "Name,Main Image:.spec.containers[*].image,Gone:spec.nothing" });
  await expectColumn(table, "Main Image", ["web:10", "web:9", "db:1"]);
  await expectColumn(table, "Gone", ["<none>", "<none>", "<none>"]);
  await table.getByRole("button", { name: "Main Image" }).click();
  await expectColumn(table, "Name", ["c", "b", "a"]);
  await table.locator("[part=filter]").fill("web:");
  site.apply(pod("b", { image: "web:11" }));
  await expectColumn(table, "Name", ["a", "b"]);

  await setStyles(page, "::part(column-main-image) { color: rgb(1, 2, 3) }");
  const coloured = await table
    .locator("[role=gridcell], [role=columnheader]")
    .evaluateAll((cells) =>
      cells.filter((c) => getComputedStyle(c).color === "rgb(1, 2, 3)").map((c) => c.textContent),
    );
  assert.deepEqual(coloured, ["Main Image", "web:10", "web:11"]);

  await table.evaluate((element) => {
    const render = ({ object }) => JSON.stringify([object.spec.nodeName, object.spec.containers]);
    element.columns = [{ name: "Kept", path: "spec.nodeName", render }];
    element.filter = "";
  });
  await expectColumn(table, "Kept", Array(3).fill('["node-1",null]'));
});

test("a wrong column is named, and the others stay", async (t) => {
  const { table } = await show(t, [pod("a")], { columns: "Name,Stauts,I:spec.containers[0].image" });
  await expectHeader(table, ["Name"]);
  await expectText(
    table.locator("[part=banner]"),
    /Column 3 .* index.* no column “Stauts”.*Name, Ready, Status/,
  );
  await setAttributes(table, { columns: "Age,*,Namespace" });
  await expectHeader(table, ["Age", "Name", "Ready", "Status", "Restarts", "Namespace"]);
  assert.equal(await table.locator("[part=banner]").count(), 0);
});

test("a new path keeps the user's place, and drops what went meanwhile", async (t) => {
  const { site, page, table } = await show(t, many(300), { selected: "default/web-0200" });
  const row = table.getByRole("row", { name: "web-0200" });
  const { y } = await row.boundingBox();
  const deleted = await collect(page, "kubetide-deleted");
  site.faults.stall();
  await setAttributes(table, { columns: "Name,Image:spec.containers.image" });
  await expectText(table.locator("[part=status]"), /^Loading/);
  assert.equal((await row.boundingBox()).y, y);
  site.remove(pod("web-0200"));
  site.faults.clear();
  await expectText(table.locator("[part=count]"), /^299 rows$/);
  await expectText(table.getByRole("row", { name: "web-0199" }), /web:1/);
  await eventually(async () => assert.equal((await deleted())[0].name, "web-0200"));
});

test("setting columns again redraws, sorts and filters by the new values, on the same watch", async (t) => {
  const { site, table } = await show(t, [pod("a"), pod("b"), pod("c")], { sort: "cpu" });
  const use = (usage) =>
    table.evaluate((element, usage) => {
      window.usage = usage;
      window.columns ??= [
        "Name",
        {
          name: "CPU",
          value: (row) => window.usage[row.name],
          render: (row) => `[${window.usage[row.name]}]`,
        },
      ];
      element.columns = window.columns;
    }, usage);
  await expectLive(table);
  const lists = () => site.requests.filter(({ url }) => !/[?&](watch=1|limit=1)\b/.test(url)).length;
  const listed = lists();
  await use({ a: "2", b: "500m" });
  await expectColumn(table, "CPU", ["[500m]", "[2]", "[undefined]"]);
  await use({ a: "5m", b: "500m", c: "50m" });
  await expectColumn(table, "CPU", ["[5m]", "[50m]", "[500m]"]);
  await setAttributes(table, { filter: "50" });
  await expectColumn(table, "Name", ["c", "b"]);
  assert.deepEqual([lists(), listed], [1, 1]);
});

test("text stays text, only safe links are made, and a function that throws empties its cell", async (t) => {
  const links = {
    a: "/pods/a?x=1:2",
    b: "HTTPS://example.com/",
    c: "#c",
    d: "javascript:document.title=1",
    e: " \u0001JaVa\tScript:document.title=1",
    f: "data:text/html,x",
    g: "mailto:a@example.com",
    h: "blob:http://example.com/1",
    i: null,
  };
  const { page, table } = await show(
    t,
    Object.keys(links).map((name) => pod(name)),
  );
  await table.evaluate((element, links) => {
    element.columns = [
      { name: "Name", href: (row) => links[row.name] },
      { name: "Markup", render: () => "<img src=x><b>bold</b>" },
      { name: "Broken", render: (row) => row.object.spec.absent.nodeName },
    ];
  }, links);
  await expectColumn(table, "Markup", Array(9).fill("<img src=x><b>bold</b>"));
  assert.equal(await table.locator("img, b").count(), 0);
  const hrefs = await table.locator("a").evaluateAll((all) => all.map((a) => a.getAttribute("href")));
  assert.deepEqual(hrefs, [links.a, links.b, links.c]);
  assert.deepEqual(await column(table, "Name"), Object.keys(links));
  assert.deepEqual(await column(table, "Broken"), Array(9).fill(""));
  await eventually(() => assert.match(page.errors.join("\n"), /^[^\n]*nodeName[^\n]*$/));
  page.errors.length = 0;
});

test("links and buttons work by keyboard, keep the focus through changes, and do not select", async (t) => {
  const { site, page, table } = await show(t, many(100));
  const selections = await collect(page, "kubetide-select");
  await table.evaluate((element) => {
    element.after(Object.assign(document.createElement("button"), { textContent: "After" }));
    window.restarted = [];
    const render = ({ name }) =>
      Object.assign(document.createElement("button"), {
        textContent: "Restart",
        onclick: () => restarted.push(name),
      });
    element.columns = [{ name: "Name", href: (row) => `#${row.name}` }, "Restarts", { name: "", render }];
    element.focusRows();
  });
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await table.getByRole("link", { name: "web-0000" }).waitFor();
  await press("Tab", "Tab", "Tab", "Enter", "Tab", "Enter", "Tab");
  assert.equal(new URL(page.url()).hash, "#web-0000");
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "After");

  await press("Shift+Tab", "ArrowDown", "Space", "End");
  site.apply(pod("web-0099", { restarts: 7 }));
  await expectText(table.getByRole("row", { name: "web-0099" }), /7/);
  await press("Enter", "ArrowUp", "ArrowLeft", "Enter", "Escape", "k", "ArrowRight", "ArrowRight", "Enter");
  assert.equal(new URL(page.url()).hash, "#web-0098");
  await table.getByRole("row", { name: "web-0096" }).getByRole("button").click();
  assert.deepEqual(await page.evaluate(() => restarted), [
    "web-0000",
    "web-0001",
    "web-0099",
    "web-0097",
    "web-0096",
  ]);
  assert.deepEqual(await selections(), []);

  site.remove(pod("web-0096"));
  await table.locator("[part=scroller]:focus").waitFor();
  await setAttributes(table, { filter: "web-001" });
  await assertAccessible(page, "with links and buttons");
});

test("one of the page's own elements keeps the focus, and a click on it does not select", async (t) => {
  const { site, page, table } = await show(t, [pod("a")]);
  const selections = await collect(page, "kubetide-select");
  await table.evaluate((element) => {
    const render = () => {
      const menu = document.createElement("row-menu");
      menu.attachShadow({ mode: "open" }).innerHTML = "<button>Menu</button>";
      return menu;
    };
    element.columns = ["Name", { name: "", render }];
  });
  await table.getByRole("button", { name: "Menu" }).click();
  site.apply(pod("b"));
  await expectColumn(table, "Name", ["a", "b"]);
  assert.equal(await table.evaluate(({ shadowRoot }) => shadowRoot.activeElement.localName), "row-menu");
  assert.deepEqual(await selections(), []);
});

test("each of two columns of one name sorts by itself, on a scale from all its values", async (t) => {
  const crd = vaultCrdWith(
    ["refresh", "version"].map((key) => ({ name: "Value", type: "string", jsonPath: `.spec.${key}` })),
  );
  const specs = { a: ["5m", "2.0"], b: ["10m", "1.9"], c: ["30s", "1.10"], d: ["1h", "1.9.3"] };
  const vaults = Object.entries(specs).map(([name, [refresh, version]]) => vault(name, { refresh, version }));
  const { table } = await show(t, [crd, ...vaults], { resource: "vaults" });
  await table.getByRole("button", { name: "Value" }).first().click();
  await expectColumn(table, "Name", ["c", "a", "b", "d"]);
  await table.getByRole("button", { name: "Value" }).last().click();
  await expectColumn(table, "Name", ["b", "d", "c", "a"]);
  assert.equal(await table.evaluate((element) => element.sort), "value#2");
});

test("setting selected scrolls to the row, and only its deletion fires an event", async (t) => {
  const labelled = (name) => pod(name, { labels: { app: "web" } });
  const pods = Array.from({ length: 300 }, (_, i) => labelled(numbered("web", i)));
  const { site, page, table } = await show(t, pods, { selected: "default/web-0250" });
  const deleted = await collect(page, "kubetide-deleted");
  const expectInSight = (name) =>
    eventually(async () => {
      const [row, box] = await Promise.all(
        [table.locator("[aria-selected=true]", { hasText: name }), table.getByRole("grid")].map((one) =>
          one.boundingBox(),
        ),
      );
      return row.y >= box.y + 31 && row.y + row.height <= box.y + box.height + 1;
    });
  await expectInSight("web-0250");
  const { uid } = site.apply(labelled("web-0250")).metadata;
  site.remove(pod("web-0251"));
  site.remove(pod("web-0250"));
  const detail = { apiVersion: "v1", kind: "Pod", namespace: "default", name: "web-0250", uid };
  await eventually(async () => assert.deepEqual(await deleted(), [detail]));

  await setAttributes(table, { selected: "default/web-0100", selector: "app=web" });
  await expectLive(table);
  await expectInSight("web-0100");
  const answered = page.waitForResponse(/metadata.name%3Dweb-0100/);
  site.apply(pod("web-0100"));
  await (await answered).finished();
  await setAttributes(table, { selected: "default/web-0020" });
  await expectInSight("web-0020");
  site.remove(pod("web-0020"));
  await eventually(async () =>
    assert.deepEqual(
      (await deleted()).map(({ name }) => name),
      ["web-0250", "web-0020"],
    ),
  );
});
