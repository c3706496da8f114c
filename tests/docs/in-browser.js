// Runs the examples of one page side by side in Chromium, on the origin of a real API server.
import assert from "node:assert/strict";
import { join } from "node:path";
import { openPage } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { startHost } from "../support/host.js";
import { root } from "../support/processes.js";
import { churn } from "./cluster.js";
import { buildSite, runnerOf } from "./site.js";

const AT_A_TIME = 4;
const PASSING_POD = /\/pods\/passing-\d+(\/log\?|$)/;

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

/** Resolves with a Map from each of `blocks` that failed to its error. */
export async function runInBrowser({ browser, plane, folder, blocks, loaded }) {
  const host = await startHost({ api: plane.url, folder: await buildSite(folder, blocks, loaded) });
  const failures = new Map();
  try {
    for (let first = 0; first < blocks.length; first += AT_A_TIME) {
      const examples = blocks.slice(first, first + AT_A_TIME).map((block) => new Example(block));
      const each = (step) =>
        Promise.all(
          examples
            .filter(({ block }) => !failures.has(block))
            .map((example) => step(example).catch((error) => failures.set(example.block, error))),
        );
      // The cluster changes only once all have started, so each starts from the same objects.
      await each((example) => example.start(browser, host.url));
      const name = await churn(plane);
      await each((example) => example.hearDeletion(name));
      await Promise.all(examples.map((example) => example.close()));
    }
  } finally {
    host.close();
  }
  return failures;
}

/** One block, in a browser context of its own, so that it shares no connection, lock or storage. */
class Example {
  #context;
  #page;
  #logged = [];

  constructor(block) {
    this.block = block;
  }

  async start(browser, origin) {
    this.#context = await browser.newContext();
    this.#context.on("console", (message) => {
      // The browser prints every 404. That is the right answer to a log that asks for the pod that has just gone.
      if (/status of 404/.test(message.text()) && PASSING_POD.test(message.location().url)) return;
      // Vue only warns of a name that a template does not know.
      if (message.type() === "error" || message.text().startsWith("[Vue warn]"))
        this.#logged.push(`${message.text()} ${message.location().url}`);
    });
    await routePackage(this.#context, origin);
    const page = await openPage(this.#context, `${origin}/${runnerOf(this.block)}.html`);
    this.#page = page;

    // A loop over events does not end.
    const endless = this.block.code.includes("for await");
    await this.#until(() =>
      page.evaluate((endless) => Boolean(endless ? globalThis.given?.size : globalThis.finished), endless),
    );
    if (this.block.code.includes("new Worker")) {
      await this.#until(
        async () => (await page.workers()[0]?.evaluate(() => globalThis.observed?.length)) > 0,
      );
    }
    await this.#untilLive();
    await page.evaluate(async () => {
      globalThis.witness = connect().watch("pods", { namespace: "default" });
      witness.on("deleted", ({ name }) => Object.assign(globalThis, { lastDeleted: name }));
      await witness.ready;
    });
  }

  async hearDeletion(name) {
    await this.#until(() => this.#page.evaluate((name) => globalThis.lastDeleted === name, name));
    await this.#page.evaluate(
      () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
    );
    await this.#untilLive();
  }

  async close() {
    await this.#context?.close();
  }

  /** Waits for `check`, but gives up at the first error. */
  async #until(check) {
    const errors = () => [...this.#page.errors, ...this.#logged];
    await eventually(() => errors().length > 0 || check());
    assert.deepEqual(errors(), []);
  }

  #untilLive() {
    const page = this.#page;
    return this.#until(async () => {
      for (const scope of [page, ...page.workers()]) assert.deepEqual(await scope.evaluate(unsettled), []);
      for (const table of await page.locator("kubetide-table").all())
        assert.ok(await table.getByText(/^live/i).count());
    });
  }
}
