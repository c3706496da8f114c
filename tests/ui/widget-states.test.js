import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { namespace, pod } from "./objects.js";
import {
  addTable,
  assertAccessible,
  expectColumn,
  expectLive,
  expectText,
  setAttributes,
  withholdBookmarks,
} from "./page.js";
import { startSite } from "./site.js";

const browser = await launchBrowser();
after(() => browser.close());

test("importing it on a server neither throws nor leaves globals behind", async () => {
  await import("kubetide/element");
  assert.deepEqual(
    ["HTMLElement", "document", "customElements"].filter((name) => name in globalThis),
    [],
  );
});

test("it says loading, then live, then stale since when and why, and retries on request", async (t) => {
  const site = await startSite(t, browser);
  for (const object of [
    pod("a"),
    pod("b", { waiting: "CrashLoopBackOff" }),
    pod("c", { phase: "Pending" }),
  ]) {
    site.apply(object);
  }
  site.faults.stall();
  const page = await site.open("/widget.html");
  const table = page.locator("kubetide-table");
  await page.evaluate(async () => {
    const { connect } = await import("/dist/index.js");
    // So long a wait that only the button can end it.
    const cluster = connect({ backoff: { initialMs: 600_000, maxMs: 600_000 } });
    const table = Object.assign(document.createElement("kubetide-table"), { cluster, resource: "pods" });
    document.querySelector("main").append(table);
  });
  await expectText(table.locator("[part=status]"), /^Loading$/);
  await assertAccessible(page, "loading");

  site.faults.clear();
  await expectLive(table);
  await table.getByRole("row", { name: "Pending" }).click();
  await assertAccessible(page, "live");

  site.faults.refuse(503);
  const banner = table.locator("[part=banner]");
  await expectText(banner, /Stale since \d\d:\d\d:\d\d \(\d+s ago\)\. \w.* Next try in \d/);
  await expectColumn(table, "Name", ["a", "b", "c"]);
  await assertAccessible(page, "stale");

  site.faults.clear();
  site.remove(pod("b"));
  await banner.getByRole("button", { name: "Retry now" }).click();
  await expectLive(table);
  await expectColumn(table, "Name", ["a", "c"]);
  assert.equal(await banner.count(), 0);
});

test("while a first list is arriving, it shows the rows so far and their count", async (t) => {
  const site = await startSite(t, browser);
  for (const name of ["a", "b", "c"]) site.apply(pod(name));
  const page = await site.open("/widget.html");
  await page.evaluate(withholdBookmarks);
  await addTable(page, { resource: "pods" });
  await expectText(page.locator("[part=status]"), /^Loading 3$/);
  await expectColumn(page, "Name", ["a", "b", "c"]);
});

test("empty, forbidden, an unknown kind and bad input each explain themselves", async (t) => {
  const site = await startSite(t, browser);
  site.apply(namespace("locked"));
  site.faults.refuse(403, { namespace: "locked" });
  const page = await site.open("/widget.html");
  const table = await addTable(page, {});
  const views = [
    [{}, /No kind is chosen/],
    [
      { resource: "pods", namespace: "default", selector: "a=b" },
      /No pods in namespace default ?Nothing matches a=b/,
    ],
    [{ selector: "a b c(" }, /refused this query|cannot be watched/],
    [{ selector: null, url: "http://[" }, /cannot be watched.*URL/],
    [{ url: null, resource: "deploymnets" }, /Nothing called “deploymnets”.*deployments/],
    [{ resource: "pods", namespace: "locked" }, /You may not watch pods here.*locked.*Retry now/],
  ];
  for (const [attributes, text] of views) {
    await setAttributes(table, attributes);
    await expectText(table.locator("[part=notice]"), text);
  }
  await assertAccessible(page, "forbidden");
});

test("one forbidden namespace is named, and the others go on", async (t) => {
  const site = await startSite(t, browser);
  site.apply(namespace("locked"));
  site.faults.refuse(403, { namespace: "locked" });
  const table = await addTable(await site.open("/widget.html"), {
    resource: "pods",
    namespace: "default,locked",
  });
  await expectText(table.locator("[part=status]"), /^Partly live$/);
  await expectText(table.locator("[part=banner]"), /Not live in namespace locked\./);
  site.apply(pod("a"));
  await expectColumn(table, "Name", ["a"]);
});

test("on a narrow screen the table scrolls within itself", async (t) => {
  const site = await startSite(t, browser);
  site.apply(pod("a-long-name-".repeat(4).concat("end")));
  const page = await site.open("/widget.html", { viewport: { width: 340, height: 600 } });
  const table = await addTable(page, { resource: "pods", wide: "" });
  await expectLive(table);
  await eventually(() =>
    table.locator("[part=scroller]").evaluate((box) => box.scrollWidth > box.clientWidth),
  );
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);
  const badge = await table.locator("[part=status]").boundingBox();
  assert.ok(badge.x + badge.width <= 340);
});
