// Turns a feed's committed state, and each change to it, back into a stream of changes for another feed.
import { soon, withinTimeBudget } from "../live/scheduler.js";
import type { Diff } from "../store/diff.js";
import { CacheEntry } from "../store/entry.js";
import type { Store } from "../store/store.js";
import type { Change, PackedObject } from "./change.js";
import type { FeedState } from "./source.js";

/** Gives the change that one diff is to the other feed, if it is one. */
export type Lens = (diff: Diff) => Change | undefined;

/** So many changes are told between two looks at the time. */
const STRIDE = 200;

export function packedObject(entry: CacheEntry): PackedObject {
  const { namespace = "", name, uid, resourceVersion } = entry;
  const { template, text, row } = CacheEntry.packed(entry);
  return { namespace, name, uid, resourceVersion, template, text, row };
}

/**
 * Calls `tell` with all that `feed` holds, as one whole list, and then with its changes and statuses. It begins
 * in a microtask, and keeps within the time budget. The feed's rows must not be restored ones that no server has
 * confirmed. Returns the function that stops it.
 */
export function retell(feed: FeedState, lens: Lens, tell: (change: Change) => void): () => void {
  const { store } = feed;
  const present = store.entries.values().map((after): Diff => ({ before: undefined, after }));
  /** What is still to be told begins at `next`. */
  let queue: (Change | Diff)[] = [];
  let next = 0;

  const tellSome = (): boolean => {
    for (let left = STRIDE; left > 0 && next < queue.length; left--) {
      const item = queue[next++] as Change | Diff;
      const change = "type" in item ? item : lens(item);
      if (change) tell(change);
    }
    if (next < queue.length) return true;
    [queue, next] = [[], 0];
    return false;
  };
  const add = (items: readonly (Change | Diff)[]): void => {
    if (queue.length === 0 && items.length > 0) soon(() => withinTimeBudget(tellSome));
    for (const item of items) queue.push(item);
  };

  add([{ type: "list-start", isWhole: true }, ...columnsOf(store)]);
  add(present);
  if (store.content === "synced") add([{ type: "list-end" }]);
  add([{ type: "status", progress: store.progress, failures: store.failure ? [store.failure] : [] }]);

  const stopListening = feed.onCommit((change, diffs) => {
    if (change.type === "put" || change.type === "delete") add(diffs);
    else if (change.type === "columns") add(columnsOf(store));
    // A later list is committed whole, so it is told only now.
    else if (change.type === "list-end") add([{ type: "list-start" }, ...columnsOf(store), ...diffs, change]);
    else if (change.type !== "list-start") add([change]);
  });
  return () => {
    stopListening();
    next = queue.length;
  };
}

function columnsOf({ columns }: Store): Change[] {
  return columns ? [{ type: "columns", columns }] : [];
}
