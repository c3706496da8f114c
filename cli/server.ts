// The one open port: the dashboard's files, and the clusters behind the guard.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { CommandError } from "./error.js";
import { checkApiRequest, checkCaller, checkUpgrade, pathOf } from "./guard.js";
import { DEFAULT_PORT } from "./options.js";
import { type Refusal, refuse, refuseUpgrade } from "./reply.js";

/** What answers API requests: kubectl proxy, or the demo. */
export interface Backend {
  handle(request: IncomingMessage, response: ServerResponse): void;
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
}

export interface Cluster {
  /** The name of its context. */
  name: string;
  /** Whether the page opens on it. Its API is at the root, and the others' are under a prefix. */
  isFirst: boolean;
  /** The namespace to show first. */
  namespace: string | undefined;
  backend: Backend;
}

/** The body of /kubetide.json, from which the dashboard learns which clusters it can show. */
export interface ClusterInfo {
  demo: boolean;
  context?: string | undefined;
  namespace?: string | undefined;
  /** `url` is the option of `connect`. */
  contexts: { name: string; url: string; namespace?: string | undefined }[];
}

const PREFIX = /^\/contexts\/[\w-]+(?=\/)/;

/** A name can be any text. In base64url it is one plain segment, and the same at every start. */
function urlOf({ name, isFirst }: Cluster): string {
  return isFirst ? "/" : `/contexts/${Buffer.from(name).toString("base64url")}`;
}

export function clusterInfo(clusters: Cluster[], demo: boolean): ClusterInfo {
  const first = clusters.find(({ isFirst }) => isFirst);
  return {
    demo,
    context: demo ? undefined : first?.name,
    namespace: first?.namespace,
    contexts: clusters.map((cluster) => ({
      name: cluster.name,
      url: urlOf(cluster),
      namespace: cluster.namespace,
    })),
  };
}

const UNKNOWN_CONTEXT: Refusal = {
  code: 403,
  message: "kubetide was not started with this context. Start it again, and name the context with --context.",
};

const POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
];

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": POLICY.join("; "),
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

function dashboardFiles(packageRoot: URL, info: ClusterInfo) {
  const file = (path: string, type: string) => ({ type, body: readFileSync(new URL(path, packageRoot)) });
  return new Map<string, { type: string; body: Buffer | string }>([
    ["/", file("index.html", "text/html")],
    ["/dist/dashboard.js", file("dist/dashboard.js", "text/javascript")],
    ["/dist/dashboard.css", file("dist/dashboard.css", "text/css")],
    ["/kubetide.json", { type: "application/json", body: JSON.stringify(info) }],
  ]);
}

export function createDashboardServer(packageRoot: URL, info: ClusterInfo, clusters: Cluster[]): Server {
  const files = dashboardFiles(packageRoot, info);
  const backends = new Map(clusters.map((cluster) => [urlOf(cluster), cluster.backend]));
  /** Takes the prefix off the request, so that the guard and the backend see the same path. */
  const route = (request: IncomingMessage): Backend | undefined => {
    const [prefix = ""] = PREFIX.exec(pathOf(request)) ?? [];
    request.url = request.url?.slice(prefix.length);
    return backends.get(prefix || "/");
  };

  const server = createServer((request, response) => {
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    const file = files.get(pathOf(request));
    const backend = route(request);
    const refusal = checkCaller(request) ?? (file ? undefined : checkApiRequest(request));
    if (refusal || !backend) refuse(response, refusal ?? UNKNOWN_CONTEXT);
    else if (file) response.writeHead(200, { "content-type": `${file.type}; charset=utf-8` }).end(file.body);
    else backend.handle(request, response);
  });
  return server.on("upgrade", (request, socket, head) => {
    // Node has let go of this socket, so a reset would otherwise be an uncaught error.
    socket.on("error", () => socket.destroy());
    const backend = route(request);
    const refusal = checkCaller(request) ?? checkApiRequest(request) ?? checkUpgrade(request);
    if (refusal || !backend) refuseUpgrade(socket, refusal ?? UNKNOWN_CONTEXT);
    else backend.upgrade(request, socket, head);
  });
}

/** Listens on loopback and returns the port. With none chosen, the default keeps bookmarks working. */
export async function listen(server: Server, port: number | undefined): Promise<number> {
  try {
    await once(server.listen(port ?? DEFAULT_PORT, "127.0.0.1"), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if (port === undefined) return listen(server, 0);
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "EADDRINUSE" ? "is in use" : `cannot be opened (${message})`;
    throw new CommandError(`port ${port} ${cause}. Choose another with --port, or leave --port out.`);
  }
}
