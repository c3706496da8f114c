// `cluster.fetch`: a caller's own request, with the cluster's URL, credentials and connection budget.

import { unlessAborted } from "../abort.js";
import { Fault } from "../errors/fault.js";
import { explain } from "../errors/words.js";
import { expect, isRecord, readSignal } from "../options/check.js";
import { areHeaders, type Settings } from "../options/connect.js";
import type { Http } from "./http.js";

export interface FetchServices {
  http: Http;
  settings: Settings;
  /** Aborts when the cluster is closed, with the error for that. */
  closed: AbortSignal;
  /** Makes this cluster's watches let go of their connections, and ask for new ones. */
  renewWatches(): void;
}

export async function clusterFetch(
  path: unknown,
  init: RequestInit = {},
  services: FetchServices,
): Promise<Response> {
  const { http, settings, closed } = services;
  expect(typeof path === "string", "path", 'a string such as "/api/v1/namespaces/default/pods/web"');
  expect(isRecord(init as unknown), "init", "an object, as for `fetch`");
  expect(areHeaders(init.headers), "init.headers", "valid headers");
  const given = readSignal(init.signal ?? undefined);
  const signal = given ? AbortSignal.any([closed, given]) : closed;
  try {
    if (!settings.url) throw new Fault("no-url");
    const target = readTarget(path, settings.url);
    const send = (): Promise<Response> => unlessAborted(signal, http.send(target, { ...init, signal }));
    return await (isStreaming(target) ? holdingConnection(send, signal, services) : send());
  } catch (error) {
    if (signal.aborted) throw signal.reason;
    if (!(error instanceof Fault)) throw error;
    throw explain(error, { resource: path.replace(/[?#].*/s, ""), namespace: "" }, settings, false);
  }
}

/** The path and the query, normalised. */
function readTarget(path: string, base: string): string {
  const wanted =
    'a path inside the cluster\'s URL, such as "/api/v1/pods", with no host and no ".." that leaves it';
  expect(!/^\s*([a-z][\w+.-]*:|[/\\]\s*[/\\])/i.test(path), "path", wanted);
  const url = new URL(`${base}/${path.trim().replace(/^\//, "")}`);
  url.hash = "";
  // A proxy may decode an escaped slash, and then read what is beside it as "..".
  const hidesParent = /(\/|%2f|%5c|\\)(\.|%2e){2}($|\/|%2f|%5c|\\|;)/i.test(url.pathname);
  const target = url.href.slice(base.length);
  expect(url.href.startsWith(`${base}/`) && !hidesParent, "path", wanted);
  return target;
}

/** The API server takes any value but "false" and "0" as true. */
function isStreaming(target: string): boolean {
  const query = new URLSearchParams(target.replace(/^[^?]*/, ""));
  return ["follow", "watch"].some((name) => !/^(false|0)$/i.test(query.get(name) ?? "false"));
}

/** Sends once a long-lived connection is free, and frees it when the body ends or is cancelled. */
async function holdingConnection(
  send: () => Promise<Response>,
  signal: AbortSignal,
  { http, renewWatches }: FetchServices,
): Promise<Response> {
  const done = new AbortController();
  const release = (): void => done.abort();
  try {
    if (!(await http.budget.acquireForCaller(AbortSignal.any([signal, done.signal]), renewWatches)))
      throw new Fault("no-connection");
    const response = await send();
    // A browser gives these an empty body, but lets no Response be made with one.
    if (!(response.body instanceof ReadableStream) || [204, 205, 304].includes(response.status)) {
      release();
      return response;
    }
    const { readable, writable } = new TransformStream();
    response.body.pipeTo(writable, { signal }).then(release, release);
    return Object.defineProperty(new Response(readable, response), "url", { value: response.url });
  } catch (error) {
    release();
    throw error;
  }
}
