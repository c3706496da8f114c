// People copy the manual's examples. These run some on a cluster where a careless version would do harm.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { build } from "esbuild";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { root, temporaryFolder } from "../support/processes.js";
import { deployment } from "../ui/portal-cluster.js";
import { startSite } from "../ui/site.js";
import { components } from "./components.js";
import { readPage } from "./pages.js";

const browser = await launchBrowser();
after(() => browser.close());

const MOUNT = {
  vue: 'import { createApp } from "vue"; createApp(example.default).mount(document.body);',
  svelte: 'import { mount } from "svelte"; mount(example.default, { target: document.body });',
};

/** Runs the first block of `path` that `pattern` matches, on an in-memory server in the page, after `prepare`. */
async function run(t, path, pattern, prepare) {
  const { code, file, language } = readPage(path).blocks.find((block) => pattern.test(block.code));
  const folder = temporaryFolder();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/kubetide"));
  writeFileSync(join(folder, file), code);
  const contents = `
    import { createTestServer } from "kubetide/testing";
    const server = await createTestServer();
    const [requests, said] = [[], []];
    const fetch = (url, init) => (requests.push(String(url)), server.fetch(url, init));
    const say = (...words) => said.push(words.join(" "));
    Object.assign(globalThis, { server, requests, said, fetch, cluster: server.connect(), alert: say });
    console.log = say;
    ${prepare};
    const example = await import("./${file}");
    ${MOUNT[language] ?? ""}
    globalThis.finished = true;`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: folder },
    nodePaths: [join(root, "node_modules")],
    bundle: true,
    format: "esm",
    write: false,
    plugins: [components],
  });
  const html = '<!doctype html><meta charset="utf-8"><body><script type="module" src="/app.js"></script>';
  const site = await startSite(t, browser, { "/app.html": html, "/app.js": outputFiles[0].text });
  const page = await site.open("/app.html");
  await eventually(() => page.evaluate(() => globalThis.finished === true));
  return page;
}

const applyWeb = (replicas) => `server.apply(${JSON.stringify(deployment("web", replicas))})`;

test("the API's first example watches no pod while its Deployment is missing", async (t) => {
  const page = await run(t, "docs/api.md", /./, "");
  const podLists = async () => (await page.evaluate(() => requests)).filter((url) => url.includes("/pods"));
  await eventually(() => page.evaluate(() => said.some((line) => line.startsWith("live"))));
  assert.deepEqual(await podLists(), []);
});

test("the recipe for a write never scales from a count that is out of date", async (t) => {
  const page = await run(t, "docs/recipes.md", /PATCH/, applyWeb(3));
  const button = page.getByRole("button");
  const replicas = () =>
    page.evaluate(async () => {
      const reply = await server.fetch("/apis/apps/v1/namespaces/default/deployments/web");
      return (await reply.json()).spec.replicas;
    });
  await button.getByText("from 3").waitFor();
  // In one task, so that the page has not heard of the change.
  await page.evaluate(`${applyWeb(12)}; document.querySelector("button").click()`);
  await page.locator("progress").waitFor({ state: "detached" });
  assert.equal(await replicas(), 12);
  assert.match(String(await page.evaluate(() => said)), /has changed/);
  await button.getByText("from 12").click();
  await button.getByText("from 13").waitFor();
});

for (const [name, path, pattern] of [
  ["the Vue recipe", "docs/recipes.md", /kubetide\/vue/],
  ["the Svelte recipe", "docs/recipes.md", /"svelte"/],
  ["Vue's useLive", "docs/vue.md", /useLive/],
]) {
  test(`${name} counts nothing before the cluster has answered`, async (t) => {
    const page = await run(t, path, pattern, "server.faults.stall()");
    const shown = () => page.evaluate(() => `${document.body.textContent} ${said}`);
    await eventually(async () => assert.match(await shown(), /connecting/));
    assert.doesNotMatch(await shown(), /\b0\b/);
  });
}
