import type { Entry } from "../lib/index.js";
import { type Health, isProblem } from "../ui/health.js";
import { type Field, type Layout, measure } from "./fields.js";
import { compareRanks, type Rank } from "./rank.js";
import { SortedList } from "./sorted-list.js";

export interface Row {
  /** `namespace/name`, or the name alone for a cluster-wide kind. */
  readonly key: string;
  readonly entry: Entry;
  /** Every cell, in lower case, for the filter. */
  readonly text: string;
  readonly health: Health;
  readonly rank: Rank;
  /** When a cell last changed, or 0. */
  readonly changedAt: number;
  /** How often a cell has changed. */
  readonly changes: number;
}

export interface RowTest {
  readonly filter: string;
  readonly problemsOnly: boolean;
  readonly passes: (row: Row) => boolean;
}

export const keyOf = ({ namespace, name }: Pick<Entry, "namespace" | "name">): string =>
  namespace ? `${namespace}/${name}` : name;

/** Every word must occur in the text, and no word that starts with `!`. */
export function textTest(filter: string): (lowerCaseText: string) => boolean {
  const words = filter.toLowerCase().match(/\S+/g) ?? [];
  const wanted = words.filter((word) => word[0] !== "!");
  const unwanted = words.filter((word) => word[0] === "!" && word.length > 1).map((word) => word.slice(1));
  return (text) => {
    for (const word of wanted) if (!text.includes(word)) return false;
    for (const word of unwanted) if (text.includes(word)) return false;
    return true;
  };
}

export function rowTest(filter: string, problemsOnly: boolean): RowTest {
  const matches = textTest(filter);
  return {
    filter,
    problemsOnly,
    passes: (row) => (!problemsOnly || isProblem(row.health)) && matches(row.text),
  };
}

/** Whether only rows that pass `old` can pass `next`, as when the user types on. A longer `!word` lets more pass. */
const narrows = (next: RowTest, old: RowTest): boolean =>
  (next.problemsOnly || !old.problemsOnly) && next.filter.startsWith(old.filter) && !old.filter.includes("!");

/** The rows of one watch, under one set of columns and in one order, kept up to date change by change. */
export class RowIndex {
  readonly layout: Layout;
  readonly byKey = new Map<string, Row>();
  readonly counts: Record<Health, number> = { ok: 0, done: 0, waiting: 0, failing: 0 };
  readonly sortedBy: Field | undefined;
  readonly direction: 1 | -1;
  /** The rows that pass the test. */
  view: SortedList<Row>;
  readonly #all: SortedList<Row>;
  #test: RowTest;

  /** `sort` is a column's name, after a `-` for descending order. Without one, the order is kubectl's. */
  constructor(layout: Layout, sort: string, test: RowTest) {
    const name = sort.replace(/^-/, "").toLowerCase();
    const direction = sort[0] === "-" ? -1 : 1;
    this.layout = layout;
    this.sortedBy = layout.fields.find((field) => field.name.toLowerCase() === name);
    this.direction = direction;
    this.#test = test;
    this.#all = new SortedList(
      (a, b) => compareRanks(a.rank, b.rank, direction) || (a.key < b.key ? -1 : a.key > b.key ? 1 : 0),
    );
    this.view = this.#all.filter(test.passes);
  }

  setTest(test: RowTest): void {
    this.view = (narrows(test, this.#test) ? this.view : this.#all).filter(test.passes);
    this.#test = test;
  }

  /** `now` is 0 for an entry that is no news, and so should not flash. */
  put(entry: Entry, now: number): void {
    const key = keyOf(entry);
    const old = this.byKey.get(key);
    const text = measure(this.layout, entry);
    const changed = now > 0 && text !== old?.text;
    const row: Row = {
      key,
      entry,
      text,
      health: this.layout.judge.health(entry.cells ?? []),
      rank: this.sortedBy?.rank(entry),
      changedAt: changed ? now : (old?.changedAt ?? 0),
      changes: (old?.changes ?? 0) + Number(changed),
    };
    if (old) this.#unlist(old);
    this.#list(row);
  }

  /** Takes over a row from an earlier index. Under the same layout, only its rank is new. */
  adopt(row: Row, from: RowIndex): void {
    if (from.layout !== this.layout) this.put(row.entry, 0);
    else this.#list({ ...row, rank: this.sortedBy?.rank(row.entry) });
  }

  remove(entry: Entry): void {
    const row = this.byKey.get(keyOf(entry));
    // A newer object may have taken the name already.
    if (!row || row.entry.uid !== entry.uid) return;
    this.byKey.delete(row.key);
    this.#unlist(row);
  }

  #list(row: Row): void {
    this.byKey.set(row.key, row);
    this.counts[row.health]++;
    this.#all.put(row);
    if (this.#test.passes(row)) this.view.put(row);
  }

  #unlist(row: Row): void {
    this.counts[row.health]--;
    this.#all.remove(row);
    this.view.remove(row);
  }
}
