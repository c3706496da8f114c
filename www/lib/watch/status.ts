import type { WatchState, WatchStatus } from "../types.js";

type Fields = { [K in keyof WatchStatus]?: WatchStatus[K] | undefined };

/** A status without the fields that have no value. */
export function makeStatus(state: WatchState, fields: Fields = {}): WatchStatus {
  const { error, attempt = 0, retryAt, lastContact, loaded = 0, namespaces } = fields;
  return {
    state,
    ...(error && { error }),
    attempt,
    ...(retryAt !== undefined && { retryAt }),
    ...(lastContact !== undefined && { lastContact }),
    loaded,
    ...(namespaces && { namespaces }),
  };
}

/** Several namespaces as one: live only when all are, and as old as the oldest. */
export function combine(parts: readonly WatchStatus[]): WatchStatus {
  const earliest = (field: "retryAt" | "lastContact"): number | undefined => {
    const time = parts.reduce((least, part) => Math.min(least, part[field] ?? Infinity), Infinity);
    return time === Infinity ? undefined : time;
  };
  return makeStatus(combinedState(parts), {
    error: parts.find(({ error }) => error)?.error,
    attempt: parts.reduce((most, { attempt }) => Math.max(most, attempt), 0),
    retryAt: earliest("retryAt"),
    lastContact: earliest("lastContact"),
    loaded: parts.reduce((sum, { loaded }) => sum + loaded, 0),
  });
}

function combinedState(parts: readonly WatchStatus[]): WatchState {
  const [{ state } = { state: "live" as const }] = parts;
  if (parts.every((part) => part.state === state)) return state;
  const loading = parts.some(
    (part) => part.state === "syncing" || (part.state === "connecting" && !part.error),
  );
  return loading && !parts.some((part) => part.state === "stale") ? "syncing" : "stale";
}

const NEWS = ["state", "error", "attempt", "retryAt"] as const;
const EVERYTHING = [...NEWS, "lastContact", "loaded"] as const;

/** Whether listeners must hear of `b` at once. `loaded` and `lastContact` move with every event. */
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
