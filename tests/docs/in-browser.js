// Runs one example in Chromium, on the origin of a real API server.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { openPage } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { startHost } from "../support/host.js";
import { root } from "../support/processes.js";
import { churn } from "./cluster.js";

const IMPORTS = { kubetide: "/observed.js", "kubetide/element": "/node_modules/kubetide/dist/element.js" };

/** The free names of examples. `pods` is left out of the record, since the example did not start it. */
const PRELUDE = `
  import { connect } from "kubetide";
  const cluster = connect();
  const pods = cluster.watch("pods", { namespace: "default" });
  Object.assign(globalThis, { connect, cluster, pods, observed: [], given: pods });
  await pods.ready;`;

const RENDER = `
  import { createElement } from "react";
  import { createRoot } from "react-dom/client";
  for (const [name, component] of Object.entries(example)) {
    if (!/^([A-Z]|default$)/.test(name)) continue;
    createRoot(document.body.appendChild(document.createElement("div"))).render(createElement(component));
  }`;

/** Bundles as a user's bundler would, to site/. Named files keep their names, so Workers are found. */
async function bundle(folder, block, siblings) {
  const isHtml = block.language === "html";
  const load = isHtml ? "" : `const example = await import("./${block.file}");`;
  writeFileSync(join(folder, "prelude.js"), PRELUDE);
  const render = block.language.endsWith("sx") ? RENDER : "";
  writeFileSync(
    join(folder, "run.js"),
    `import "./prelude.js"; ${load} ${render} globalThis.finished = true;`,
  );
  const workers = siblings.filter(({ file }) => file !== block.file && block.code.includes(file));
  const options = {
    absWorkingDir: folder,
    bundle: true,
    format: "esm",
    jsx: "automatic",
    logLevel: "silent",
  };
  const observed = join(root, "tests/docs/observed.js");
  const plugin = {
    name: "observed",
    setup: (build) => build.onResolve({ filter: /^kubetide$/ }, () => ({ path: observed })),
  };
  const entryPoints = ["run.js", ...workers.map(({ file }) => file), { in: observed, out: "observed" }];
  await build({ ...options, entryPoints, outdir: "site", splitting: true, plugins: [plugin] });
}

function pageFor(block) {
  const head = `<!doctype html><script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;
  const body = block.language === "html" ? block.code : "";
  return `${head}<script type="module" src="/run.js"></script><body>${body}`;
}

/** Serves any URL into the package, a CDN's too, from the build. No other host is reached. */
async function routePackage(context, origin) {
  const inPackage = /kubetide(?:@[^/]*)?\/(dist\/.*)$|\/(kubetide\.wasm)$/;
  await context.route(
    (url) => url.origin !== origin || inPackage.test(url.pathname),
    (route) => {
      const [, path, wasm] = inPackage.exec(new URL(route.request().url()).pathname) ?? [];
      if (!path && !wasm) return route.abort();
      return route.fulfill({
        path: join(root, path ?? `dist/${wasm}`),
        headers: { "access-control-allow-origin": "*" },
      });
    },
  );
}

/** In a page or a Worker: what has not gone live. A watch that the example ended itself is fine. */
function unsettled() {
  const states = (globalThis.observed ?? []).map(({ status }) => status);
  return states
    .filter(({ state }) => !["live", "stopped", "paused"].includes(state))
    .map(({ state, error }) => `${state}: ${error?.message}`);
}

export async function runInBrowser({ browser, plane, folder, block, siblings }) {
  await bundle(folder, block, siblings);
  writeFileSync(join(folder, "site/index.html"), pageFor(block));
  // For examples that fetch a token from their own backend.
  writeFileSync(join(folder, "site/token"), "a-token");
  const host = await startHost({ api: plane.url, folder: join(folder, "site") });
  const context = await browser.newContext();
  const logged = [];
  context.on("console", (message) => {
    if (message.type() === "error") logged.push(`${message.text()} ${message.location().url}`);
  });
  try {
    await routePackage(context, host.url);
    const page = await openPage(context, host.url);
    await settle(page, plane, block, () => [...page.errors, ...logged]);
  } finally {
    await context.close();
    host.close();
  }
}

async function settle(page, plane, block, errors) {
  /** Waits for `check`, but gives up at the first error. */
  async function until(check) {
    await eventually(() => errors().length > 0 || check());
    assert.deepEqual(errors(), []);
  }
  const allLive = async () => {
    for (const scope of [page, ...page.workers()]) assert.deepEqual(await scope.evaluate(unsettled), []);
    for (const table of await page.locator("kubetide-table").all())
      assert.ok(await table.getByText(/^live/i).count());
  };
  // A loop over events does not end.
  const endless = block.code.includes("for await");
  await until(() =>
    page.evaluate((endless) => Boolean(endless ? globalThis.given?.size : globalThis.finished), endless),
  );
  if (block.code.includes("new Worker")) {
    await until(async () => (await page.workers()[0]?.evaluate(() => globalThis.observed?.length)) > 0);
  }
  await until(allLive);

  await page.evaluate(async () => {
    globalThis.witness = connect().watch("pods", { namespace: "default" });
    witness.on("deleted", ({ name }) => Object.assign(globalThis, { lastDeleted: name }));
    await witness.ready;
  });
  const name = await churn(plane);
  await until(() => page.evaluate((name) => globalThis.lastDeleted === name, name));
  await page.evaluate(
    () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
  );
  await until(allLive);
}
