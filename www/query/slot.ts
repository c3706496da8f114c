import type { Entry } from "../lib/index.js";

/** The place of one name in a table. It stays while the object changes, and all indexes share it. */
export class Slot {
  /** Small and reused, so that an index can keep what it knows of each slot in an array. */
  readonly id: number;
  /** Which watch of a merge it belongs to. */
  readonly source: string | undefined;
  #entry: Entry;
  #withSource: Entry | undefined;

  constructor(id: number, source: string | undefined, entry: Entry) {
    this.id = id;
    this.source = source;
    this.#entry = entry;
  }

  /** The watch's own entry. */
  get entry(): Entry {
    return this.#entry;
  }

  set entry(entry: Entry) {
    this.#entry = entry;
    this.#withSource = undefined;
  }

  /** The entry that a result gives out. */
  get shown(): Entry {
    if (this.source === undefined) return this.#entry;
    this.#withSource ??= withSource(this.#entry, this.source);
    return this.#withSource;
  }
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

/** By namespace and name, as a watch sorts its entries. */
export const compareEntries = (a: Entry, b: Entry): number =>
  compareText(a.namespace, b.namespace) || compareText(a.name, b.name);

export const compareSlots = (a: Slot, b: Slot): number =>
  a === b ? 0 : compareEntries(a.entry, b.entry) || compareText(a.source, b.source);
