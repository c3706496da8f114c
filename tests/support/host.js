import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, request } from "node:http";
import { connect } from "node:net";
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
 * - `api`: the origin of a kubectl proxy; it gets /api and /apis, under any path prefix, and WebSockets
 * - `folder`: the files to serve, or `site`: the origin that gets every other request
 * - `headers`: added to each file, such as a CSP
 */
export async function startHost({ api, folder, site, headers = {} }) {
  const server = createServer(async (incoming, response) => {
    const { pathname } = new URL(incoming.url, "http://host");
    const apiPath = apiPathOf(incoming);
    // The proxy has credentials of its own, and would prefer those of the request.
    if (apiPath) return forward(api + apiPath, { accept: incoming.headers.accept ?? "*/*" }, response);
    if (site) return forward(site + incoming.url, incoming.headers, response);
    const path = join(folder, pathname.replace(/\/$/, "/index.html"));
    const body = await readFile(path).catch(() => undefined);
    if (!body) return response.writeHead(pathname === "/favicon.ico" ? 204 : 404).end();
    const type = TYPES[extname(path)] ?? "text/plain";
    response
      .writeHead(200, { "content-type": type.replace(/^text.*/, "$&; charset=utf-8"), ...headers })
      .end(body);
  });
  server.on("upgrade", (incoming, socket) => tunnel(api, incoming, socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

function apiPathOf({ url }) {
  const { pathname, search } = new URL(url, "http://host");
  return /\/apis?(\/.*)?$/.exec(pathname)?.[0].concat(search);
}

function tunnel(api, incoming, socket) {
  const { hostname, port } = new URL(api);
  const peer = connect(port, hostname);
  const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${value}\r\n`);
  peer.write(`GET ${apiPathOf(incoming) ?? incoming.url} HTTP/1.1\r\n${headers.join("")}\r\n`);
  pipeline(socket, peer, () => peer.destroy());
  pipeline(peer, socket, () => socket.destroy());
}

/** Answers `response` with what a GET of `url` gives, as it arrives. */
export function forward(url, headers, response) {
  const outgoing = request(url, { headers, agent: false }, (answer) => {
    const { connection: _, ...passed } = answer.headers;
    response.writeHead(answer.statusCode, passed).flushHeaders();
    pipeline(answer, response, () => {});
  });
  outgoing.on("error", () => response.destroy()).end();
  response.on("close", () => outgoing.destroy());
}
