import { useEffect, useMemo, useSyncExternalStore } from "react";
import type { Cluster, KubeObject, Resource, WatchOptions } from "../lib/index.js";
import { WatchStore } from "./store.js";
import type { UseWatchResult } from "./types.js";

export type { UseWatchResult };

/** Equal for equal values, whatever the order of their keys. */
function contentKey(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) => {
    if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
    return Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

/**
 * Watches a resource while the component is mounted, and renders it again at most once a frame as objects change.
 *
 * `resource` and `options` are compared by content, so they may be written inline. A `null` cluster or resource
 * watches nothing. On a server nothing is requested, and the result is that of a watch that is still connecting.
 */
export function useWatch<T = KubeObject>(
  cluster: Cluster | null | undefined,
  resource: Resource | null | undefined,
  options: WatchOptions<T> = {},
): UseWatchResult<T> {
  const { filter, from: _from, signal, ...query } = options;
  const key = contentKey([resource, query]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the key stands for the resource and the options
  const store = useMemo(() => new WatchStore(cluster, resource, options), [cluster, key, signal]);
  useEffect(() => store.setFilter(filter), [store, filter]);
  return useSyncExternalStore(store.subscribe, store.current, store.initial);
}
