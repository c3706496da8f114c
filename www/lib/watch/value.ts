// What `list` and `subscribe` give. Each keeps its identity until it changes.
import type { Entry, KubeObject, WatchValue } from "../types.js";

const objectLists = new WeakMap<readonly Entry[], readonly KubeObject[]>();

/** The same array for the same `entries`. */
export function objectsOf(entries: readonly Entry[]): readonly KubeObject[] {
  const objects = objectLists.get(entries) ?? entries.map((entry) => entry.object);
  objectLists.set(entries, objects);
  return objects;
}

type Parts = Omit<WatchValue, "items">;

/** Gives `last` if it has these parts. */
export function toValue(parts: Parts, last: WatchValue | undefined): WatchValue {
  const isSame = Object.entries(parts).every(([name, part]) => last?.[name as keyof WatchValue] === part);
  return last && isSame ? last : createValue(parts);
}

/** A function of its own: a getter made in `toValue` would hold `last`, and so every earlier value. */
function createValue(parts: Parts): WatchValue {
  return Object.freeze({
    get items() {
      return objectsOf(parts.entries);
    },
    ...parts,
  });
}
