// What can go wrong with a log, and the words for it.
import { KubetideError } from "../lib/error.js";
import type { ErrorCode } from "../lib/index.js";
import { retryAfterMs } from "../lib/net/retry-after.js";
import type { Settings } from "./options.js";

interface Details {
  /** Trying again would not help. */
  final?: boolean;
  httpStatus?: number;
  retryAfterMs?: number;
  /** The node answered that it has no such log. */
  noLog?: boolean;
  cause?: unknown;
}

/** A failure, before it is given the pod's name. */
export class Problem extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: Details = {},
  ) {
    super(message);
  }

  /** Whether the other side said no, as opposed to being out of reach. */
  get isRefusal(): boolean {
    return this.code === "unauthorized" || this.code === "forbidden";
  }

  toError({ namespace, pod }: Settings): KubetideError {
    const { final, httpStatus, cause } = this.details;
    const message = `the log of pod "${pod}" in namespace "${namespace}": ${this.message}`;
    const error = new KubetideError(this.code, message, {
      resource: "pods/log",
      namespace,
      httpStatus,
      retrying: !final,
    });
    if (cause !== undefined) Object.defineProperty(error, "cause", { value: cause });
    return error;
  }
}

const CHECK_URL = "Check that `url` leads to an API server.";
const MOST_QUOTED_CHARACTERS = 500;
const DAY_MS = 86_400_000;

/** For what `cluster.fetch` or a body's reader threw. */
export function thrownProblem(thrown: unknown): Problem {
  if (thrown instanceof Problem) return thrown;
  if (thrown instanceof Error && thrown.name === "KubetideError") {
    const { code, message, resource, cause } = thrown as KubetideError;
    return new Problem(code, message.replace(`${resource}: `, ""), {
      final: code === "invalid" || code === "stopped",
      cause,
    });
  }
  return new Problem("network", "the connection broke. Check the network, and any proxy on the way.", {
    cause: thrown,
  });
}

/** For a reply with a status other than 200. */
export function replyProblem({ status: httpStatus, headers }: Response, body: string): Problem {
  const status = parseJson(body) as { kind?: unknown; message?: unknown } | undefined;
  const fromApi = status?.kind === "Status";
  const quoted = fromApi ? ` (${String(status.message).trim().slice(0, MOST_QUOTED_CHARACTERS)})` : "";
  const problem = (code: ErrorCode, cure: string, noLog = false): Problem =>
    new Problem(code, `the server answered ${httpStatus}${quoted}. ${cure}`, {
      httpStatus,
      retryAfterMs: Math.min(DAY_MS, retryAfterMs(headers)),
      noLog,
    });

  if (httpStatus === 204) return problem("not-found", "The pod has no node yet.", true);
  // A browser gives a redirect that it did not follow the status 0.
  if (httpStatus === 0 || (httpStatus >= 300 && httpStatus < 400)) {
    return new Problem(
      "unauthorized",
      "the server answered with a redirect, as login gateways do. Sign in again.",
    );
  }
  if (httpStatus === 401)
    return problem("unauthorized", "Sign in again, or give a valid token in `headers`.");
  if (httpStatus === 403)
    return problem("forbidden", 'Grant the verb get on "pods" and "pods/log" in this namespace.');
  if (httpStatus === 429) return problem("throttled", "It is overloaded; follow fewer logs, or wait.");
  if (httpStatus >= 500) return problem("server", "Check that the API server and the pod's node are up.");
  if (fromApi && [400, 404].includes(httpStatus))
    return problem("not-found", "Check the pod's status.", true);
  return problem("protocol", CHECK_URL);
}

/** For text with no timestamp in a reply of 200. That is how a kubelet reports a failure to read a log. */
export function untimedProblem(text: string): Problem {
  if (text.trimStart().startsWith("<")) return unreadable("a log");
  const said = text.slice(0, MOST_QUOTED_CHARACTERS);
  return new Problem("server", `the node sent "${said}" in place of a log. Check its kubelet.`, {
    noLog: true,
  });
}

export function unreadable(expected: string): Problem {
  return new Problem("protocol", `the reply is not ${expected}. ${CHECK_URL}`);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
