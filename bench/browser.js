import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { root } from "../tests/support/processes.js";

const TRIAL_TIMEOUT_MS = 300_000;

/** Takes the package's entries from another checkout. */
const takePackageFrom = (checkout) => ({
  name: "other-checkout",
  setup(bundler) {
    bundler.onResolve({ filter: /^kubetide(\/|$)/ }, ({ path, kind, resolveDir }) =>
      resolveDir === checkout ? undefined : bundler.resolve(path, { kind, resolveDir: checkout }),
    );
  },
});

/** Bundles the page, as a user's build would, and gives its path in this checkout. */
export async function buildPage(otherCheckout) {
  const folder = otherCheckout ? "build/bench-other/" : "build/bench/";
  const entryPoints = ["page/trials.js", "page/reuse.js"].map((path) =>
    fileURLToPath(new URL(path, import.meta.url)),
  );
  const define = { "process.env.NODE_ENV": '"production"' };
  await build({
    entryPoints,
    outdir: join(root, folder),
    bundle: true,
    splitting: true,
    format: "esm",
    define,
    plugins: otherCheckout ? [takePackageFrom(otherCheckout)] : [],
  });
  writeFileSync(
    join(root, folder, "index.html"),
    '<!doctype html><meta charset="utf-8"><title>bench</title>',
  );
  return folder;
}

/** Gives the page the reading that page/probes.js cannot take by itself. It leaves wasm memory out. */
export async function exposeHeapBytes(page) {
  const devtools = await page.context().newCDPSession(page);
  await page.exposeFunction("heapBytes", async () => {
    // The second collection waits for the buffers that the first one freed in the background.
    await devtools.send("HeapProfiler.collectGarbage");
    await devtools.send("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize } = await devtools.send("Runtime.getHeapUsage");
    return usedSize + backingStorageSize;
  });
}

/** Gives a function that reads how much CPU time the page's main thread has used, in milliseconds. */
export async function mainThreadClock(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "ThreadTime").value;
  };
}

/** Runs one of page/trials.js in a new renderer, so that no trial inherits a heap or compiled code. */
export async function runInPage(browser, url, { trial, ...request }) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  let timer;
  try {
    await exposeHeapBytes(page);
    if (trial === "reactTable") await page.exposeFunction("mainThreadMs", await mainThreadClock(page));
    const broken = new Promise((_, reject) => {
      page.on("pageerror", reject);
      timer = setTimeout(reject, TRIAL_TIMEOUT_MS, new Error(`the ${trial} trial never ended`));
    });
    page.on("console", (message) => message.text().includes("kubetide") && console.error(message.text()));
    await page.goto(url);
    const run = async ([name, options]) => (await import(`${location.href}trials.js`))[name](options);
    return await Promise.race([page.evaluate(run, [trial, request]), broken]);
  } finally {
    clearTimeout(timer);
    await page.close();
  }
}
