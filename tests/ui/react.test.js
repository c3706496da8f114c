import assert from "node:assert/strict";
import { after, test } from "node:test";
import { build } from "esbuild";
import { connect } from "kubetide";
import { Activity, createElement } from "react";
import { renderToString } from "react-dom/server";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { root } from "../support/processes.js";
import { namespace, pod } from "./objects.js";
import { expectText, nextFrames } from "./page.js";
import { Page, Pods } from "./react-app.js";
import { startSite } from "./site.js";

const CLIENT = `
  import { connect } from "kubetide";
  import { Activity, createElement, StrictMode } from "react";
  import { hydrateRoot } from "react-dom/client";
  import { Page, Pods } from "./tests/ui/react-app.js";

  const real = connect();
  window.watches = [];
  window.renders = [];
  const cluster = { on: real.on, watch: (...args) => watches[watches.push(real.watch(...args)) - 1] };
  const onRender = (result) => renders.push(result);
  let child;
  const part = ({ isPage, ...props }) => (child = createElement(isPage ? Page : Pods, { cluster, onRender, ...props }));
  const app = (child, mode) => createElement(StrictMode, null, createElement(Activity, { mode }, child));
  const main = document.querySelector("main");
  const page = hydrateRoot(main, app(part({}), "visible"));
  window.render = (props) => page.render(props && app(part(props), "visible"));
  // The same child, so that React has no reason of its own to render it again.
  window.setMode = (mode) => page.render(app(child, mode));

  // Each text that a user could have seen.
  window.shown = [];
  const record = () => main.innerText !== (shown.at(-1) ?? "") && shown.push(main.innerText);
  new MutationObserver(record).observe(main, { subtree: true, childList: true, attributes: true, characterData: true });
`;

const browser = await launchBrowser();
after(() => browser.close());
// React's development build, since only that one runs effects twice under StrictMode.
const { outputFiles } = await build({
  stdin: { contents: CLIENT, resolveDir: root },
  bundle: true,
  format: "esm",
  write: false,
});

const web = (name, options) => pod(name, { labels: { app: "web" }, ...options });

async function hydrate(t) {
  const markup = renderToString(createElement(Activity, null, createElement(Pods, { cluster: null })));
  const html = `<!doctype html><main>${markup}</main><script type="module" src="/app.js"></script>`;
  const site = await startSite(t, browser, { "/app.html": html, "/app.js": outputFiles[0].text });
  for (const object of [web("a1"), web("b1"), namespace("shop"), web("a2", { namespace: "shop" })])
    site.apply(object);
  const page = await site.open("/app.html");
  const expect = (pattern) => expectText(page.locator("main"), pattern);
  await expect(/^live true \[a1,b1\]$/);
  return { site, page, expect, render: (props) => page.evaluate((props) => render(props), props) };
}

test("on a server it renders as connecting, and starts no watch", () => {
  const cluster = connect({ url: "http://127.0.0.1", fetch: () => assert.fail("no request is due") });
  const spy = { watch: (...args) => assert.fail(`watched ${args[0]}`) };
  for (const each of [cluster, spy]) {
    assert.equal(renderToString(createElement(Pods, { cluster: each })), "<p>connecting false []</p>");
    assert.equal(renderToString(createElement(Page, { cluster: each })), "<p>connecting undefined []</p>");
  }
  cluster.close();
});

test("under StrictMode it hydrates, follows changes on one connection, and frees it", async (t) => {
  const { site, page, expect, render } = await hydrate(t);
  site.apply(web("c1"));
  site.remove(web("a1"));
  await expect(/\[b1,c1\]$/);
  assert.equal(site.watches(), 1);
  await render(null);
  await eventually(() => site.watches() === 0);
  assert.ok(await page.evaluate(() => watches.every((watch) => watch.status.state === "stopped")));
});

test("inline options and a new filter keep the watch, and unchanged items keep their identity", async (t) => {
  const { page, expect, render } = await hydrate(t);
  const started = await page.evaluate(() => watches.length);
  const seen = await page.evaluate(() => renders.length);
  await render({});
  await page.waitForFunction((seen) => renders.length > seen, seen);
  assert.ok(await page.evaluate((seen) => renders[seen - 1].items === renders.at(-1).items, seen));
  await render({ prefix: "b" });
  await expect(/^live true \[b1\]$/);
  assert.equal(await page.evaluate(() => watches.length), started);
});

test("another query never shows the last one's objects, and null watches nothing", async (t) => {
  const { site, page, expect, render } = await hydrate(t);
  site.faults.stall();
  await render({ namespace: "shop" });
  await expect(/^connecting false \[\]$/);
  site.faults.clear();
  await expect(/^live true \[a2\]$/);
  await render({ resource: null });
  await expect(/^stopped false \[\]$/);
  assert.ok(await page.evaluate(() => watches.every((watch) => watch.status.state === "stopped")));
});

test("an outage keeps the items and stays ready", async (t) => {
  const { site, page, expect } = await hydrate(t);
  site.faults.refuse(503);
  await expect(/^stale true \[a1,b1\]$/);
  site.faults.clear();
  await page.evaluate(() => renders.at(-1).retry());
  await expect(/^live true/);
});

/** Hides the component, deletes a1, shows it again, and resolves with each text that was then shown. */
async function deleteWhileHidden({ site, page, expect }) {
  await page.evaluate(() => setMode("hidden"));
  await eventually(() => site.watches() === 0);
  site.remove(web("a1"));
  await page.evaluate(() => {
    shown.length = 0;
    setMode("visible");
  });
  await expect(/^live \w+ \[b1\]$/);
  return page.evaluate(() => shown);
}

test("an Activity that is shown again keeps its rows, and never calls a deleted one live", async (t) => {
  const shown = await deleteWhileHidden(await hydrate(t));
  assert.equal(shown[0], "stale true [a1,b1]");
  assert.deepEqual(
    shown.filter((text) => !/^(stale true \[(a1,)?|live true \[)b1\]$/.test(text)),
    [],
  );
});

test("an inline filter shows no half of a relist", async (t) => {
  const { site, page, expect, render } = await hydrate(t);
  // From now on a list has pages of one pod, and its second page is refused.
  site.rewrite = ({ url, accept }) => ({
    accept,
    url: /continue=/.test(url) ? "/apis/none" : url.replace(/limit=\d+/, "limit=1"),
  });
  site.faults.stall();
  site.apply(web("a0"));
  site.remove(web("b1"));
  site.faults.compact();
  site.faults.drop();
  site.faults.clear();
  await eventually(() => site.requests.some(({ url }) => /continue=/.test(url)));
  await expect(/^stale/);
  const seen = await page.evaluate(() => renders.length);
  await render({});
  await page.waitForFunction((seen) => renders.length > seen, seen);
  await nextFrames(page);
  site.rewrite = (request) => request;
  await page.evaluate(() => renders.at(-1).retry());
  await expect(/^live true \[a0,a1\]$/);
  const lists = await page.evaluate(() =>
    renders.map(({ entries }) => entries.map(({ name }) => name).join()),
  );
  assert.deepEqual([...new Set(lists)], ["", "a1,b1", "a0,a1"]);
});

test("reached resolves once the watch has the write", async (t) => {
  const { site, page, expect } = await hydrate(t);
  site.faults.stall();
  await page.evaluate(
    (written) => {
      renders
        .at(-1)
        .reached(written)
        .then(() => (window.atReached = watches.at(-1).size));
    },
    site.apply(web("c1")),
  );
  site.faults.clear();
  await expect(/c1/);
  await eventually(async () => assert.equal(await page.evaluate(() => window.atReached), 3));
});

test("useLive follows its dependencies and stops what it started; useClusterStatus sees an outage", async (t) => {
  const app = await hydrate(t);
  const { site, page, expect, render } = app;
  await render({ isPage: true, namespace: "shop" });
  await expect(/^live live \[a2\]$/);
  await render({ isPage: true });
  await expect(/^live live \[a1,b1\]$/);
  assert.deepEqual(
    (await deleteWhileHidden(app)).filter((text) => /a1/.test(text)),
    [],
  );
  site.faults.refuse(503);
  await expect(/^stale stale \[b1\]$/);
  await render(null);
  await page.waitForFunction(() => watches.every((watch) => watch.status.state === "stopped"));
});
