// What went wrong, as data. `words.ts` puts it into words for a programmer, and the widget for a page's user.
import type { CauseName } from "../../../build/core/kubetide.js";

/** The causes that the library finds outside a core. */
type LibraryCause =
  | "headers"
  | "out-of-memory"
  | "no-url"
  | "wasm"
  | "unknown-kind"
  | "unavailable-group"
  | "unwatchable"
  | "unlistable"
  | "not-one-kind"
  | "no-connection";

/** The causes that only a log has. Their words are in `www/logs`. */
export type LogCause =
  | "no-pod"
  | "pod-deleted"
  | "pod-replaced"
  | "no-containers"
  | "unknown-container"
  | "container-needed"
  | "not-started"
  | "never-started"
  | "no-previous-log"
  | "no-log"
  | "no-such-container"
  | "too-many-pods"
  | "node-error"
  | "node-down"
  | "node-refusal"
  | "log-damaged"
  | "pod-silence"
  | "log-gone"
  | "log-silence"
  | "log-behind"
  | "unsteady-end";

export type Cause = CauseName | LibraryCause | LogCause;

/** It has no methods, so a plain object with these fields will do, as in a stream of changes. */
export class Fault {
  /** How long the server asked to be left alone. */
  retryAfterMs?: number;

  constructor(
    readonly cause: Cause,
    readonly httpStatus = 0,
    /** What the server said, or the name or figure that the cause is about. */
    readonly detail = "",
    /** What a caller's function or the platform threw. It may hold a token, so it is never quoted. */
    readonly thrown?: unknown,
  ) {}
}

/** 401 if the server does not know the user, as a login redirect says too, and 403 if the user lacks a right. */
export function accessRefusal({ cause, httpStatus }: Fault): 401 | 403 | undefined {
  if (cause === "redirect" || httpStatus === 401) return 401;
  return httpStatus === 403 ? 403 : undefined;
}

const MOST_QUOTED_CHARACTERS = 500;

/** For a reply that is not a success. `body` is its JSON, if it had any. */
export function faultOfReply(
  { status, redirect, retryAfterMs }: { status: number; redirect: boolean; retryAfterMs: number },
  body: unknown,
): Fault {
  if (redirect) return new Fault("redirect", status);
  const { kind, message = "" } = Object(body) as { kind?: unknown; message?: unknown };
  const fault =
    kind === "Status" ? new Fault("api", status, quotable(String(message))) : new Fault("gateway", status);
  fault.retryAfterMs = retryAfterMs;
  return fault;
}

/** As much of a server's text as belongs in a message. */
export function quotable(text: string): string {
  return text.trim().slice(0, MOST_QUOTED_CHARACTERS);
}
