import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { splitPages } from "./page/source.js";

const CHUNK_BYTES = 65_536;

async function write(response, bytes) {
  for (let offset = 0; offset < bytes.length && !response.destroyed; offset += CHUNK_BYTES) {
    if (!response.write(bytes.subarray(offset, offset + CHUNK_BYTES))) await once(response, "drain");
  }
}

function listFor(scenario, query) {
  scenario.split ??= splitPages(scenario.pages);
  return query.has("limit") ? scenario.split[Number(query.get("continue"))] : scenario.list;
}

/** Serves `folder`, and the scenario that is on `stage`: whole to a page, or as an API server to Node. */
export async function startServer(folder, stage) {
  const server = createServer((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, "http://localhost");
    const file = join(folder, basename(pathname) || "index.html");
    const part = pathname.startsWith("/scenario/") && stage.scenario[pathname.slice("/scenario/".length)];
    if (existsSync(file)) {
      const type = pathname === "/" ? "text/html" : "text/javascript";
      response.writeHead(200, { "content-type": type }).end(readFileSync(file));
    } else if (part) {
      response.writeHead(200, { "content-length": part.length, "cache-control": "no-store" }).end(part);
    } else if (pathname === "/api/v1/pods") {
      response.writeHead(200, { "content-type": "application/json" }).flushHeaders();
      if (!query.has("watch")) write(response, listFor(stage.scenario, query)).then(() => response.end());
    } else {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
