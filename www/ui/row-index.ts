import type { Entry } from "../lib/index.js";
import { SortedList } from "../query/sorted-list.js";
import { type Field, type Layout, measure } from "./fields.js";
import { type Health, type HealthCounts, isProblem, noHealthCounts } from "./health.js";
import { compareRanks, type Rank } from "./rank.js";
import { type Scale, ScaleVotes } from "./scales.js";

export interface Row {
  /** `namespace/name`, or the name alone for a cluster-wide kind. */
  readonly key: string;
  readonly entry: Entry;
  /** Every cell, in lower case, for the filter. */
  readonly text: string;
  readonly health: Health;
  readonly rank: Rank;
  /** The text that gave the rank, where the column's scale is chosen from its values. */
  readonly sortText: string | undefined;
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

/** Every word must occur in the text, and no word that starts with `!`. One with a slash may be in the key instead. */
export function textTest(filter: string): (lowerCaseText: string, key?: string) => boolean {
  const words = filter.toLowerCase().match(/\S+/g) ?? [];
  const wanted = words.filter((word) => word[0] !== "!");
  const unwanted = words.filter((word) => word[0] === "!" && word.length > 1).map((word) => word.slice(1));
  const hasSlash = filter.includes("/");
  const occurs = (word: string, text: string, key: string): boolean =>
    text.includes(word) || (hasSlash && word.includes("/") && key.toLowerCase().includes(word));
  return (text, key = "") => {
    for (const word of wanted) if (!occurs(word, text, key)) return false;
    for (const word of unwanted) if (occurs(word, text, key)) return false;
    return true;
  };
}

export function rowTest(filter: string, problemsOnly: boolean): RowTest {
  const matches = textTest(filter);
  return {
    filter,
    problemsOnly,
    passes: (row) => (!problemsOnly || isProblem(row.health)) && matches(row.text, row.key),
  };
}

/** Whether only rows that pass `old` can pass `next`, as when the user types on. A longer `!word` or a new slash lets more pass. */
const narrows = (next: RowTest, old: RowTest): boolean =>
  (next.problemsOnly || !old.problemsOnly) &&
  next.filter.startsWith(old.filter) &&
  !old.filter.includes("!") &&
  !next.filter.includes("/", old.filter.length);

/** The rows of one watch, under one set of columns and in one order, kept up to date change by change. */
export class RowIndex {
  readonly layout: Layout;
  readonly sort: string;
  readonly byKey = new Map<string, Row>();
  readonly counts = noHealthCounts();
  readonly sortedBy: Field | undefined;
  readonly direction: 1 | -1;
  /** What ranks the sorted column, unless its order is known beforehand. */
  readonly scale: Scale | undefined;
  /** The rows that pass the test. */
  view: SortedList<Row>;
  viewCounts = noHealthCounts();
  readonly #all: SortedList<Row>;
  readonly #votes: ScaleVotes;
  #test: RowTest;

  /** `sort` is a field's id, after a `-` for descending order. Without one, the order is kubectl's. */
  constructor(layout: Layout, sort: string, test: RowTest, scale?: Scale) {
    const id = sort.replace(/^-/, "").toLowerCase();
    const direction = sort[0] === "-" ? -1 : 1;
    this.layout = layout;
    this.sort = sort;
    this.sortedBy = [...layout.fields, ...layout.hidden].find((field) => field.id === id);
    this.direction = direction;
    this.#votes = new ScaleVotes(id);
    this.scale = scale ?? this.#votes.winner;
    this.#test = test;
    this.#all = new SortedList(
      (a, b) => compareRanks(a.rank, b.rank, direction) || (a.key < b.key ? -1 : a.key > b.key ? 1 : 0),
    );
    this.view = this.#all.filter(test.passes);
  }

  /** The scale that suits the sorted column's values, if they are ranked on another. */
  get betterScale(): Scale | undefined {
    const { winner } = this.#votes;
    return winner === this.scale ? undefined : winner;
  }

  setTest(test: RowTest): void {
    const counts = noHealthCounts();
    this.view = (narrows(test, this.#test) ? this.view : this.#all).filter((row) => {
      const passes = test.passes(row);
      if (passes) counts[row.health]++;
      return passes;
    });
    this.viewCounts = counts;
    this.#test = test;
  }

  /** The health of the rows that match the filter's text, when none is in view because none is a problem. */
  countHiddenMatches(): HealthCounts {
    const { filter, problemsOnly } = this.#test;
    if (problemsOnly && !filter) return this.counts;
    const counts = noHealthCounts();
    const matches = textTest(filter);
    if (problemsOnly)
      for (const { text, key, health } of this.byKey.values()) if (matches(text, key)) counts[health]++;
    return counts;
  }

  /** `now` is 0 for an entry that is no news, and so should not flash. Returns the row that it replaces. */
  put(entry: Entry, now: number): Row | undefined {
    const key = keyOf(entry);
    const old = this.byKey.get(key);
    const text = measure(this.layout, entry);
    const health = this.layout.judge.health(entry);
    const changed = now > 0 && (text !== old?.text || health !== old.health);
    const changedAt = changed ? now : (old?.changedAt ?? 0);
    if (old) this.#unlist(old);
    this.#list({ key, entry, text, health, changedAt, changes: (old?.changes ?? 0) + Number(changed) });
    return old;
  }

  /** Takes over a row from an earlier index. Under the same layout, only its rank and the page's values are new. */
  adopt(row: Row, from: RowIndex): void {
    const { layout } = this;
    if (from.layout !== layout) this.put(row.entry, 0);
    else if (layout.chosen.some(({ value }) => value))
      this.#list({ ...row, text: measure(layout, row.entry) });
    else this.#list(row);
  }

  /** Returns whether there was a row for this object. */
  remove(entry: Entry): boolean {
    const row = this.byKey.get(keyOf(entry));
    // A newer object may have taken the name already.
    if (!row || row.entry.uid !== entry.uid) return false;
    this.byKey.delete(row.key);
    this.#unlist(row);
    return true;
  }

  #list({ key, entry, text, health, changedAt, changes }: Omit<Row, "rank" | "sortText">): void {
    const field = this.sortedBy;
    const sortText = field && !field.rank ? (field.sortText ?? field.steadyText)(entry) : undefined;
    const rank = sortText === undefined ? field?.rank?.(entry) : this.#votes.rank(sortText, this.scale);
    const row: Row = { key, entry, text, health, rank, sortText, changedAt, changes };
    this.byKey.set(key, row);
    this.#count(row, 1);
    this.#all.put(row);
    if (!this.#test.passes(row)) return;
    this.view.put(row);
    this.viewCounts[health]++;
  }

  #unlist(row: Row): void {
    this.#count(row, -1);
    this.#all.remove(row);
    if (!this.#test.passes(row)) return;
    this.view.remove(row);
    this.viewCounts[row.health]--;
  }

  #count({ health, sortText }: Row, by: 1 | -1): void {
    this.counts[health] += by;
    if (sortText !== undefined) this.#votes.count(sortText, by);
  }
}
