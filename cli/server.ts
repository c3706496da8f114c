// The one open port: the dashboard's files, and the clusters behind the guard.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { CommandError } from "./error.js";
import { checkApiRequest, checkCaller, checkUpgrade, pathOf } from "./guard.js";
import type { ContextInfo } from "./identity.js";
import { DEFAULT_PORT, type Options } from "./options.js";
import { type Refusal, refuse, refuseUpgrade } from "./reply.js";

/** What answers API requests: kubectl proxy, or the demo. */
export interface Backend {
  handle(request: IncomingMessage, response: ServerResponse): void;
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
}

export interface ServedContext {
  /** As the kubeconfig has it now. */
  info(): ContextInfo;
  /** Whether the page opens on it. Its API is also at the root, for programs. */
  isFirst: boolean;
  /** For a request that came by `url`, or by the root. */
  backend(url: string | undefined): Backend;
}

const PREFIX = /^\/contexts\/[\w-]+(?=\/)/;

/** The body of /kubetide.json, from which the dashboard learns which clusters it can show. */
export function clusterInfo(clusters: ServedContext[], { demo = false, namespace }: Options) {
  const contexts = clusters.map(({ info }) => ({ ...info(), ...(namespace && { namespace }) }));
  const first = contexts[clusters.findIndex(({ isFirst }) => isFirst)];
  return { demo, context: demo ? undefined : first?.name, namespace: first?.namespace, contexts };
}

const UNKNOWN_CONTEXT: Refusal = {
  code: 403,
  message:
    "kubetide was not started with this context, or the context now means another cluster or user. /kubetide.json lists those that it serves.",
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

function dashboardFiles(packageRoot: URL, info: () => object) {
  const file = (path: string, type: string) => {
    const contents = readFileSync(new URL(path, packageRoot));
    return { type, body: () => contents };
  };
  return new Map<string, { type: string; body(): Buffer | string }>([
    ["/", file("index.html", "text/html")],
    ["/dist/dashboard.js", file("dist/dashboard.js", "text/javascript")],
    ["/dist/dashboard.css", file("dist/dashboard.css", "text/css")],
    ["/kubetide.json", { type: "application/json", body: () => JSON.stringify(info()) }],
  ]);
}

export function createDashboardServer(packageRoot: URL, clusters: ServedContext[], options: Options): Server {
  const files = dashboardFiles(packageRoot, () => clusterInfo(clusters, options));
  /** Takes the prefix off the request, so that the guard and the backend see the same path. */
  const route = (request: IncomingMessage): Backend | undefined => {
    const [prefix] = PREFIX.exec(pathOf(request)) ?? [];
    request.url = request.url?.slice(prefix?.length);
    return clusters.find(({ info, isFirst }) => (prefix ? info().url === prefix : isFirst))?.backend(prefix);
  };

  const server = createServer((request, response) => {
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    const file = files.get(pathOf(request));
    const backend = route(request);
    const refusal = checkCaller(request) ?? (file ? undefined : checkApiRequest(request));
    if (refusal || !backend) refuse(response, refusal ?? UNKNOWN_CONTEXT);
    else if (file)
      response.writeHead(200, { "content-type": `${file.type}; charset=utf-8` }).end(file.body());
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
