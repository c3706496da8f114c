import type { Column, Entry, KubeObject, WatchStatus } from "../lib/index.js";

export interface UseWatchResult<T = KubeObject> {
  /** Every object, sorted by namespace and name. Built on first read. */
  readonly items: readonly T[];
  /** The same, without building any object. */
  readonly entries: readonly Entry<T>[];
  /** Tables only, once known. */
  readonly columns: readonly Column[] | undefined;
  readonly status: WatchStatus;
  /** Whether the first full state has arrived. It stays true through an outage. */
  readonly ready: boolean;
  /** Skips the backoff. */
  readonly retry: () => void;
}
