// What `list` and `subscribe` give.
import type { Column, Entry, KubeObject, WatchStatus, WatchValue } from "../types.js";

const objectLists = new WeakMap<readonly Entry[], readonly KubeObject[]>();

/** The same array for the same `entries`. */
export function objectsOf(entries: readonly Entry[]): readonly KubeObject[] {
  const objects = objectLists.get(entries) ?? entries.map((entry) => entry.object);
  objectLists.set(entries, objects);
  return objects;
}

export function createValue(
  entries: readonly Entry[],
  columns: readonly Column[] | undefined,
  status: WatchStatus,
  ready: boolean,
): WatchValue {
  return Object.freeze({
    get items() {
      return objectsOf(entries);
    },
    entries,
    columns,
    status,
    ready,
  });
}
