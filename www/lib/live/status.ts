// Every status is made here. Only evidence from a core or a log grants `live`; these functions can take it away.
import { isRefusal, type KubetideError } from "../errors/error.js";
import type { Cause } from "../errors/fault.js";
import type { StatusReason, WatchState, WatchStatus } from "../types.js";

/** What a core, a log or the lookup of a kind last said of itself. Times are in epoch milliseconds. */
export interface Progress {
  state: Exclude<WatchState, "stopped">;
  attempt: number;
  loaded: number;
  retryAt?: number | undefined;
  lastContact?: number | undefined;
  /** Lists stand in for a watch. */
  isPolling?: boolean;
  /** A `limit` leaves objects out. */
  more?: boolean;
  /** The connection broke or a try failed, though that may not have been worth an error. */
  isReconnecting?: boolean;
}

/** All that the status of a log, or of one namespace of a watch, depends on. */
export interface Facts {
  progress: Progress;
  error?: KubetideError | undefined;
  /** The error to give when the evidence has grown too old, and nothing has failed. */
  errorWhenAged?: KubetideError;
  /** It shows something besides a first load, perhaps a saved state. */
  hasState?: boolean;
  /** When it began to show a saved state that the server has yet to confirm. */
  restoredAt?: number | undefined;
  /** The core has been told to disconnect, and has not answered yet. */
  isInterrupted?: boolean | undefined;
  isPaused?: boolean;
  staleAfterMs: number;
  pollMs?: number | undefined;
}

export function deriveStatus(facts: Facts, now: number): WatchStatus {
  const { progress } = facts;
  const { loaded, lastContact, more } = progress;
  if (facts.isPaused && progress.state !== "failed")
    return makeStatus("paused", { loaded, lastContact, more });
  const state = deriveState(facts, now);
  const error = facts.error ?? (state === "stale" ? facts.errorWhenAged : undefined);
  const reason = error
    ? errorReason(error, progress)
    : state === "stale"
      ? quietReason(facts, now)
      : undefined;
  return makeStatus(state, {
    ...progress,
    error,
    reason,
    pollMs: progress.isPolling ? facts.pollMs : undefined,
  });
}

function deriveState({ progress, hasState, isInterrupted, staleAfterMs }: Facts, now: number): WatchState {
  const { state, lastContact = now } = progress;
  // After a sleep, no timer may have run yet.
  if (state === "live") return isInterrupted || now - lastContact > staleAfterMs ? "stale" : state;
  return hasState && state !== "failed" ? "stale" : state;
}

const LATE: readonly (Cause | undefined)[] = ["behind", "list-expired", "log-behind"];

function errorReason(error: KubetideError, { isReconnecting }: Progress): StatusReason | undefined {
  const cause = error.fault?.cause;
  // The empty log of a container that has yet to start lacks nothing.
  if (cause === "not-started") return undefined;
  if (isRefusal(error)) return "refused";
  // A core also reports silence when its evidence has merely aged, as during a slow list.
  const isLate = cause === "silence" ? !isReconnecting : LATE.includes(cause);
  return isLate ? "behind" : "reconnecting";
}

/** Why it is stale though there is no error. */
function quietReason(
  { progress, restoredAt, isInterrupted, staleAfterMs }: Facts,
  now: number,
): StatusReason {
  if (restoredAt !== undefined) return now - restoredAt < staleAfterMs ? "restoring" : "behind";
  return isInterrupted || progress.isReconnecting ? "reconnecting" : "behind";
}

type Fields = { [K in keyof WatchStatus]?: WatchStatus[K] | undefined };

/** A status without the fields that have no value. */
export function makeStatus(state: WatchState, fields: Fields = {}): WatchStatus {
  const { reason, error, attempt = 0, retryAt, lastContact, loaded = 0, pollMs, more } = fields;
  return {
    state,
    ...(reason && { reason }),
    ...(error && { error }),
    attempt,
    ...(retryAt !== undefined && { retryAt }),
    ...(lastContact !== undefined && { lastContact }),
    loaded,
    ...(pollMs !== undefined && { pollMs }),
    ...(more && { more }),
  };
}

export function failedStatus(error: KubetideError): WatchStatus {
  return makeStatus("failed", { error, reason: "refused", attempt: 1 });
}

export function stoppedStatus({ loaded, lastContact, more }: WatchStatus): WatchStatus {
  return makeStatus("stopped", { loaded, lastContact, more });
}

/** `end` as the last status of what had the status `before`: each of its namespaces ends in the same way. */
export function endOf(before: WatchStatus, end: WatchStatus): WatchStatus {
  if (!before.namespaces || end.namespaces) return end;
  return {
    ...end,
    namespaces: Object.fromEntries(Object.keys(before.namespaces).map((name) => [name, end])),
  };
}

/** For a reader that has yet to show what is live: it is `syncing`, or it shows earlier rows and is `stale`. */
export function withoutLive(status: WatchStatus, state: "syncing" | "stale"): WatchStatus {
  const parts = Object.entries(status.namespaces ?? {}).map(([name, part]) => [
    name,
    withoutLive(part, state),
  ]);
  return {
    ...status,
    ...(status.state === "live" && { state, ...(state === "stale" && { reason: "restoring" }) }),
    ...(status.namespaces && { namespaces: Object.fromEntries(parts) }),
  };
}

/** For what is built from a source: trouble counts at once, but `live` only once what is shown was live. */
export function asShown(current: WatchStatus, shown: WatchStatus): WatchStatus {
  return current.state === "live" && shown.state !== "live" ? shown : current;
}

const WORST_STATE_FIRST: readonly WatchState[] = [
  "failed",
  "stopped",
  "stale",
  "paused",
  "connecting",
  "syncing",
];
const WORST_REASON_FIRST: readonly StatusReason[] = ["refused", "behind", "reconnecting", "restoring"];

/** A summary of separate things: the worst state and the worst reason, and as old as the oldest. With none it is live. */
export function worstStatus(parts: readonly WatchStatus[]): WatchStatus {
  const earliest = (field: "retryAt" | "lastContact"): number | undefined => {
    const time = parts.reduce((least, part) => Math.min(least, part[field] ?? Infinity), Infinity);
    return time === Infinity ? undefined : time;
  };
  const state = WORST_STATE_FIRST.find((state) => parts.some((part) => part.state === state));
  const reason = WORST_REASON_FIRST.find((reason) => parts.some((part) => part.reason === reason));
  return makeStatus(state ?? "live", {
    reason,
    error: (parts.find((part) => part.error && part.reason === reason) ?? parts.find((part) => part.error))
      ?.error,
    attempt: parts.reduce((most, { attempt }) => Math.max(most, attempt), 0),
    retryAt: earliest("retryAt"),
    lastContact: earliest("lastContact"),
    loaded: parts.reduce((sum, { loaded }) => sum + loaded, 0),
    pollMs: parts.find((part) => part.pollMs)?.pollMs,
    more: parts.some((part) => part.more),
  });
}

/**
 * The status of one thing that is made of parts: a watch's namespaces, a merge's members or a tree's watches.
 * Where they differ it holds part of its state and may still change, so it is `syncing` or `stale`.
 */
export function combinedStatus(parts: readonly WatchStatus[]): WatchStatus {
  const worst = worstStatus(parts);
  if (parts.every(({ state }) => state === worst.state)) return worst;
  const has = (...states: WatchState[]): boolean => parts.some(({ state }) => states.includes(state));
  const isLoading = has("syncing") || parts.some(({ state, error }) => state === "connecting" && !error);
  const reason = has("paused", "stopped") && worst.reason !== "refused" ? "behind" : worst.reason;
  return makeStatus(isLoading && !has("stale") ? "syncing" : "stale", { ...worst, reason });
}

const NEWS = ["state", "reason", "error", "attempt", "retryAt", "pollMs", "more"] as const;
const EVERYTHING = [...NEWS, "lastContact", "loaded"] as const;

/** Whether listeners must hear of `a` at once. `loaded` and `lastContact` move too often for that. */
export function isNews(a: WatchStatus, b: WatchStatus): boolean {
  return differ(a, b, NEWS);
}

export function isSame(a: WatchStatus, b: WatchStatus): boolean {
  return !differ(a, b, EVERYTHING);
}

function differ(a: WatchStatus, b: WatchStatus | undefined, keys: readonly (keyof WatchStatus)[]): boolean {
  if (a === b) return false;
  if (keys.some((key) => a[key] !== b?.[key])) return true;
  return Object.entries(a.namespaces ?? {}).some(([name, part]) => differ(part, b?.namespaces?.[name], keys));
}
