import { contentKey } from "../hooks/content-key.js";
import type { WatchRequest } from "../hooks/watch-request.js";
import { memoLast, sameItems } from "../lib/live/memo.js";
import type { UseWatchResult } from "./types.js";
import { watchStore } from "./watch-store.js";

export type Requests = Readonly<Record<string, WatchRequest | null | undefined>>;
type Results = Readonly<Record<string, UseWatchResult>>;
type Store = ReturnType<typeof watchStore>;

/** The stores of one render, by name. */
interface Rendered {
  slots: ReadonlyMap<string, { store: Store; identity: readonly unknown[] }>;
  current(): Results;
  initial(): Results;
}

/** A set of queries that may change at every render. Those that stay keep their watches. */
export function watchSet() {
  let committed: Rendered | undefined;
  let notify = (): void => {};
  const running = new Map<Store, () => void>();

  function stopAllBut(kept: ReadonlySet<Store>): void {
    for (const [store, stop] of running) {
      if (kept.has(store)) continue;
      running.delete(store);
      stop();
    }
  }

  return {
    /** It starts nothing, since React may throw a render away. */
    render(requests: Requests): Rendered {
      const slots = Object.entries(requests).map(([name, request]) => {
        const { cluster, resource, options = {} } = request ?? {};
        const identity = [cluster, contentKey(resource, options), options.signal];
        const known = committed?.slots.get(name);
        const isSame = sameItems(identity, known?.identity);
        return [
          name,
          (isSame && known) || { store: watchStore(cluster, resource, options), identity },
        ] as const;
      });
      const isUnchanged = ([name, slot]: (typeof slots)[number]): boolean =>
        committed?.slots.get(name) === slot;
      if (committed?.slots.size === slots.length && slots.every(isUnchanged)) return committed;
      const reader = (read: "current" | "initial"): (() => Results) => {
        const byName = memoLast((...all: unknown[]) =>
          Object.fromEntries(slots.map(([name], i) => [name, all[i]])),
        );
        return () => byName(...slots.map(([, { store }]) => store[read]())) as Results;
      };
      return { slots: new Map(slots), current: reader("current"), initial: reader("initial") };
    },

    /** New watches start before old ones stop, so that whatever they share stays open. */
    commit(rendered: Rendered, requests: Requests): void {
      committed = rendered;
      for (const [name, { store }] of rendered.slots) {
        store.setFilter(requests[name]?.options?.filter);
        if (!running.has(store))
          running.set(
            store,
            store.subscribe(() => notify()),
          );
      }
      stopAllBut(new Set(Array.from(rendered.slots.values(), ({ store }) => store)));
    },

    subscribe(onChange: () => void): () => void {
      notify = onChange;
      return () => stopAllBut(new Set());
    },
  };
}
