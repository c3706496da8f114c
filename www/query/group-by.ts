import type { Entry, Watch } from "../lib/index.js";
import { type Reader, readerOf } from "./key.js";
import { compareRanks } from "./rank.js";
import { liveResult } from "./result.js";
import { compareSlots, type Index, type Slot, shownEntry } from "./slot.js";
import { SortedList } from "./sorted-list.js";
import { membersOf, tableOf } from "./source.js";
import { Sums } from "./sums.js";
import type { GroupKey, Groups, Key, Live, Merged, MergedEntry } from "./types.js";

interface Group {
  readonly key: GroupKey;
  readonly slots: SortedList<Slot>;
  /** What `get` gave, until the group changes. */
  entries: readonly Entry[] | undefined;
  /** What `sum` gave for each key, until the group changes. */
  sums: WeakMap<object, number> | undefined;
}

const NONE: readonly never[] = Object.freeze([]);

class GroupIndex implements Index {
  readonly groups = new Map<GroupKey | undefined, Group>();
  #keys: readonly GroupKey[] | undefined;
  /** By slot id. Most objects are in one group, which then needs no array. */
  readonly #memberships: (Group | readonly Group[])[] = [];
  readonly #read: Reader;

  constructor(read: Reader) {
    this.#read = read;
  }

  keys(): readonly GroupKey[] {
    this.#keys ??= Array.from(this.groups.values(), ({ key }) => key).sort(compareRanks);
    return this.#keys;
  }

  put(slot: Slot): void {
    const keys = this.#read(slot);
    const before = this.#memberships[slot.id] ?? NONE;
    if ("key" in before && keys.length === 1 && before.key === keys[0]) changed(before);
    else this.#move(slot, keys);
  }

  remove(slot: Slot): void {
    this.#move(slot, NONE);
  }

  #move(slot: Slot, keys: readonly GroupKey[]): void {
    const before = this.#memberships[slot.id] ?? NONE;
    const after = (keys.length > 1 ? [...new Set(keys)] : keys).map((key) => this.#join(key, slot));
    this.#memberships[slot.id] = after.length > 1 ? after : (after[0] ?? NONE);
    if (before === NONE) return;
    const kept = new Set(after);
    for (const group of "key" in before ? [before] : before) if (!kept.has(group)) this.#leave(group, slot);
  }

  #join(key: GroupKey, slot: Slot): Group {
    let group = this.groups.get(key);
    if (!group) {
      group = { key, slots: new SortedList(compareSlots), entries: undefined, sums: undefined };
      this.groups.set(key, group);
      this.#keys = undefined;
    }
    group.slots.put(slot);
    changed(group);
    return group;
  }

  #leave(group: Group, slot: Slot): void {
    group.slots.remove(slot);
    changed(group);
    if (group.slots.size > 0) return;
    this.groups.delete(group.key);
    this.#keys = undefined;
  }
}

function changed(group: Group): void {
  group.entries = undefined;
  group.sums = undefined;
}

/**
 * Keeps the objects of a watch or a merge in groups, by the values of a key.
 *
 *     const byNode = groupBy(pods, "spec.nodeName");
 *     byNode.count("node-1");
 */
export function groupBy<T>(source: Watch<T>, key: Key<NoInfer<T>>): Live<Groups<Entry<T>>>;
export function groupBy<T>(
  source: Live<Merged<T>>,
  key: Key<NoInfer<T>, MergedEntry<NoInfer<T>>>,
): Live<Groups<MergedEntry<T>>>;
export function groupBy<T>(source: Watch<T> | Live<Merged<T>>, key: Key<NoInfer<T>>): Live<Groups<Entry<T>>>;
export function groupBy(source: object, key: unknown): unknown {
  const members = membersOf(source, "source");
  const index = new GroupIndex(readerOf(key, members));
  const table = tableOf(source);
  const sums = new Sums(members);
  const find = (name: GroupKey | undefined): Group | undefined => {
    table.catchUp(index);
    return index.groups.get(name);
  };
  return liveResult<Groups>("groupBy", table, index, {
    get(name) {
      const group = find(name);
      if (!group) return NONE;
      group.entries ??= group.slots.slice().map(shownEntry);
      return group.entries;
    },
    count: (name) => find(name)?.slots.size ?? 0,
    keys() {
      table.catchUp(index);
      return index.keys();
    },
    sum(name, summed) {
      const amountOf = sums.amountsFor(summed);
      const group = find(name);
      if (!group) return 0;
      group.sums ??= new WeakMap();
      const total =
        group.sums.get(amountOf) ?? group.slots.slice().reduce((sum, slot) => sum + amountOf(slot), 0);
      group.sums.set(amountOf, total);
      return total;
    },
  });
}
