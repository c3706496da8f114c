// The dashboard says nothing untrue, and hides no change.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { importSource } from "../support/source.js";
import { dashboardOpener, visibleText } from "./dashboard-page.js";
import { event, pod } from "./objects.js";
import { expectLive, expectText } from "./page.js";

const browser = await launchBrowser();
after(() => browser.close());
const open = dashboardOpener(browser);

test("a static pod has its Events, and ages go by the server's clock", async (t) => {
  const mirror = pod("etcd");
  mirror.metadata.annotations = { "kubernetes.io/config.mirror": "0f3c" };
  const asKubeletSees = { ...mirror, metadata: { ...mirror.metadata, uid: "0f3c" } };
  const objects = [mirror, event("e", asKubeletSees, { reason: "BackOff", message: "Restarting" })];
  const { page } = await open(t, "?selected=default/etcd", { objects });
  await expectText(page.locator("kt-events"), /BackOff/);
  await page.addInitScript(() => {
    const { now } = Date;
    Date.now = () => now() + 6 * 3600_000;
  });
  await page.reload();
  await expectText(page.locator("kt-detail .title"), / \d+s old/);
  await expectText(page.locator("kt-events"), /BackOff \d+s ago/);
});

test("the timeline tells leaving and entering a selector from deletion and creation", async (t) => {
  const pending = (name, options) => pod(name, { phase: "Pending", ...options });
  const objects = [pending("starts"), pending("goes"), pod("old", { age: 600 })];
  const { site, page } = await open(t, "?timeline=1&field-selector=status.phase%3DPending", { objects });
  await expectLive(page.locator("kt-timeline"));
  site.apply(pod("starts"));
  site.remove(pod("goes"));
  site.apply(pending("old", { age: 600 }));
  await expectText(
    page.locator("kt-timeline li"),
    /Entered default\/old .* Deleted default\/goes .* Left default\/starts It still exists/,
  );
});

test("the timeline shows a long value whole on request, and keeps its history across kinds", async (t) => {
  const config = (a, b) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "app" },
    data: { file: `size = ${a}\n${"# note\n".repeat(99)}# middle\n${"# note\n".repeat(99)}mode = ${b}\n` },
  });
  const { site, page } = await open(t, "?resource=configmaps&timeline=1", { objects: [config(1, "slow")] });
  const timeline = page.locator("kt-timeline");
  await expectLive(timeline);
  site.apply(config(2, "fast"));
  await expectText(timeline, /line 1 size = 1 → size = 2 .*line 201 mode = slow → mode = fast/);

  await page.getByRole("link", { name: "Pods" }).click();
  await expectText(timeline, /No changes yet ?Changes to pods/);
  site.apply(config(3, "fast"));
  await page.getByRole("link", { name: "ConfigMaps" }).click();
  await expectText(timeline, /size = 2 → size = 3 This happened while you were .* size = 1 → size = 2/);

  await timeline.getByRole("button", { name: "Show whole values" }).first().click();
  await expectText(timeline, /# middle/);
});

test("an outage has one banner, in the dashboard's words, and the panes recover together", async (t) => {
  const { site, page } = await open(t, "?timeline=1&selected=default/web-1");
  const badges = page.locator("[part=status]");
  await expectText(badges, /^Live Live Live$/);
  await expectText(page.locator("kt-events"), /No recent events/);
  await page.route(/\/apis?\b/, (route) => route.abort());
  site.faults.refuse(503);
  await expectText(badges, /^Stale( Stale)+$/);
  await expectText(page.locator("kt-outage"), /The cluster cannot be reached\. Stale since/);
  assert.equal(await page.locator(".banner:visible").count(), 1);
  assert.doesNotMatch(await visibleText(page), /`url`/);

  // Each try that fails doubles the wait, so that no watch would come back soon by itself.
  await eventually(async () => {
    await page.getByRole("button", { name: "Retry now" }).click();
    await expectText(page.locator("kt-outage"), /Next try in/);
    assert.match(await page.locator("kt-outage").textContent(), /Next try in [12]\ds/);
  });
  site.faults.clear();
  await page.unrouteAll();
  // A new watch gets through at once, and the others follow it.
  await page.getByRole("link", { name: "Overview" }).click();
  await page.locator("kt-outage .banner").waitFor({ state: "detached", timeout: 9000 });
});

test("a page that opens in an outage says so once", async (t) => {
  const prepare = (site) => site.faults.refuse(503);
  const { page } = await open(t, "?timeline=1&selected=default/web-1", { prepare, live: false });
  await expectText(page.locator("[part=status]"), /^Not connected Not connected Not connected$/);
  await eventually(async () => assert.equal((await visibleText(page)).match(/Retry now/g).length, 1));
});

test("a page that only lags is not told that the cluster is down", async () => {
  const { describeOutage } = await importSource("www/dashboard/outage.ts");
  const status = (reason, cause) => ({
    state: "stale",
    reason,
    error: { code: "timeout", fault: { cause } },
  });
  const [lagging, silent] = [status("behind", "behind"), status("reconnecting", "silence")];
  assert.match(describeOutage([lagging]).headline, /cannot keep up/);
  assert.match(describeOutage([status("behind", "silence")]).headline, /Catching up/);
  assert.match(describeOutage([lagging, silent]).headline, /does not answer/);
});

test("no error is told in a programmer's words, in any pane", async (t) => {
  const { site, page } = await open(t);
  const expectPlain = async (query, pattern) => {
    await page.goto(`${site.url}/?timeline=1&${query}`);
    await expectText(page.locator("main :is(p, strong, details)"), pattern);
    const text = (await page.locator("main :is(p, strong, details)").allTextContents()).join(" ");
    assert.doesNotMatch(text, /`|pollMs|labelSelector|kubetide:/);
  };
  await expectPlain("selector=a%3D%3D%3Db", /refused this query/);
  await expectPlain("namespace=..", /“\.\.” is not the name of a namespace/);
  await expectPlain("selected=default/", /“default\/” is not the name of an object/);
  await expectPlain("resource=+", /is not the name of a kind/);
  for (const [status, pattern] of [
    [401, /does not accept your login/],
    [403, /You may not/],
    [405, /cannot be watched/],
    [429, /asked this page to wait/],
    [503, /is failing.*The server said/],
  ]) {
    site.faults.refuse(status);
    await expectPlain("selected=default/web-1", pattern);
    site.faults.clear();
  }
});

test("kinds that could not be listed at first are listed once the cluster answers", async (t) => {
  const prepare = (site) => site.faults.refuse(503);
  const { site, page } = await open(t, "", { prepare, live: false });
  await expectText(page.locator("kt-outage"), /is failing/);
  site.faults.clear();
  await page.getByRole("link", { name: "Vault" }).waitFor();
});
