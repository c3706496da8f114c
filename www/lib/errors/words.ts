// The code and the message of each fault, for a programmer: a cure may name an option.
import type { Settings } from "../options/connect.js";
import { type ErrorCode, KubetideError } from "./error.js";
import type { Fault } from "./fault.js";

/** What was being asked for. `plural` is unknown during discovery. */
export interface Subject {
  resource: string;
  namespace: string;
  group?: string;
  plural?: string;
  /** The watch has `pollMs`. */
  polls?: boolean;
  /** A list has worked, so a refusal may be of the watch alone. */
  hasListed?: boolean;
  /** What the message calls it. By default, the resource. */
  title?: string;
  /** The words for faults that are particular to it. */
  describe?(fault: Fault): Words | undefined;
}

export type Words = [code: ErrorCode, message: string];

const NARROW = "narrow the watch with `namespace` or a selector";
const ASK_LESS = `${NARROW}, or ask for less of each object with \`as: "metadata"\``;
const UNWATCHABLE = "this kind cannot be watched. Set `pollMs` to list it at intervals.";
const REFUSED_WASM =
  "Under a Content Security Policy, add 'wasm-unsafe-eval' to script-src. Otherwise check that " +
  "the browser has wasm SIMD, and that any `wasm` option leads to this version's kubetide.wasm.";
export const CHECK_URL = "Check that `url` leads to an API server, such as `kubectl proxy`.";

export function explain(
  fault: Fault,
  subject: Subject,
  settings: Settings,
  retrying: boolean,
): KubetideError {
  const { resource, namespace, title = resource } = subject;
  const [code, words] = subject.describe?.(fault) ?? describe(fault, subject, settings);
  const where = namespace ? ` in namespace "${namespace}"` : "";
  return new KubetideError(code, `${title}${where}: ${words}`, {
    resource,
    namespace: namespace || undefined,
    httpStatus: fault.httpStatus || undefined,
    retrying,
    fault,
  });
}

function describe(fault: Fault, subject: Subject, settings: Settings): Words {
  const { url, maxObjectBytes, maxDepth, maxObjects } = settings;
  const { httpStatus, detail } = fault;
  switch (fault.cause) {
    case "network":
      return ["network", `the connection to ${url} failed${detail && ` (${detail})`}. ${networkCure(url)}`];
    case "cut-short":
      return ["network", `the reply from ${url} ended too soon. Check the timeouts of any proxy on the way.`];
    case "no-answer":
      return [
        "timeout",
        `${url} did not answer within ${settings.connectTimeoutMs} ms. Check the API server, or raise \`connectTimeoutMs\`.`,
      ];
    case "silence":
      return [
        "timeout",
        `${url} has gone silent, so the cache may be behind. Check the network, and that no proxy buffers replies.`,
      ];
    case "redirect":
      return ["unauthorized", `${url} answered with a redirect, as login gateways do. Sign in again.`];
    case "no-url":
      return [
        "invalid",
        'there is no page origin here. Give `connect` a whole `url`, such as "http://127.0.0.1:8001".',
      ];
    case "headers":
      return ["unauthorized", "`headers` threw, or gave an invalid header. See this error's `cause`."];
    case "web-page":
      return ["protocol", `${url} answered ${httpStatus} with an HTML page, not JSON. ${CHECK_URL}`];
    case "unreadable":
      return ["protocol", `${url} sent something that is not valid Kubernetes JSON. ${CHECK_URL}`];
    case "too-large":
      return [
        "limit",
        `an object is larger than ${maxObjectBytes} bytes. Raise \`limits.maxObjectBytes\`, or leave it out with a selector.`,
      ];
    case "too-deep":
      return [
        "limit",
        `an object is nested deeper than ${maxDepth} levels. Raise \`limits.maxDepth\`, or leave it out with a selector.`,
      ];
    case "too-many":
      return [
        "limit",
        `there are more than ${maxObjects} objects. Raise \`limits.maxObjects\`, or ${NARROW}.`,
      ];
    case "out-of-memory":
      return [
        "limit",
        "the wasm ran out of memory. Leave very large objects out with a selector, or lower `limits.maxObjectBytes` to have them reported.",
      ];
    case "behind":
      return [
        "timeout",
        `changes arrive more slowly than the cluster makes them, so the cache is behind. Use a faster link, or ${ASK_LESS}.`,
      ];
    case "list-expired":
      return [
        "timeout",
        `a list took ${detail} s, and by then the server had forgotten its version (410). Use a faster link, or ${ASK_LESS}.`,
      ];
    case "endless-list":
      return [
        "protocol",
        `the pages of a list from ${url} repeat or stay empty. Check that any proxy on the way passes \`continue\` on, and caches nothing.`,
      ];
    case "unavailable-group":
      return [
        "server",
        `the API group ${detail} is unavailable, so its kinds are unknown. Check its server with \`kubectl get apiservices\`.`,
      ];
    case "unknown-kind":
      return ["not-found", detail];
    case "unwatchable":
      return ["invalid", UNWATCHABLE];
    case "unlistable":
      return ["invalid", "this kind cannot be watched or listed. Use `cluster.fetch` for it."];
    case "not-one-kind":
      return [
        "invalid",
        'a watch takes one kind, such as "pods", or one object, such as "pods/web". Use one watch for each kind.',
      ];
    case "no-connection":
      return [
        "limit",
        "the browser's three long-lived connections to this host are in use. End another request that follows, poll instead, or serve the API over HTTP/2.",
      ];
    case "wasm":
      return detail
        ? ["invalid", `the wasm did not load. ${REFUSED_WASM}`]
        : ["network", "the wasm did not load. Check that `wasm` leads to the file kubetide/kubetide.wasm."];
    default:
      return describeStatus(fault, subject, url);
  }
}

/** Who answered with which HTTP status, and what they said. */
export function quoteAnswer({ cause, httpStatus, detail }: Fault, url: string): string {
  return `${cause === "gateway" ? url : "the API server"} answered ${httpStatus}${detail && ` (${detail})`}.`;
}

function describeStatus(fault: Fault, subject: Subject, url: string): Words {
  const { httpStatus } = fault;
  const [fromApi, said] = [fault.cause === "api", quoteAnswer(fault, url)];
  switch (httpStatus) {
    case 400:
    case 422:
      return ["invalid", `${said} ${fromApi ? "Check `labelSelector` and `fieldSelector`." : CHECK_URL}`];
    case 401:
      return ["unauthorized", `${said} Sign in again, or give a valid token in \`headers\`.`];
    case 403:
      return [
        "forbidden",
        `${said} ${grant(subject)}${fromApi ? "" : " A proxy may be the cause: see kubectl proxy's --accept-hosts."}`,
      ];
    case 404:
      return ["not-found", `${said} ${subject.plural ? "Is this kind installed? " : ""}${CHECK_URL}`];
    case 405:
      return ["invalid", `${said} ${fromApi ? refusedVerb(subject) : CHECK_URL}`];
    case 429:
      return [
        "throttled",
        `${said} It asks for a wait, as it does while it starts or is busy. If that lasts, ask for less.`,
      ];
    default:
      return httpStatus >= 500
        ? ["server", `${said} Check that the API server is up and that any proxy can reach it.`]
        : ["protocol", `${said} ${CHECK_URL}`];
  }
}

function refusedVerb({ polls }: Subject): string {
  return polls ? "This kind cannot be listed. Use `cluster.fetch` for it." : `So ${UNWATCHABLE}`;
}

function grant({ group, plural, namespace, polls, hasListed }: Subject): string {
  if (!plural) return "Grant get on /api and /apis, or name the resource as { group, version, plural }.";
  const scope = namespace ? `in namespace "${namespace}"` : "cluster-wide, or set `namespace`";
  return `Grant the verbs list and watch on "${plural}"${group ? ` in API group "${group}"` : ""} ${scope}.${hasListed && !polls ? " If the role may only list, set `pollMs`." : ""}`;
}

/** A browser reports a cross-origin block and a dead server alike. */
function networkCure(url: string): string {
  const page = globalThis.location?.origin;
  if (!page || !url.startsWith("http") || new URL(url).origin === page)
    return "Check the network, and that an API server, such as `kubectl proxy`, is running there.";
  return `If the server is up, the browser blocked a cross-origin request (CORS): serve the page from the same origin, with \`kubectl proxy --www\` or a dev server's proxy.`;
}
