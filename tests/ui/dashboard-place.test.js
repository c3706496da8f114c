// The dashboard keeps the user's place: in the pickers, the history, the focus and the overview.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { dashboardOpener, expectParameter } from "./dashboard-page.js";
import { namespace, numbered, pod } from "./objects.js";
import { expectColumn, expectLive, expectText, nextFrames } from "./page.js";

const browser = await launchBrowser();
after(() => browser.close());
const open = dashboardOpener(browser);

test("the namespace picker gives every namespace that was typed or ticked", async (t) => {
  const { page } = await open(t);
  const option = (name) => page.getByRole("option", { name });
  const tick = (name) => option(name).locator(".tick").click();
  const typed = ["shop, ops", "shop,ops", "shop ops", "Shop , OPS ", "sh op "];
  const ways = [
    ...typed.map((text) => () => page.keyboard.type(text)),
    () => tick("shop").then(() => tick("ops")),
    () => tick("shop").then(() => option("ops").click()),
  ];
  for (const choose of ways) {
    await page.keyboard.press("n");
    // No round chooses this one, so only the list can give it.
    await option("default").waitFor();
    await choose();
    await page.keyboard.press("Enter");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await expectParameter(page, "namespace", "shop,ops");
    await page.keyboard.type("n\n");
    await expectParameter(page, "namespace", "*");
  }
});

test("j and the down arrow move through the rows after a click on the side bar, a switch or a header", async (t) => {
  const { page } = await open(t);
  const targets = [
    page.getByRole("link", { name: "Pods" }),
    page.getByRole("switch", { name: "Wide" }),
    page.getByRole("button", { name: "Restarts" }),
  ];
  for (const [i, target] of targets.entries()) {
    await page.reload();
    await expectLive(page);
    await target.click();
    await nextFrames(page);
    await page.keyboard.press(i % 2 ? "j" : "ArrowDown");
    await page.keyboard.press("Enter");
    await expectText(page.locator("kt-detail h2"), /^web-1$/);
    await page.keyboard.press("Escape");
    await expectParameter(page, "selected", null);
  }
});

test("Back closes the details on a phone", async (t) => {
  const { page } = await open(t, "", { viewport: { width: 360, height: 700 } });
  await page.getByRole("row", { name: "web-1" }).click();
  await page.locator("kt-detail").waitFor();
  await page.goBack();
  await page.getByRole("row", { name: "web-2" }).waitFor();
  assert.equal(await page.locator("kt-detail").count(), 0);
});

test("a selector stays with its kind, and has a button that clears it", async (t) => {
  const { page } = await open(t, "?selector=app%3Dweb");
  await page.getByRole("link", { name: "Secrets" }).click();
  await expectColumn(page, "Name", ["db"]);
  await page.goBack();
  await expectColumn(page, "Name", ["web-1", "web-2"]);
  await page.getByRole("button", { name: "Clear the label selector" }).click();
  await expectColumn(page, "Name", ["web-1", "web-2", "agent", "cart"]);
});

test("the address of a page that opened on all namespaces says so", async (t) => {
  const { page } = await open(t);
  await expectParameter(page, "namespace", "*");
});

test("in the overview, a clicked pod stays where it was, and long node names can be read whole", async (t) => {
  const nodeName = (n) => `gke-production-europe-west4-${numbered("pool", n)}-9f8e7d6c.c.example.internal`;
  const objects = Array.from({ length: 120 }, (_, n) => pod(numbered("web", n), { node: nodeName(n) }));
  const { page } = await open(t, "?view=overview", { objects });
  await page.locator(".card").first().waitFor();
  await page.locator(".board").evaluate((board) => board.scrollTo(0, board.scrollHeight));
  const card = page.locator(".card", { hasText: nodeName(115) });
  const before = await card.boundingBox();
  await page.mouse.click(before.x + 18, before.y + before.height - 24);
  await expectText(page.locator("kt-detail h2"), /^web-0115$/);
  await eventually(async () => {
    const now = await card.boundingBox({ timeout: 1000 });
    assert.notEqual(now.width, before.width);
    assert.ok(Math.abs(now.y + now.height - before.y - before.height) < 2, `${now.y} is not ${before.y}`);
  });
  const cut = await page
    .locator(".card h2")
    .evaluateAll((names) =>
      names.filter((h) => h.scrollWidth > h.clientWidth || h.scrollHeight > h.clientHeight),
    );
  assert.equal(cut.length, 0);
});

test("a page whose first question about its cluster was lost asks again, so that its address names it", async (t) => {
  const { site, page } = await open(t);
  const { uid } = site.apply(namespace("kube-system")).metadata;
  await page.route("**/namespaces/kube-system", (route) => route.abort(), { times: 1 });
  await page.reload();
  await expectParameter(page, "cluster", uid.slice(0, 8));
});
