import { requireGlobals } from "../live/globals.js";
import { reportThrown } from "../live/subscribers.js";
import type { ConnectOptions, LogRecord, Sharing } from "../types.js";
import { amount, callback, choice, duration, expect, fields, isName } from "./check.js";

/** The options of `connect`, checked and with their defaults. */
export interface Settings {
  /** With no last slash. */
  url: string;
  headers: ConnectOptions["headers"];
  fetch: ConnectOptions["fetch"];
  credentials: RequestCredentials | undefined;
  webSocket: ConnectOptions["webSocket"];
  /** "fetch" also if a WebSocket would lack the credentials. */
  transport: NonNullable<ConnectOptions["transport"]>;
  initialMs: number;
  maxMs: number;
  maxRetries: number;
  staleAfterMs: number;
  connectTimeoutMs: number;
  maxObjectBytes: number;
  maxDepth: number;
  maxObjects: number;
  persist: { key: string; maxAgeMs: number } | undefined;
  keepMs: number;
  share: Sharing | undefined;
  log: ((level: LogRecord["level"], resource: string, message: string) => void) | undefined;
}

const KNOWN: readonly (keyof ConnectOptions)[] = [
  "url",
  "headers",
  "fetch",
  "credentials",
  "webSocket",
  "transport",
  "backoff",
  "staleAfterMs",
  "connectTimeoutMs",
  "limits",
  "persist",
  "keepMs",
  "share",
  "log",
];
const DAY_MS = 24 * 3_600_000;
/** The shortest watch request lasts a second, so with less than this a quiet watch could not stay live. */
const LEAST_STALE_AFTER_MS = 2000;
const FOR_EVER = 2 ** 32 - 1;

export function readConnectOptions(options: unknown, alsoKnown: readonly string[] = []): Settings {
  requireGlobals(["Headers"]);
  const given = fields(options, "options", [...KNOWN, ...alsoKnown]);
  const backoff = fields(given.backoff, "backoff", ["initialMs", "maxMs", "maxRetries"]);
  const limits = fields(given.limits, "limits", ["maxObjectBytes", "maxDepth", "maxObjects"]);
  const fetch = callback<Settings["fetch"]>(given.fetch, "fetch");
  const headers = given.headers as Settings["headers"];
  expect(typeof headers === "function" || areHeaders(headers), "headers", "valid headers, or a function");
  const credentials = choice(given.credentials, "credentials", ["omit", "same-origin", "include"]);
  const webSocket = callback<Settings["webSocket"]>(given.webSocket, "webSocket");
  const transport = choice(given.transport, "transport", ["auto", "fetch", "websocket"]) ?? "auto";
  // The browser's own WebSocket carries neither headers nor a caller's `fetch`, and always sends cookies.
  const hasSockets = webSocket !== undefined || (!fetch && !headers && credentials !== "omit");
  expect(
    hasSockets || transport !== "websocket",
    "webSocket",
    'given for `transport: "websocket"`, since `headers`, `fetch` and `credentials` do not apply to a WebSocket',
  );
  const initialMs = duration(backoff.initialMs, "backoff.initialMs") ?? 100;
  return {
    url: readUrl(given.url, fetch !== undefined),
    headers,
    fetch,
    credentials,
    webSocket,
    transport: hasSockets ? transport : "fetch",
    initialMs,
    maxMs: duration(backoff.maxMs, "backoff.maxMs") ?? Math.max(30_000, initialMs),
    maxRetries: amount(backoff.maxRetries, "backoff.maxRetries", 0, FOR_EVER) ?? FOR_EVER,
    staleAfterMs: amount(given.staleAfterMs, "staleAfterMs", LEAST_STALE_AFTER_MS, 2 ** 31 - 1) ?? 30_000,
    connectTimeoutMs: duration(given.connectTimeoutMs, "connectTimeoutMs") ?? 30_000,
    maxObjectBytes: amount(limits.maxObjectBytes, "limits.maxObjectBytes", 1, 2 ** 27) ?? 2 ** 24,
    maxDepth: amount(limits.maxDepth, "limits.maxDepth", 1, 10_000) ?? 1000,
    maxObjects: amount(limits.maxObjects, "limits.maxObjects", 1, 10_000_000) ?? 1_000_000,
    persist: readPersist(given.persist),
    keepMs: amount(given.keepMs, "keepMs", 0, 2 ** 31 - 1) ?? 0,
    share: readShare(given.share),
    log: guarded(callback(given.log, "log")),
  };
}

function readPersist(persist: unknown): Settings["persist"] {
  if (persist === undefined) return undefined;
  expect(typeof persist === "object", "persist", 'an object such as { key: "the user\'s name" }');
  const { key, maxAgeMs } = fields(persist, "persist", ["key", "maxAgeMs"]);
  expect(isName(key), "persist.key", "a string that names the user, and is not a token");
  return { key, maxAgeMs: amount(maxAgeMs, "persist.maxAgeMs", 1, Number.MAX_SAFE_INTEGER) ?? DAY_MS };
}

function readShare(share: unknown): Settings["share"] {
  const isSharing = share === undefined || typeof Object(share).sources === "function";
  expect(isSharing, "share", 'what `acrossTabs({ key })` from "kubetide/tabs" gave');
  return share as Settings["share"];
}

export function areHeaders(headers: unknown): boolean {
  try {
    new Headers(headers as HeadersInit);
    return true;
  } catch {
    return false;
  }
}

/**
 * With no page and no `url` this gives "", and each request then fails with a clear error: a module
 * that calls `connect()` must still load during server rendering.
 */
function readUrl(given: unknown, ownFetch: boolean): string {
  const page = globalThis.location?.origin;
  const origin = page?.startsWith("http") ? page : undefined;
  if (given === undefined) return origin ?? (ownFetch ? "http://localhost" : "");
  const wanted = 'an http(s) URL such as "http://127.0.0.1:8001", or a path such as "/k8s"';
  expect(
    given instanceof URL || (typeof given === "string" && /^(\/|\.|\w+:\/\/)/.test(given)),
    "url",
    wanted,
  );
  let url: URL;
  try {
    url = new URL(given, origin && (location.protocol === "blob:" ? origin : location.href));
  } catch {
    expect(!origin && /^[/.]/.test(String(given)), "url", wanted);
    return ownFetch ? new URL(given, "http://localhost").href.replace(/\/+$/, "") : "";
  }
  expect(ownFetch || /^https?:$/.test(url.protocol), "url", wanted);
  const bare = !(url.username || url.password || /[?#]/.test(url.href));
  expect(bare, "url", "free of credentials, query and fragment; a token goes in `headers`");
  return url.href.replace(/\/+$/, "");
}

function guarded(log: ConnectOptions["log"]): Settings["log"] {
  return (
    log &&
    ((level, resource, message) => {
      try {
        log({ level, message, resource });
      } catch (error) {
        reportThrown(error);
      }
    })
  );
}
