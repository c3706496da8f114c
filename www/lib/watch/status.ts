// Every status is derived here. The core alone decides `live`, and these functions can only take it away.
import { isRefusal, type KubetideError } from "../error.js";
import type { Progress } from "../source/change.js";
import type { StatusReason, WatchState, WatchStatus } from "../types.js";

/** All that the status of one namespace of one watch depends on. */
export interface Facts {
  /** What the core said last or, before there is one, the lookup of the kind. */
  progress: Progress;
  error?: KubetideError | undefined;
  /** The error is that the link cannot keep up. */
  isLagging?: boolean;
  /** The watch shows a full state, perhaps a saved one. */
  hasState?: boolean;
  /** When it began to show a saved state that the server has yet to confirm. */
  restoredAt?: number | undefined;
  /** The core has been told to disconnect, and has not answered yet. */
  isInterrupted?: boolean | undefined;
  isPaused: boolean;
  staleAfterMs: number;
  pollMs?: number | undefined;
}

export function deriveStatus(facts: Facts, now: number): WatchStatus {
  const { progress, error } = facts;
  const { loaded, lastContact } = progress;
  if (facts.isPaused && progress.state !== "failed") return makeStatus("paused", { loaded, lastContact });
  const state = deriveState(facts, now);
  const reason = error
    ? errorReason(error, facts.isLagging)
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
  // After a sleep, the core's timer may not have run yet.
  if (state === "live") return isInterrupted || now - lastContact > staleAfterMs ? "stale" : state;
  return hasState && state !== "failed" ? "stale" : state;
}

export function errorReason(error: KubetideError, isLagging = false): StatusReason {
  if (isRefusal(error)) return "refused";
  return isLagging ? "behind" : "reconnecting";
}

/** Why a watch is stale though nothing has failed. */
function quietReason({ progress, restoredAt, staleAfterMs }: Facts, now: number): StatusReason {
  if (restoredAt !== undefined) return now - restoredAt < staleAfterMs ? "restoring" : "behind";
  return progress.isPolling ? "behind" : "reconnecting";
}

type Fields = { [K in keyof WatchStatus]?: WatchStatus[K] | undefined };

/** A status without the fields that have no value. */
export function makeStatus(state: WatchState, fields: Fields = {}): WatchStatus {
  const { reason, error, attempt = 0, retryAt, lastContact, loaded = 0, pollMs } = fields;
  return {
    state,
    ...(reason && { reason }),
    ...(error && { error }),
    attempt,
    ...(retryAt !== undefined && { retryAt }),
    ...(lastContact !== undefined && { lastContact }),
    loaded,
    ...(pollMs !== undefined && { pollMs }),
  };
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

/** Several watches as one: the worst state and the worst reason, and as old as the oldest. With none it is live. */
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
  });
}

/** The namespaces of one watch as one. Where they differ it holds part of its state: it is syncing, or stale. */
export function combineNamespaces(parts: readonly WatchStatus[]): WatchStatus {
  const worst = worstStatus(parts);
  if (parts.every(({ state }) => state === worst.state)) return worst;
  const isLoading = parts.some(
    ({ state, error }) => state === "syncing" || (state === "connecting" && !error),
  );
  return {
    ...worst,
    state: isLoading && !parts.some(({ state }) => state === "stale") ? "syncing" : "stale",
  };
}

const NEWS = ["state", "reason", "error", "attempt", "retryAt", "pollMs"] as const;
const EVERYTHING = [...NEWS, "lastContact", "loaded"] as const;

/** Whether listeners must hear of `a` at once. `loaded` and `lastContact` move too often for that. */
export function isNews(a: WatchStatus, b: WatchStatus): boolean {
  return differ(a, b, NEWS);
}

export function isSame(a: WatchStatus, b: WatchStatus): boolean {
  return !differ(a, b, EVERYTHING);
}

function differ(a: WatchStatus, b: WatchStatus | undefined, keys: readonly (keyof WatchStatus)[]): boolean {
  if (keys.some((key) => a[key] !== b?.[key])) return true;
  return Object.entries(a.namespaces ?? {}).some(([name, part]) => differ(part, b?.namespaces?.[name], keys));
}
