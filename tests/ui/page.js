// Reading and driving the widget as a user sees it.
import assert from "node:assert/strict";
import axe from "axe-core";
import { eventually } from "../support/eventually.js";

/** Adds a `<kubetide-table>` with these attributes, and returns its locator. */
export async function addTable(page, attributes) {
  const count = await page.evaluate((attributes) => {
    const table = document.createElement("kubetide-table");
    for (const [name, value] of Object.entries(attributes))
      if (value !== null) table.setAttribute(name, value);
    (document.querySelector("main") ?? document.body).append(table);
    return document.querySelectorAll("kubetide-table").length;
  }, attributes);
  return page.locator("kubetide-table").nth(count - 1);
}

export const setAttributes = (table, attributes) =>
  table.evaluate((element, attributes) => {
    for (const [name, value] of Object.entries(attributes)) {
      if (value === null) element.removeAttribute(name);
      else element.setAttribute(name, value);
    }
  }, attributes);

/** Replaces the page's own styles. */
export const setStyles = (page, css) =>
  page.evaluate((css) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    document.adoptedStyleSheets = [sheet];
  }, css);

/** Starts to collect the details of these events, and returns a function that reads them. */
export async function collect(page, name) {
  await page.evaluate((name) => {
    window[name] = [];
    document.addEventListener(name, ({ detail }) => window[name].push(detail));
  }, name);
  return () => page.evaluate((name) => window[name], name);
}

/** The header, then each row in the DOM, as the text of their cells. */
export const grid = (scope) =>
  scope
    .locator("[role=row]")
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((c) => c.textContent)));

export async function column(scope, name) {
  const [header, ...rows] = await grid(scope);
  return rows.map((row) => row[header.indexOf(name)]);
}

export const expectColumn = (scope, name, expected) =>
  eventually(async () => assert.deepEqual(await column(scope, name), expected));

export const expectText = (locator, pattern) =>
  eventually(async () =>
    assert.match((await locator.allTextContents()).join("\n").replace(/\s+/g, " "), pattern),
  );

export const expectLive = (scope) => expectText(scope.locator("[part=status]").first(), /^Live$/);

/** Runs in the page. A first list of pods arrives but never ends: it lacks its last bracket, or its bookmark. */
export function withholdBookmarks() {
  const realFetch = fetch;
  window.fetch = async (url, init) => {
    const response = await realFetch(url, init);
    if (url.includes("/pods?") && !url.includes("watch=")) {
      const unfinished = new TextEncoder().encode((await response.text()).replace(/\][^\]]*$/, ""));
      return new Response(new ReadableStream({ start: (out) => out.enqueue(unfinished) }), response);
    }
    const transform = (text, out) => out.enqueue(text.replace(/^.*"BOOKMARK".*\n/m, ""));
    const text = response.body
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(new TransformStream({ transform }));
    return new Response(text.pipeThrough(new TextEncoderStream()), response);
  };
}

/** Runs in the page. Replaces each match of a pattern in every response, line by line. */
export function rewriteReplies([pattern, replacement]) {
  const realFetch = fetch;
  window.fetch = async (url, init) => {
    const response = await realFetch(url, init);
    let rest = "";
    const rewrite = (text) => text.replace(new RegExp(pattern, "g"), replacement);
    const lines = new TransformStream({
      transform(chunk, out) {
        const text = rest + chunk;
        const end = text.lastIndexOf("\n") + 1;
        rest = text.slice(end);
        out.enqueue(rewrite(text.slice(0, end)));
      },
      flush: (out) => out.enqueue(rewrite(rest)),
    });
    const text = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(lines);
    return new Response(text.pipeThrough(new TextEncoderStream()), response);
  };
}

export const nextFrames = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

export async function assertAccessible(page, state) {
  // Evaluated by the debugger, so the page's CSP can stay on.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    await page.evaluate(flashesEnded);
    const { violations } = await page.evaluate(() =>
      axe.run({ preload: false, resultTypes: ["violations"] }),
    );
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((n) => `${id}: ${n.html} ${n.failureSummary}`),
    );
    assert.deepEqual(found, [], `${state}, ${colorScheme}`);
  }
}

/** Runs in the page. A flash keeps the colours of the scheme that it began in, so it would mix the two. */
function flashesEnded() {
  const roots = [document];
  for (const root of roots)
    roots.push(...[...root.querySelectorAll("*")].flatMap((node) => node.shadowRoot ?? []));
  const finite = roots
    .flatMap((root) => root.getAnimations())
    .filter((animation) => Number.isFinite(animation.effect.getComputedTiming().endTime));
  return Promise.allSettled(finite.map((animation) => animation.finished)).then(() => {});
}
