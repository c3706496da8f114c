// What `list` and `subscribe` give. Each keeps its identity until it changes.
import type { Entry, KubeObject, WatchValue } from "../types.js";

const objectLists = new WeakMap<readonly Entry[], readonly KubeObject[]>();

/** The same array for the same `entries`. */
export function objectsOf(entries: readonly Entry[]): readonly KubeObject[] {
  const objects = objectLists.get(entries) ?? entries.map((entry) => entry.object);
  objectLists.set(entries, objects);
  return objects;
}

/** Gives `last` if it has these parts. */
export function toValue(parts: Omit<WatchValue, "items">, last: WatchValue | undefined): WatchValue {
  const isSame = Object.entries(parts).every(([name, part]) => last?.[name as keyof WatchValue] === part);
  if (last && isSame) return last;
  return Object.freeze({
    get items() {
      return objectsOf(parts.entries);
    },
    ...parts,
  });
}
