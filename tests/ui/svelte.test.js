import assert from "node:assert/strict";
import { test } from "node:test";
import { build } from "esbuild";
import { compile } from "svelte/compiler";
import { launchBrowser } from "../support/browser.js";
import { root } from "../support/processes.js";
import { pod } from "./objects.js";
import { expectText } from "./page.js";
import { startSite } from "./site.js";

const PODS = `
  <script>
    let { watch } = $props();
    const held = $state({ watch });
  </script>
  <p>{$watch.status.state} {$watch.ready} {held.watch.select}</p>
  {#each $watch.items as pod (pod.metadata.uid)}<p>{pod.metadata.name}={pod.status.phase}</p>{/each}`;

const START = `
  import { connect } from "kubetide";
  import { mount, unmount } from "svelte";
  window.watch = connect().watch("pods", { select: ["status.phase"] });
  const component = mount(Pods, { target: document.querySelector("main"), props: { watch } });
  window.unmount = () => unmount(component);`;

test("a watch is a Svelte store", async (t) => {
  const { js } = compile(PODS, { name: "Pods", dev: true });
  const stdin = { contents: js.code + START, resolveDir: root };
  const { outputFiles } = await build({ stdin, bundle: true, format: "esm", write: false });
  const browser = await launchBrowser();
  const html = '<!doctype html><main></main><script type="module" src="/app.js"></script>';
  const site = await startSite(t, browser, { "/app.html": html, "/app.js": outputFiles[0].text });
  t.after(() => browser.close());
  site.apply([pod("a"), pod("b", { phase: "Pending" })]);
  const page = await site.open("/app.html");
  const expect = (pattern) => expectText(page.locator("p"), pattern);

  await expect(/^live true status,phase a=Running b=Pending$/);
  site.remove(pod("a"));
  site.apply(pod("b"));
  await expect(/^live true status,phase b=Running$/);
  site.faults.refuse(503);
  await expect(/^stale true status,phase b=Running$/);
  await page.evaluate(() => unmount());
  await expect(/^$/);
  assert.equal(await page.evaluate(() => watch.status.state), "stale");
});
