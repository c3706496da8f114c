import type { KubeObject, Watch, WatchValue } from "../lib/index.js";

export interface UseWatchResult<T = KubeObject> extends WatchValue<T> {
  /** Skips the backoff. */
  readonly retry: () => void;
  /** Resolves once the watch has this write, or a later state. */
  readonly reached: Watch["reached"];
}
