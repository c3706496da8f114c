// The in-memory server on loopback, with the dashboard and an empty page, all under a strict CSP.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createTestServer } from "kubetide/testing";
import { openPage } from "../support/browser.js";
import { root } from "../support/processes.js";
import { addTable, expectLive } from "./page.js";

const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src data:; connect-src 'self'";
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
};
const WIDGET_PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Widget</title>
  <link rel="icon" href="data:,"><script type="module" src="/dist/element.js"></script><main><h1>Widget</h1></main>`;

/**
 * Starts a site that ends with the test `t`. `files` adds pages by path. The result has the test server's
 * members, and `url`, `requests` (each API request's `url` and `accept`), `watches()` (how many are open),
 * `rewrite` (assign a function to change requests) and `open(path, contextOptions)`.
 */
export async function startSite(t, browser, files = {}) {
  const api = await createTestServer();
  const open = new Set();
  const contexts = [];
  const pages = [];
  const site = { ...api, requests: [], rewrite: (request) => request, watches: () => open.size };

  async function forward(request, response) {
    const asked = { url: request.url, accept: request.headers.accept, method: request.method };
    site.requests.push(asked);
    const { url, accept } = site.rewrite(asked);
    const abort = new AbortController();
    if (/watch=/.test(url)) open.add(response);
    response.on("close", () => {
      open.delete(response);
      abort.abort();
    });
    const reply = await api.fetch(url, { headers: { accept }, signal: abort.signal });
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
    await pipeline(Readable.fromWeb(reply.body), response);
  }

  async function serveFile(path, response) {
    const body = { "/widget.html": WIDGET_PAGE, ...files }[path] ?? (await readFile(join(root, path)));
    response
      .writeHead(200, { "content-type": TYPES[extname(path)], "content-security-policy": POLICY })
      .end(body);
  }

  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, site.url);
    if (/^\/(apis?|version)(\/|$)/.test(pathname)) forward(request, response).catch(() => response.destroy());
    else
      serveFile(pathname === "/" ? "/index.html" : pathname, response).catch(() =>
        response.writeHead(404).end(),
      );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  site.url = `http://127.0.0.1:${server.address().port}`;

  site.open = async (path, options = {}) => {
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
    contexts.push(context);
    const page = await openPage(context, site.url + path);
    pages.push(page);
    return page;
  };
  t.after(async () => {
    for (const context of contexts) await context.close();
    server.closeAllConnections();
    server.close();
    api.close();
    for (const page of pages) assert.deepEqual(page.errors, []);
  });
  return site;
}

/** Starts a site that holds `objects`, and waits for a table on it to be live: by default, of the default pods. */
export async function showTable(t, browser, objects, attributes = {}, contextOptions = {}) {
  const site = await startSite(t, browser);
  for (const object of objects) site.apply(object);
  const page = await site.open("/widget.html", contextOptions);
  const table = await addTable(page, { resource: "pods", namespace: "default", ...attributes });
  await expectLive(table);
  return { site, page, table };
}
