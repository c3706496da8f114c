// Pages that are rendered on a server, and hydrate only after their watches could have gone live.
import assert from "node:assert/strict";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { renderToPipeableStream } from "react-dom/server";
import { renderToString } from "vue/server-renderer";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { root } from "../support/processes.js";
import { REACT_PAGES, reactApp, VUE_PAGES, vueApp } from "./hydration-apps.js";
import { pod } from "./objects.js";
import { nextFrames } from "./page.js";
import { startSite } from "./site.js";

const CLIENT = `
  import { connect } from "kubetide";
  import { createApp, h, Suspense, watch } from "vue";
  import { useWatch } from "kubetide/vue";
  import { hydrateRoot } from "react-dom/client";
  import { reactApp, vueApp } from "./tests/ui/hydration-apps.js";

  const main = () => document.querySelector("main");
  const gate = new Promise((resolve) => (window.openGate = resolve));
  const cluster = connect();
  window.complaints = [];
  console.warn = console.error = (...args) => complaints.push(String(args[0]));
  // With this watch live, an equal one is live as soon as it starts.
  const loaded = cluster.watch("pods", { namespace: "default" }).ready;
  window.vue = (name) => loaded.then(() => void vueApp(name, cluster, gate).mount(main()));
  window.react = (name) =>
    loaded.then(() => void hydrateRoot(main(), reactApp(name, cluster, gate), { onRecoverableError: console.error }));
  window.awaitReady = () => {
    async function setup() {
      const { ready, entries } = useWatch(cluster, "pods");
      await new Promise((resolve) => watch(ready, resolve));
      return () => h("p", entries.value.length + " pods");
    }
    createApp(() => h(Suspense, null, () => h({ setup }))).mount(main());
  };
`;

const browser = await launchBrowser();
after(() => browser.close());
const { outputFiles } = await build({
  stdin: { contents: CLIENT, resolveDir: root },
  bundle: true,
  format: "esm",
  write: false,
  define: {
    __VUE_OPTIONS_API__: "true",
    __VUE_PROD_DEVTOOLS__: "false",
    __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "true",
  },
});
const onServer = { watch: () => assert.fail("a server starts no watch") };

async function open(t, markup) {
  const html = `<!doctype html><main>${markup}</main><script type="module" src="/app.js"></script>`;
  const site = await startSite(t, browser, { "/app.html": html, "/app.js": outputFiles[0].text });
  site.apply([pod("a"), pod("b")]);
  return site.open("/app.html");
}

/** `arrive` is what else happens while part of the page waits. */
async function assertHydrates(page, framework, name, arrive) {
  await page.evaluate(([framework, name]) => window[framework](name), [framework, name]);
  for (let frame = 0; frame < 5; frame++) await nextFrames(page);
  await arrive?.();
  await page.evaluate(() => openGate());
  const lists = () =>
    page.locator("ul:visible").evaluateAll((all) => all.map((list) => [list.className, list.textContent]));
  await eventually(async () => assert.equal((await lists())[0]?.[1], "ab"));
  assert.deepEqual(await page.evaluate(() => complaints), []);
  await eventually(async () => assert.deepEqual(await lists(), [["live live live", "ab"]]));
}

for (const name of VUE_PAGES) {
  test(`Vue hydrates with a watch ${name}`, async (t) => {
    const markup = await renderToString(vueApp(name, onServer, Promise.resolve()));
    assert.match(markup, /<ul class="connecting connecting connecting"><\/ul>/);
    await assertHydrates(await open(t, markup), "vue", name);
  });
}

test("with no server, Vue's setup may await its own watch", async (t) => {
  const page = await open(t, "");
  await page.evaluate(() => awaitReady());
  await page.getByText("2 pods").waitFor();
});

/** Resolves with the markup that React streams once `when` has happened. */
function stream(name, when) {
  const output = new PassThrough();
  const { pipe } = renderToPipeableStream(reactApp(name, onServer, sleep(50)), {
    [when]: () => pipe(output),
  });
  return text(output);
}

for (const name of REACT_PAGES) {
  test(`React hydrates a Suspense boundary with a watch ${name}`, async (t) => {
    await assertHydrates(await open(t, await stream(name, "onAllReady")), "react", name);
  });

  test(`React hydrates a stream with a watch ${name}`, async (t) => {
    // The site allows no inline script, so the test runs the one that reveals the late part.
    const markup = await stream(name, "onShellReady");
    const [, shell, late, script] = /^(.*?)<script.*?(<div hidden.*?)<script>(.*)<\/script>$/s.exec(markup);
    const page = await open(t, "");
    // React waits for a boundary only while the document is loading.
    await page.evaluate((shell) => document.open().write(`<!doctype html><main>${shell}</main>`), shell);
    await assertHydrates(page, "react", name, async () => {
      await page.evaluate((late) => document.write(late), late);
      await page.evaluate(`${script};document.close()`);
    });
  });
}
