import assert from "node:assert/strict";
import { after, test } from "node:test";
import { build } from "esbuild";
import { connect } from "kubetide";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { root } from "../support/processes.js";
import { namespace, pod } from "./objects.js";
import { expectText } from "./page.js";
import { Pods } from "./react-app.js";
import { startSite } from "./site.js";

const CLIENT = `
  import { connect } from "kubetide";
  import { createElement, StrictMode } from "react";
  import { hydrateRoot } from "react-dom/client";
  import { Pods } from "./tests/ui/react-app.js";

  const real = connect();
  window.watches = [];
  window.renders = [];
  const cluster = { watch: (...args) => watches[watches.push(real.watch(...args)) - 1] };
  const onRender = (result) => renders.push(result);
  const app = (props) => createElement(StrictMode, null, createElement(Pods, { cluster, onRender, ...props }));
  const page = hydrateRoot(document.querySelector("main"), app({}));
  window.render = (props) => page.render(props && app(props));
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
  const markup = renderToString(createElement(Pods, { cluster: null }));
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
