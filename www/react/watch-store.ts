import { controls, idleValue } from "../hooks/idle.js";
import type { Cluster, Resource, Watch, WatchOptions, WatchValue } from "../lib/index.js";
import { withoutLive } from "../lib/live/status.js";
import type { UseWatchResult } from "./types.js";

/**
 * One query, in the shape that `useSyncExternalStore` takes.
 *
 * Making one starts nothing, since React may render and then throw the result away. The watch runs from
 * `subscribe` until its clean-up, and `<Activity>` repeats both each time that it shows and hides.
 */
export function watchStore<T>(
  cluster: Cluster | null | undefined,
  resource: Resource | null | undefined,
  options: WatchOptions<T>,
) {
  let { filter } = options;
  let watch: Watch<T> | undefined;
  const methods = controls(() => watch);
  const describe = (value: WatchValue<T>, status = value.status, ready = value.ready): UseWatchResult<T> => ({
    get items() {
      return value.items;
    },
    entries: value.entries,
    columns: value.columns,
    status,
    ready,
    ...methods,
  });
  const first = describe(idleValue(resource));
  let result = first;

  return {
    initial: () => first,
    current: () => result,
    setFilter(next: typeof filter): void {
      if (next !== filter) watch?.setFilter(next);
      filter = next;
    },
    subscribe(notify: () => void): () => void {
      if (!cluster || resource === null || resource === undefined) return () => {};
      // A component that is shown again goes on from the rows that it had.
      const from = result.ready ? watch?.snapshot() : options.from;
      const started = cluster.watch(resource, { ...options, filter, from });
      watch = started;
      const unsubscribe = started.subscribe((value) => {
        result = describe(value, value.status, value.ready || result.ready);
        notify();
      });
      return () => {
        unsubscribe();
        started.stop();
        // A hidden component keeps what it has rendered, and shows that before it subscribes again.
        result = describe(result, withoutLive(result.status, "stale"));
        notify();
      };
    },
  };
}
