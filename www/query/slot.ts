import type { Entry } from "../lib/index.js";

/** The place of one name in a table. It stays while the object changes, and all indexes share it. */
export interface Slot {
  /** Small and reused, so that an index can keep what it knows of each slot in an array. */
  readonly id: number;
  /** Which watch of a merge it belongs to. */
  readonly source: string | undefined;
  /** The watch's own entry. */
  entry: Entry;
  /** What `shownEntry` made of that entry in a merge. */
  withSource: Entry | undefined;
}

/** The entry that a result gives out. */
export function shownEntry(slot: Slot): Entry {
  if (slot.source === undefined) return slot.entry;
  slot.withSource ??= withSource(slot.entry, slot.source);
  return slot.withSource;
}

function withSource(entry: Entry, source: string): Entry {
  const { name, namespace, uid, resourceVersion, printedAt } = entry;
  const copy = {
    source,
    name,
    namespace,
    uid,
    resourceVersion,
    get object() {
      return entry.object;
    },
  };
  if (printedAt !== undefined) {
    Object.defineProperty(Object.assign(copy, { printedAt }), "cells", {
      enumerable: true,
      get: () => entry.cells,
    });
  }
  return Object.freeze(copy);
}

const compareText = (a = "", b = ""): number => (a === b ? 0 : a < b ? -1 : 1);

/** By namespace, name and source. */
export const compareSlots = (a: Slot, b: Slot): number =>
  a === b
    ? 0
    : compareText(a.entry.namespace, b.entry.namespace) ||
      compareText(a.entry.name, b.entry.name) ||
      compareText(a.source, b.source);

/** `namespace/name`, or the name alone for a cluster-wide kind. */
export const keyOf = ({ namespace, name }: Pick<Entry, "namespace" | "name">): string =>
  namespace ? `${namespace}/${name}` : name;

/** A structure that a query keeps over the slots of a table. */
export interface Index {
  /** The slot is new to this index, or has a new entry. `isNews` is false for one that was there from the start. */
  put(slot: Slot, isNews: boolean): void;
  remove(slot: Slot): void;
}
