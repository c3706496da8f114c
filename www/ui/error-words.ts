// An error in words for the user of a page, who can set no option of the library.
import type { ErrorCode, KubetideError } from "../lib/index.js";

export interface ErrorWords {
  readonly headline: string;
  /** What the user can do, or "". */
  readonly advice: string;
}

type Pair = readonly [headline: string, advice: string];

const ASK_LESS = "Choose fewer namespaces, or a selector.";
const TELL_OWNER = "Tell whoever runs this page.";
const TOO_SLOW: Pair = ["This page cannot keep up with the cluster.", ASK_LESS];
const UNWATCHABLE: Pair = ["This kind cannot be watched.", ""];

const BY_CODE: Record<ErrorCode, Pair> = {
  network: [
    "The cluster cannot be reached.",
    "Check your network and your VPN, and that any proxy still runs.",
  ],
  timeout: ["The cluster does not answer.", "Check your network and your VPN."],
  server: ["The cluster, or the proxy to it, is failing.", "Check your VPN, and whether kubectl works."],
  throttled: ["The cluster has asked this page to wait.", "It may be starting, or busy."],
  unauthorized: ["The cluster does not accept your login.", "Log in again."],
  forbidden: ["You may not read this.", "Ask an administrator for the right."],
  "not-found": ["The cluster does not have this.", "It may not be installed yet."],
  invalid: ["The cluster refused this query.", "Check any selector."],
  protocol: ["The answers are not from Kubernetes.", "A proxy or a login page may be in the way."],
  limit: ["There is more than this page can hold.", ASK_LESS],
  stopped: ["It was stopped.", ""],
};

const CHECK_NODE = "Check the pod's node.";

/** Where a log differs from a watch. */
function logPairFor({ code, fault, retrying, httpStatus }: KubetideError): Pair | undefined {
  switch (fault?.cause) {
    case "node-down":
    case "node-error":
      return [`The log cannot be read${httpStatus ? ` (${httpStatus})` : ""}.`, CHECK_NODE];
    case "node-refusal":
      return [
        "The pod's node refuses the cluster's own request.",
        "Your login is fine. Tell an administrator.",
      ];
    case "log-damaged":
      return ["The log's file on the node is damaged.", "Later lines will still be shown."];
    case "log-silence":
      return ["The log is not arriving.", CHECK_NODE];
    case "log-behind":
      return ["The log is behind.", "Lines may be waiting."];
    case "too-many-pods":
      return ["There are too many pods to follow.", "Choose fewer."];
    case "no-such-container":
      return ["No pod has this container.", `Choose one of ${fault.detail}.`];
  }
  if (code === "forbidden")
    return ["You may not read logs here.", "That takes the right to get pods and pods/log."];
  if (code === "not-found") return [retrying ? "The node has no log for it yet." : "The log is gone.", ""];
  return code === "invalid" || code === "limit" ? ["The log cannot be read.", ""] : undefined;
}

function pairFor({ code, fault, resource, namespace }: KubetideError): Pair {
  if (code === "forbidden" && resource !== "discovery") {
    const where = namespace ? ` in namespace ${namespace}` : "";
    return [
      BY_CODE.forbidden[0],
      `Ask an administrator for the right to list and watch ${resource}${where}.`,
    ];
  }
  switch (fault?.cause) {
    case "behind":
    case "list-expired":
      return TOO_SLOW;
    case "unknown-kind":
      return [`${fault.detail.charAt(0).toUpperCase()}${fault.detail.slice(1)}`, ""];
    case "unavailable-group":
      return [`The API group ${fault.detail} is unavailable.`, "The add-on that serves it may be down."];
    case "unwatchable":
    case "unlistable":
      return UNWATCHABLE;
    case "not-one-kind":
      return ["This is not the name of one kind.", "Name one, such as pods."];
    case "wasm":
    case "no-url":
      return ["This page could not start.", TELL_OWNER];
    default:
      return fault?.httpStatus === 405 ? UNWATCHABLE : BY_CODE[code];
  }
}

export function wordsFor(error: KubetideError): ErrorWords {
  const [headline, advice] = (error.resource === "pods/log" && logPairFor(error)) || pairFor(error);
  return { headline, advice };
}

const IN_BRIEF: Partial<Record<ErrorCode, string>> = {
  forbidden: "no access",
  "not-found": "not served",
  invalid: "refused",
  limit: "too large",
};

/** Why something could not be read, in two or three words. */
export const whyUnread = ({ code }: KubetideError): string => IN_BRIEF[code] ?? "not connected";

/** What a server or a proxy answered, or "". It often names the cure. */
export function answerOf({ fault, httpStatus, serverMessage }: KubetideError): string {
  if (serverMessage) return `The server said: ${serverMessage.replace(/\.?$/, ".")}`;
  return fault?.cause === "api" || fault?.cause === "gateway" ? `The answer was ${httpStatus}.` : "";
}

/** A watch's error as running text. Without the headline, a title nearby must say what the error's code means. */
export function errorText(error: KubetideError, { withHeadline = true } = {}): string {
  const [headline, advice] = pairFor(error);
  const saysMoreThanCode = headline !== BY_CODE[error.code][0];
  return [(withHeadline || saysMoreThanCode) && headline, answerOf(error), advice].filter(Boolean).join(" ");
}
