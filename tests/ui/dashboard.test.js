import assert from "node:assert/strict";
import { after, test } from "node:test";
import { parse } from "yaml";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { copiedYaml, dashboardOpener, expectQuery } from "./dashboard-page.js";
import { event, pod, secret } from "./objects.js";
import { assertAccessible, expectColumn, expectLive, expectText, withholdBookmarks } from "./page.js";

const browser = await launchBrowser();
after(() => browser.close());

const open = dashboardOpener(browser);

test("a colon picks any kind from discovery, and Back returns", async (t) => {
  const { page } = await open(t);
  await page.keyboard.type(":vlt");
  await expectText(page.getByRole("option"), /^ ?Vault ?vaults · vlt · example.com\/v1 ?$/);
  await page.keyboard.press("Enter");
  await expectColumn(page, "Size", ["1Gi"]);
  await expectQuery(page, "?resource=vaults.example.com&namespace=*");
  await page.goBack();
  await expectColumn(page, "Name", ["web-1", "web-2", "agent", "cart"]);
});

test("namespaces, selectors, filter, sort and switches all live in the URL", async (t) => {
  const { page } = await open(t);
  await page.keyboard.press("n");
  await page.getByRole("option", { name: "shop" }).waitFor();
  await page.keyboard.type("sh def ");
  await page.keyboard.press("Escape");
  await expectColumn(page, "Name", ["web-1", "web-2", "cart"]);
  await page.keyboard.type("lapp=web\n");
  await expectColumn(page, "Name", ["web-1", "web-2"]);
  await page.getByLabel("Fields", { exact: true }).fill("status.phase=Running");
  await page.getByRole("switch", { name: "Problems only" }).click();
  await expectColumn(page, "Name", ["web-2"]);
  await page.getByRole("button", { name: "Restarts" }).click();
  await page.keyboard.type("w/crash");
  await expectQuery(
    page,
    "?resource=pods&namespace=shop,default&selector=app%3Dweb&field-selector=status.phase%3DRunning" +
      "&filter=crash&sort=restarts&problems=1&wide=1",
  );
  await page.reload();
  await expectColumn(page, "Node", ["node-2"]);
  assert.equal(await page.locator("[part=filter]").inputValue(), "crash");
  assert.equal(await page.locator("[aria-sort]").textContent(), "Restarts");
});

test("it says when it is a demo, and starts in the command's namespace", async (t) => {
  const { page } = await open(t, "", { settings: { demo: true, namespace: "shop" } });
  await expectText(page.getByRole("banner"), /Demo A simulated cluster/);
  await expectColumn(page, "Name", ["cart"]);
});

test("the detail pane follows the object, its Events and its deletion, and copies the YAML", async (t) => {
  const { site, page } = await open(t);
  await page.getByRole("row", { name: "web-1" }).click();
  const detail = page.getByRole("region", { name: "Details" });
  await expectText(detail, /No recent events.*image: web:1/);
  const changed = site.apply(pod("web-1", { image: "<b>web:2</b>" }));
  const namesake = { ...changed, metadata: { ...changed.metadata, uid: "earlier" } };
  site.apply(event("old", namesake, { reason: "Killing", message: "About an earlier pod" }));
  site.apply(event("new", changed, { reason: "BackOff", message: "<i>Restarting</i>", count: 3 }));
  await expectText(detail, /BackOff 3 times, \d+s ago <i>Restarting<\/i>.*image: <b>web:2<\/b>/);
  assert.doesNotMatch(await detail.textContent(), /earlier pod/);
  assert.deepEqual(parse(await copiedYaml(page)), changed);

  site.remove(changed);
  await expectText(detail, /Deleted\..*web:2/);
  await page.keyboard.press("Escape");
  await detail.waitFor({ state: "detached" });
  await page.locator("[part=scroller]:focus").waitFor();
});

test("the timeline shows which fields changed, from what to what, and holds still when paused", async (t) => {
  const { site, page } = await open(t, "?timeline=1");
  const timeline = page.getByRole("region", { name: "Timeline" });
  const items = timeline.getByRole("listitem");
  await expectLive(timeline);
  site.apply(pod("cart", { namespace: "shop", image: "web:2" }));
  await expectText(items, /^ \S+ Changed shop\/cart spec.containers\[main\].image web:1 → web:2/);

  await timeline.getByRole("button", { name: "Pause" }).click();
  site.apply(pod("new"));
  site.remove(pod("web-1"));
  await expectText(timeline, /Paused, 2 new/);
  assert.equal(await items.count(), 1);
  await timeline.getByRole("button", { name: "Resume" }).click();
  await expectText(items, /Deleted default\/web-1 .* Added default\/new .* Changed shop\/cart/);

  await timeline.getByRole("searchbox").fill("cart");
  await eventually(async () => assert.equal(await items.count(), 1));
  await items.getByRole("button", { name: "shop/cart" }).click();
  await expectText(page.locator("kt-detail h2"), /^cart$/);
});

test("a Secret's values are nowhere in the page or the clipboard until asked for", async (t) => {
  const { site, page } = await open(t, "?resource=secrets&timeline=1&selected=default/db");
  const [timeline, detail] = [page.locator("kt-timeline"), page.locator("kt-detail")];
  await expectLive(timeline);
  site.apply(secret("db", "second-password"));
  await expectText(timeline, /data.password \(hidden\) → \(hidden\)/);
  await expectText(detail, /password: \(hidden\)/);
  const values = new RegExp(["-password", btoa("first-pas"), btoa("second-pa")].join("|"));
  const shadow = await page.locator("kubetide-table").evaluate((table) => table.shadowRoot.innerHTML);
  assert.doesNotMatch((await page.content()) + shadow + (await copiedYaml(page)), values);

  await detail.getByRole("button", { name: "Reveal values" }).click();
  await expectText(detail.locator(".decoded"), /password ?second-password/);
  assert.doesNotMatch(await timeline.innerHTML(), values);
  await timeline.getByRole("button", { name: "Reveal values" }).click();
  await expectText(timeline, new RegExp(`${btoa("first-password")} → ${btoa("second-password")}`));

  site.apply(secret("other", "third-password"));
  await page.getByRole("row", { name: "other" }).click();
  await expectText(detail, /password: \(hidden\).*name: other/);
});

test("the overview groups pods by node or namespace, recolours them live, and opens one", async (t) => {
  const { site, page } = await open(t, "?view=overview");
  const cards = page.locator(".card");
  await expectText(cards, /^ node-1 2 node-2 1 ?1 Not scheduled 1 ?1 $/);
  const firstCell = () =>
    page.locator("canvas").evaluate((canvas) => {
      const [red, green] = canvas.getContext("2d").getImageData(26, 59, 1, 1).data;
      return red > green ? "red" : green > red ? "green" : "blank";
    });
  await eventually(async () => assert.equal(await firstCell(), "green"));
  site.apply(pod("web-1", { waiting: "ErrImagePull" }));
  await eventually(async () => assert.equal(await firstCell(), "red"));

  await page.locator(".board").click({ position: { x: 30, y: 59 } });
  await expectText(page.locator("kt-detail h2"), /^web-1$/);
  await page.keyboard.press("ArrowRight");
  await expectText(page.locator(".tip"), /cart.*Running/);
  await page.keyboard.press("Enter");
  await expectText(page.locator("kt-detail h2"), /^cart$/);

  await page.getByRole("button", { name: "By namespace" }).click();
  await expectText(cards.locator("h2"), /^default ops shop$/);
  await page.keyboard.press("p");
  await expectText(cards.locator("h2"), /^default ops$/);
});

test("in the overview's and the timeline's filter, Escape clears and then leaves, and composing does neither", async (t) => {
  const { page } = await open(t, "?view=overview&timeline=1");
  for (const [name, results] of [
    ["Filter pods", ".board"],
    ["Filter changes by name", ".moments"],
  ]) {
    const box = page.getByRole("searchbox", { name });
    const focused = (locator) => locator.evaluate((element) => element === document.activeElement);
    await box.fill("web");
    await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    assert.ok(await focused(box), `${name} keeps the Enter that ends a composition`);
    await page.keyboard.press("Escape");
    assert.deepEqual([await box.inputValue(), await focused(box)], ["", true]);
    await page.keyboard.press("Escape");
    assert.ok(await focused(page.locator(results)), `${name} is left for ${results}`);
  }
});

test("the overview does not say that nothing matches while pods are still arriving", async (t) => {
  const { page } = await open(t, "?view=overview&filter=zzz");
  const notice = page.locator("[part=notice]");
  await expectText(notice, /Nothing matches “zzz”/);
  await page.addInitScript(withholdBookmarks);
  await page.reload();
  await expectText(page.locator(".legend"), /2 healthy/);
  assert.match(await notice.textContent(), /Loading pods…/);
});

test("a mistake in the address is named once, nothing claims to be loading, and a link mends it", async (t) => {
  const { site, page } = await open(t);
  await page.goto(`${site.url}/?timeline=1&namespace=..&selected=default/web-1`);
  await expectText(page.locator("[part=notice] strong"), /^“\.\.” is not the name of a namespace$/);
  assert.deepEqual(await page.locator("[part=status]").allTextContents(), []);
  await page.getByRole("link", { name: "Leave it out" }).click();
  await expectColumn(page, "Name", ["web-1", "web-2", "agent", "cart"]);
});

test("axe finds nothing in any view or dialog, light or dark", async (t) => {
  const { site, page } = await open(t, "?timeline=1&selected=default/web-1", { settings: { demo: true } });
  await expectLive(page.locator("kt-timeline"));
  site.apply(
    event("e", site.apply(pod("web-1", { waiting: "ErrImagePull" })), { reason: "Failed", message: "No" }),
  );
  await expectText(page.locator("main"), /Changed.*Failed/);
  await assertAccessible(page, "table, timeline and details");
  await page.keyboard.type("to");
  await page.locator(".card").first().waitFor();
  await assertAccessible(page, "overview");
  for (const [key, name] of [
    [":", "Choose a kind"],
    ["n", "Choose namespaces"],
    ["?", "Keys"],
  ]) {
    await page.keyboard.press(key);
    await page.getByRole("dialog", { name }).waitFor();
    await assertAccessible(page, name);
    await page.keyboard.press("Escape");
  }
});

test("a phone's screen holds the whole page", async (t) => {
  const { page } = await open(t, "?timeline=1", { viewport: { width: 360, height: 700 } });
  const fits = () => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);
  assert.ok(await fits());
  await page.getByRole("switch", { name: "Overview" }).click();
  await page.locator(".board").click({ position: { x: 30, y: 59 } });
  await expectText(page.locator("kt-detail"), /kind: Pod/);
  assert.ok(await fits());
});

test("a key pressed just after a dialog closes is still a shortcut", async (t) => {
  const { page } = await open(t);
  await page.keyboard.press(":");
  await page.getByRole("dialog", { name: "Choose a kind" }).waitFor();
  const taken = await page.evaluate(() => {
    const dialog = document.querySelector("dialog");
    dialog.close();
    const key = new KeyboardEvent("keydown", { key: "n", bubbles: true, cancelable: true });
    return !dialog.querySelector("input").dispatchEvent(key);
  });
  assert.ok(taken);
  await page.getByRole("dialog", { name: "Choose namespaces" }).waitFor();
});
