import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, request } from "node:http";
import { extname, join } from "node:path";
import { pipeline } from "node:stream";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

/**
 * Stands for a user's own web server, which puts a site and the API on one origin. Resolves with
 * `{ url, close() }`.
 * - `api`: the origin of a kubectl proxy; it gets /api and /apis, under any path prefix
 * - `folder`: the files to serve, or `site`: the origin that gets every other request
 * - `headers`: added to each file, such as a CSP
 */
export async function startHost({ api, folder, site, headers = {} }) {
  const server = createServer(async (incoming, response) => {
    const { pathname, search } = new URL(incoming.url, "http://host");
    const apiPath = /\/apis?(\/.*)?$/.exec(pathname)?.[0];
    // The proxy has credentials of its own, and would prefer those of the request.
    if (apiPath)
      return forward(api + apiPath + search, { accept: incoming.headers.accept ?? "*/*" }, response);
    if (site) return forward(site + incoming.url, incoming.headers, response);
    const path = join(folder, pathname.replace(/\/$/, "/index.html"));
    const body = await readFile(path).catch(() => undefined);
    if (!body) return response.writeHead(pathname === "/favicon.ico" ? 204 : 404).end();
    const type = TYPES[extname(path)] ?? "text/plain";
    response
      .writeHead(200, { "content-type": type.replace(/^text.*/, "$&; charset=utf-8"), ...headers })
      .end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

function forward(url, headers, response) {
  const outgoing = request(url, { headers, agent: false }, (answer) => {
    const { connection: _, ...passed } = answer.headers;
    response.writeHead(answer.statusCode, passed).flushHeaders();
    pipeline(answer, response, () => {});
  });
  outgoing.on("error", () => response.destroy()).end();
  response.on("close", () => outgoing.destroy());
}
