import type { Collection } from "./collection.js";
import { CacheEntry } from "./entry.js";

/** How one name changed. If `before` and `after` have different uids, one object replaced another. */
export interface Diff {
  before: CacheEntry | undefined;
  after: CacheEntry | undefined;
  /** The final state of a deleted object, if it is known. */
  last?: CacheEntry | undefined;
}

/**
 * Puts `after` in `collection`, unless it has nothing new. This and `removeEntry` are the only places that
 * decide whether a cache has changed.
 */
export function putEntry(
  collection: Collection,
  after: CacheEntry,
  ignoresVersion: boolean,
): Diff | undefined {
  const before = collection.get(after.namespace ?? "", after.name);
  if (before && CacheEntry.same(before, after, ignoresVersion)) return undefined;
  collection.set(after);
  return { before, after };
}

export function removeEntry(
  collection: Collection,
  { namespace = "", name }: { namespace: string | undefined; name: string },
  last?: CacheEntry,
): Diff | undefined {
  const before = collection.get(namespace, name);
  if (!before) return undefined;
  collection.delete(namespace, name);
  return { before, after: undefined, last };
}
