import { useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { contentKey } from "../hooks/content-key.js";
import { follow, type LiveSource, statusSource } from "../hooks/follow.js";
import { IDLE_CLUSTER } from "../hooks/idle.js";
import type { ObjectOf, WatchRequest } from "../hooks/watch-request.js";
import type {
  Cluster,
  ClusterStatus,
  IfKind,
  Kind,
  KindOptions,
  KubeObject,
  Resource,
  Watched,
  WatchOptions,
} from "../lib/index.js";
import type { UseWatchResult } from "./types.js";
import { watchSet } from "./watch-set.js";
import { watchStore } from "./watch-store.js";

export type { UseWatchResult, WatchRequest };

/** With a kind from `kubetide/kinds`, the objects' type follows the kind, `select` and `as`. */
export function useWatch<
  K extends Kind<unknown>,
  const S extends WatchOptions["select"] = undefined,
  A extends WatchOptions["as"] = undefined,
>(
  this: IfKind<K>,
  cluster: Cluster | null | undefined,
  kind: K | null | undefined,
  options?: KindOptions<K, S, A>,
): UseWatchResult<Watched<K, S, A>>;
/**
 * Watches a resource while the component is mounted, and renders it again at most once a frame as objects change.
 *
 * `resource` and `options` are compared by content, so they may be written inline. A `null` cluster or resource
 * watches nothing. On a server nothing is requested, and the result is that of a watch that is still connecting.
 */
export function useWatch<T = KubeObject>(
  cluster: Cluster | null | undefined,
  resource: Resource | null | undefined,
  options?: WatchOptions<T>,
): UseWatchResult<T>;
export function useWatch<T>(
  cluster: Cluster | null | undefined,
  resource: Resource | null | undefined,
  options: WatchOptions<T> = {},
): UseWatchResult<T> {
  const { filter, signal } = options;
  const key = contentKey(resource, options);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the key stands for the resource and the options
  const store = useMemo(() => watchStore(cluster, resource, options), [cluster, key, signal]);
  useEffect(() => store.setFilter(filter), [store, filter]);
  return useSyncExternalStore(store.subscribe, store.current, store.initial);
}

/**
 * Any number of watches, on any clusters, each with the result of `useWatch`. The set may change at every render,
 * and the watches that stay are not started again.
 *
 * @example const { pods, nodes } = useWatches({ pods: { cluster, resource: "pods" }, nodes: null });
 */
export function useWatches<const Q extends Readonly<Record<string, WatchRequest | null | undefined>>>(
  requests: Q,
): { readonly [Name in keyof Q]: UseWatchResult<ObjectOf<Q[Name]>> } {
  const [set] = useState(watchSet);
  const rendered = set.render(requests);
  const results = useSyncExternalStore(set.subscribe, rendered.current, rendered.initial);
  useEffect(() => set.commit(rendered, requests));
  return results as never;
}

/**
 * The latest value of anything that has `subscribe`, or `undefined` until the component has mounted. A function
 * is called again when `dependencies` change, and what it returned is stopped.
 *
 * @example const tree = useLive(() => related(cluster, deployment), [deployment.metadata.uid]);
 */
export function useLive<V>(source: LiveSource<V>, dependencies: readonly unknown[] = []): V | undefined {
  // biome-ignore lint/correctness/useExhaustiveDependencies: the caller names what a function depends on
  const store = useMemo(() => {
    let latest: V | undefined;
    const subscribe = (notify: () => void): (() => void) => {
      const show = (value: V | undefined): void => {
        latest = value;
        notify();
      };
      const end = follow(source, show);
      return () => {
        end();
        show(undefined);
      };
    };
    return { subscribe, current: () => latest };
  }, [typeof source === "function" || source, ...dependencies]);
  return useSyncExternalStore(store.subscribe, store.current, () => undefined);
}

/** The worst status of a cluster's watches. It is `connecting` until the component has mounted. */
export function useClusterStatus(cluster: Cluster | null | undefined): ClusterStatus {
  return useLive(() => statusSource(cluster), [cluster]) ?? IDLE_CLUSTER;
}
