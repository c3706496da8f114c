import type { Watch } from "../lib/index.js";
import { liveResult } from "./result.js";
import { compareSlots, type Index, type Slot, shownEntry } from "./slot.js";
import { SortedList } from "./sorted-list.js";
import { membersOf, register } from "./source.js";
import { type NamedWatch, Table } from "./table.js";
import type { Live, Merged, MergedEntry } from "./types.js";

class NameIndex implements Index {
  readonly list = new SortedList(compareSlots);
  #entries: readonly MergedEntry[] | undefined;

  entries(): readonly MergedEntry[] {
    this.#entries ??= this.list.slice().map((slot) => shownEntry(slot) as MergedEntry);
    return this.#entries;
  }

  put(slot: Slot): void {
    this.list.put(slot);
    this.#entries = undefined;
  }

  remove(slot: Slot): void {
    this.list.remove(slot);
    this.#entries = undefined;
  }
}

function readMembers(sources: unknown): NamedWatch[] {
  if (
    typeof sources !== "object" ||
    sources === null ||
    Object.getPrototypeOf(Object.getPrototypeOf(sources) ?? Object.prototype)
  ) {
    throw new TypeError("kubetide: `merge` takes a plain object of watches by name, such as { east, west }");
  }
  const members = Object.entries(sources).flatMap(([name, source]) =>
    membersOf(source, name).map(
      ([inner, watch]): NamedWatch => [inner === undefined ? name : `${name}/${inner}`, watch],
    ),
  );
  if (new Set(members.map(([name]) => name)).size === members.length) return members;
  throw new TypeError(
    "kubetide: two sources of `merge` have the same name. Rename the one that has a slash.",
  );
}

/**
 * Joins watches, such as those of several clusters, into one source. Each entry says where it is from.
 *
 *     merge({ east: east.watch("pods"), west: west.watch("pods") }).entries()[0].source; // "east"
 */
export function merge<T>(sources: Readonly<Record<string, Watch<T> | Live<Merged<T>>>>): Live<Merged<T>>;
export function merge(sources: unknown): unknown {
  const table = new Table(readMembers(sources));
  const index = new NameIndex();
  const reads: Merged = {
    get size() {
      table.catchUp(index);
      return index.list.size;
    },
    entries() {
      table.catchUp(index);
      return index.entries();
    },
  };
  const merged = liveResult("merge", table, index, reads, () => table.stop());
  register(merged, table);
  return merged;
}
