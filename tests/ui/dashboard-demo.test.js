// The dashboard as `npx kubetide --demo` serves it.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startCommand } from "../cli/command.js";
import { launchBrowser, openPage } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { expectParameter } from "./dashboard-page.js";
import { expectLive, expectText } from "./page.js";

const [browser, demo] = await Promise.all([
  launchBrowser(),
  startCommand(["--demo", "--no-open", "--port=0"]),
]);
after(() => Promise.all([browser.close(), demo.kill()]));

async function open(t, query = "") {
  const page = await openPage(browser, `${demo.origin}/${query}`);
  t.after(async () => {
    await page.close();
    assert.deepEqual(page.errors, []);
  });
  return page;
}

test("three clicks lead from the first page to the log line that explains the failed rollout", async (t) => {
  const page = await open(t);
  await page.getByRole("link", { name: "Problems" }).click();
  await page.getByRole("link", { name: "Its rollout is stuck" }).click();
  await page.getByRole("button", { name: "Logs", exact: true }).click();

  const line = page.locator(".log-line", { hasText: "FATAL PAYMENT_GATEWAY_URL is not set" }).last();
  await eventually(async () => {
    const [box, pane] = [await line.boundingBox(), await page.getByRole("log").boundingBox()];
    assert.ok(box.y >= pane.y && box.y + box.height <= pane.y + pane.height, "it needs no scrolling");
  });
});

test("a second tab, and a return to a kind, list no pods", async (t) => {
  const context = await browser.newContext();
  t.after(() => context.close());
  const lists = [];
  context.on(
    "request",
    (request) => /api\/v1\/.*pods\?.*limit=\d\d/.test(request.url()) && lists.push(request.url()),
  );
  const openTab = async () => {
    const page = await openPage(context, `${demo.origin}/?resource=pods`);
    await expectLive(page);
    return page;
  };
  const [first, second] = [await openTab(), await openTab()];
  await first.close();

  const show = (query) =>
    second.evaluate((query) => {
      history.pushState(null, "", query);
      dispatchEvent(new PopStateEvent("popstate"));
    }, query);
  await show("?resource=services");
  await second.getByRole("columnheader", { name: /Cluster-IP/i }).waitFor();
  // Past the half second for which a connection lingers.
  await sleep(1000);
  await show("?resource=pods");
  await second.getByRole("columnheader", { name: "Restarts" }).waitFor();
  await expectLive(second);
  assert.deepEqual([lists.length, second.errors], [1, []], String(lists));
});

test("the header names the context, and the page switches among those that it was given, and no others", async (t) => {
  const page = await open(t);
  const choice = page.getByLabel("Context");
  const expectShown = (context, { least, most }) =>
    eventually(async () => {
      const pods = Number.parseInt(await page.locator("[part=count]").textContent(), 10);
      assert.equal(await choice.inputValue(), context);
      assert.ok(pods >= least && pods <= most, `${context} shows ${pods} pods`);
    });
  await expectText(choice.getByRole("option"), /^demo demo-small$/);
  await expectShown("demo", { least: 50, most: 90 });

  const asked = [];
  await choice.selectOption("demo-small");
  await expectParameter(page, "context", "demo-small");
  await expectShown("demo-small", { least: 1, most: 30 });
  page.on("request", (request) => asked.push(new URL(request.url()).pathname));
  await page.locator("[part~=row]").first().click();
  await expectText(
    page.locator("kt-summary"),
    /kubectl .* --server \S+\/contexts\/\w+ -n \S+ describe pod\//,
  );
  assert.deepEqual(
    asked.filter((path) => /^\/apis?\b/.test(path)),
    [],
    "nothing is read from the first context",
  );

  await page.goBack();
  await page.goBack();
  await expectShown("demo", { least: 50, most: 90 });

  await page.goto(`${demo.origin}/?context=production`);
  await expectText(page.locator("main"), /This link is for the context “production”/);
  assert.equal(await page.locator("kubetide-table").count(), 0);
});
