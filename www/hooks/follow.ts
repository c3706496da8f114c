import type { Cluster, ClusterStatus } from "../lib/index.js";

/** What keeps Svelte's store contract: a watch, a query, a `related` tree or a log. */
export interface Subscribable<V> {
  subscribe(run: (value: V) => void): () => void;
  stop?(): void;
}

/** Something to subscribe to, or a function that starts it. `signal` aborts when it is no longer needed. */
export type LiveSource<V> =
  Subscribable<V> | ((signal: AbortSignal) => Subscribable<V> | null | undefined) | null | undefined;

/** Subscribes `run`, and returns the function that ends this. It stops only what it has started. */
export function follow<V>(source: LiveSource<V>, run: (value: V) => void): () => void {
  if (typeof source !== "function") return source?.subscribe(run) ?? (() => {});
  const needed = new AbortController();
  try {
    const started = source(needed.signal);
    const unsubscribe = started?.subscribe(run);
    return () => {
      unsubscribe?.();
      started?.stop?.();
      needed.abort();
    };
  } catch (error) {
    needed.abort();
    throw error;
  }
}

/** Unlike `cluster.subscribe`, it waits a microtask, so the watches of one render have started and count. */
export function statusSource(cluster: Cluster | null | undefined): Subscribable<ClusterStatus> | undefined {
  return cluster ? { subscribe: (run) => cluster.on("status", run) } : undefined;
}
