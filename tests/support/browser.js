import { chromium } from "playwright-core";
import { CHROMIUM_FLAGS, findChromium } from "../../scripts/tools/browsers.js";

const launchOptions = ({ args = [], ...options } = {}) => ({
  executablePath: findChromium(),
  args: [...CHROMIUM_FLAGS, ...args],
  ...options,
});

/**
 * Resolves with Playwright's `Browser` for a headless Chromium. Call `close()` when done. Under `npm test` the
 * browser may have served earlier files, whose contexts are gone. With `options`, those of Playwright's `launch`,
 * it is always a new one.
 */
export function launchBrowser(options) {
  const shared = process.env.KUBETIDE_SHARED_BROWSER;
  return shared && !options ? chromium.connect(shared) : chromium.launch(launchOptions(options));
}

/** Starts a Chromium that `launchBrowser` can connect to, and resolves with Playwright's `BrowserServer`. */
export async function startBrowserServer() {
  return chromium.launchServer(launchOptions({ host: "127.0.0.1" }));
}

/**
 * Opens `url` in a new tab and resolves with Playwright's `Page`. `page.errors` collects the messages of
 * uncaught exceptions and CSP violations. Tabs opened on one `BrowserContext` share connections and locks,
 * as a user's tabs do; those opened on a `Browser` share nothing.
 */
export async function openPage(browserOrContext, url) {
  const page = await browserOrContext.newPage();
  page.setDefaultTimeout(60_000);
  page.errors = [];
  page.on("pageerror", (error) => page.errors.push(error.message));
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) page.errors.push(message.text());
  });
  await page.goto(url);
  return page;
}

/**
 * Opens an empty page on a server that has the checkout under /static/, such as `plane.url`. In it,
 * `await import("kubetide")` works, and so do the /slim, /element and /testing entries.
 */
export function openBlankPage(browserOrContext, origin) {
  return openPage(browserOrContext, `${origin}/static/tests/support/blank.html`);
}
