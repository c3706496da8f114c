import type { Replaceable } from "./display.js";
import type { Reader, Value } from "./key.js";
import { OrderedRows } from "./ordered-rows.js";
import { compareRanks, type Rank } from "./rank.js";
import { narrows, textTest } from "./search.js";
import { compareSlots, keyOf, type Slot } from "./slot.js";

/** What is read of each object. */
export interface Keys {
  /** Without it, the order is by namespace and name. */
  readonly sort: Reader | undefined;
  readonly direction: 1 | -1;
  readonly searchIn?: SearchedText;
}

export interface SearchedText {
  /** In lower case. */
  read(slot: Slot): string;
  /** Whether a word with a slash may be in `namespace/name` instead. */
  readonly hasName: boolean;
  /** Whether the namespace is searched beside the text. Joining the two would cost a string for each row. */
  readonly hasNamespace?: boolean;
}

/** Several numbers are added. Of other values, the first counts. */
function rankOf(values: readonly Value[]): Rank {
  if (values.length < 2 || !values.every((value) => typeof value === "number")) return values[0];
  const sum = values.reduce((total, value) => total + value);
  return Number.isNaN(sum) ? undefined : sum;
}

/** Slots in the order of a key, and those that match a search. It keeps a rank and a text for each, and no object. */
export class RankIndex implements Replaceable<RankIndex> {
  readonly rows: OrderedRows<Slot>;
  readonly #keys: Keys;
  /** Both by slot id. A slot is listed if it has a text. */
  readonly #ranks: Rank[] = [];
  readonly #texts: (string | undefined)[] = [];
  #search = "";

  constructor(keys: Keys) {
    const { sort, direction } = keys;
    const ranks = this.#ranks;
    this.#keys = keys;
    this.rows = new OrderedRows(
      sort
        ? (a, b) => compareRanks(ranks[a.id], ranks[b.id], direction) || compareSlots(a, b)
        : (a, b) => direction * compareSlots(a, b),
    );
  }

  get size(): number {
    return this.rows.all.size;
  }

  setSearch(search: string): void {
    if (search === this.#search) return;
    const matches = textTest(search);
    const { hasName, hasNamespace } = this.#keys.searchIn ?? {};
    const needsKey = hasName && search.includes("/");
    const passes = ({ id, entry }: Slot): boolean =>
      matches(
        this.#texts[id] ?? "",
        needsKey ? keyOf(entry) : "",
        hasNamespace ? entry.namespace : undefined,
      );
    this.rows.setTest(search.trim() ? passes : undefined, narrows(search, this.#search));
    this.#search = search;
  }

  put(slot: Slot): void {
    this.#list(slot, this.#rankOf(slot), this.#textOf(slot));
  }

  adopt(slot: Slot, earlier: RankIndex): void {
    const text = earlier.#texts[slot.id];
    const knows = (key: keyof Keys): boolean => text !== undefined && earlier.#keys[key] === this.#keys[key];
    this.#list(
      slot,
      knows("sort") ? earlier.#ranks[slot.id] : this.#rankOf(slot),
      knows("searchIn") ? (text as string) : this.#textOf(slot),
    );
  }

  remove(slot: Slot): void {
    this.rows.delete(slot);
    this.#ranks[slot.id] = this.#texts[slot.id] = undefined;
  }

  #rankOf(slot: Slot): Rank {
    return this.#keys.sort && rankOf(this.#keys.sort(slot));
  }

  #textOf(slot: Slot): string {
    return this.#keys.searchIn?.read(slot) ?? "";
  }

  #list(slot: Slot, rank: Rank, text: string): void {
    const { id } = slot;
    if (rank === this.#ranks[id] && text === this.#texts[id]) return;
    if (this.#texts[id] !== undefined) this.rows.delete(slot);
    this.#ranks[id] = rank;
    this.#texts[id] = text;
    this.rows.add(slot);
  }
}
