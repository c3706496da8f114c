// Decides what may pass. Whatever passes runs with the user's credentials, so each rule lists what is
// allowed, and the rest is refused.
import type { IncomingMessage } from "node:http";
import type { Refusal } from "./reply.js";

const forbidden = (message: string): Refusal => ({ code: 403, message });

/** Refuses other origins and writes. */
export function checkCaller({ method, headers }: IncomingMessage): Refusal | undefined {
  // A site can point its own name at 127.0.0.1, and is then of the same origin by the browser's rules.
  // Any port is fine, so that an SSH tunnel works.
  if (!/^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(headers.host ?? "")) {
    return forbidden("kubetide answers only at 127.0.0.1 and localhost");
  }
  // Browsers let any page open a WebSocket to any host; only the Origin tells.
  if (headers.origin !== undefined && headers.origin !== `http://${headers.host}`) {
    return forbidden("kubetide answers only its own page, not another origin");
  }
  if (method !== "GET" && method !== "HEAD") return { code: 405, message: "kubetide only reads" };
  return undefined;
}

/** Allows discovery, getting, listing and watching objects, and reading a pod's log. */
export function checkApiRequest(request: IncomingMessage): Refusal | undefined {
  // A <script> or an <img> on another site sends no Origin.
  if (!["same-origin", "none"].includes(String(request.headers["sec-fetch-site"] ?? "none"))) {
    return forbidden("kubetide answers only its own page, not another origin");
  }
  const segments = segmentsOf(request);
  if (readsObjects(segments) || readsLog(segments)) return undefined;
  return forbidden(
    "kubetide only reads objects and logs: exec, attach, port-forward, proxy and other subresources are refused",
  );
}

/** Allows a WebSocket only for a watch. */
export function checkUpgrade(request: IncomingMessage): Refusal | undefined {
  const query = new URLSearchParams(request.url?.slice(pathOf(request).length));
  const isWatch = ["1", "true"].includes(query.get("watch") ?? "") && !readsLog(segmentsOf(request));
  if (isWatch && request.headers.upgrade?.toLowerCase() === "websocket") return undefined;
  return forbidden("kubetide upgrades a connection only to a WebSocket, and only for a watch");
}

/** The path as it was sent. `URL` would resolve dots that the upstream may read otherwise. */
export function pathOf(request: IncomingMessage): string {
  return request.url?.split("?", 1)[0] ?? "";
}

/** The decoded segments of the path, or none if any is empty or could be read in two ways. */
function segmentsOf(request: IncomingMessage): string[] {
  const [start, ...segments] = pathOf(request).replace(/\/$/, "").split("/").map(plainSegment);
  return start === "" && segments.every((segment): segment is string => !!segment) ? segments : [];
}

function readsLog(segments: string[]): boolean {
  return /^api\/v1\/namespaces\/[^/]+\/pods\/[^/]+\/log$/.test(segments.join("/"));
}

function readsObjects([top, ...segments]: string[]): boolean {
  if (top === "version") return segments.length === 0;
  if (top !== "api" && top !== "apis") return false;
  // What follows the group and version is [namespaces/NAMESPACE/]PLURAL[/NAME], and then a subresource.
  const rest = segments.slice(top === "api" ? 1 : 2);
  const target = rest[0] === "namespaces" && rest.length > 2 ? rest.slice(2) : rest;
  return target.length <= 2 && rest[0] !== "proxy";
}

/** Decodes a segment, unless a later hop could take it for several, or for a step up. */
function plainSegment(raw: string): string | undefined {
  try {
    const segment = decodeURIComponent(raw);
    return /^\.\.?$|[/\\%#]/.test(segment) ? undefined : segment;
  } catch {
    return undefined;
  }
}
