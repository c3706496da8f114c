import type { Entry } from "../lib/index.js";
import type { Replaceable } from "../query/display.js";
import { OrderedRows } from "../query/ordered-rows.js";
import { compareRanks, type Rank } from "../query/rank.js";
import { narrows, textTest } from "../query/search.js";
import { keyOf, type Slot } from "../query/slot.js";
import type { SortedList } from "../query/sorted-list.js";
import { type Field, haveSameText, type Layout, measure } from "./fields.js";
import { type Health, type HealthCounts, isProblem, noHealthCounts } from "./health.js";
import { type Scale, ScaleVotes } from "./scales.js";

/** The scale is checked once this many rows are in, so that a long list is seldom sorted twice. */
const SAMPLE_ROWS = 100;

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
}

export const NO_TEST: RowTest = { filter: "", problemsOnly: false };

/** Hears of each row that is judged or goes, but not of one that is only ranked anew. */
export type RowListener = (index: RowIndex, before: Row | undefined, after: Row | undefined) => void;

/** The rows of one watch, under one set of columns and in one order, with their health. */
export class RowIndex implements Replaceable<RowIndex> {
  /** One with the same text and order may take its place. */
  layout: Layout;
  readonly sort: string;
  readonly direction: 1 | -1;
  readonly byKey = new Map<string, Row>();
  readonly counts = noHealthCounts();
  viewCounts = noHealthCounts();
  sortedBy: Field | undefined;
  /** What ranks the sorted column, unless its order is known beforehand. */
  scale: Scale | undefined;
  readonly #rows: OrderedRows<Row>;
  readonly #votes: ScaleVotes;
  readonly #listener: RowListener | undefined;
  #test = NO_TEST;
  #isSampled: boolean;

  /** `sort` is a field's id, after a `-` for descending order. Without one, the order is kubectl's. */
  constructor(layout: Layout, sort: string, listener?: RowListener, scale?: Scale) {
    const id = sort.replace(/^-/, "").toLowerCase();
    const direction = sort[0] === "-" ? -1 : 1;
    this.layout = layout;
    this.sort = sort;
    this.sortedBy = [...layout.fields, ...layout.hidden].find((field) => field.id === id);
    this.direction = direction;
    this.#votes = new ScaleVotes(id);
    this.scale = scale ?? this.#votes.winner;
    this.#isSampled = scale !== undefined;
    this.#listener = listener;
    this.#rows = new OrderedRows(
      (a, b) => compareRanks(a.rank, b.rank, direction) || compareRanks(a.key, b.key),
    );
  }

  get size(): number {
    return this.byKey.size;
  }

  /** The rows that pass the test. */
  get view(): SortedList<Row> {
    return this.#rows.view;
  }

  /** The scale that suits the sorted column's values, if they are ranked on another. */
  get betterScale(): Scale | undefined {
    const { winner } = this.#votes;
    return winner === this.scale ? undefined : winner;
  }

  /** Takes the layout of an empty index, if that would hold these rows in this order. Tells whether it did. */
  standInFor({ layout, sort, sortedBy }: RowIndex): boolean {
    const isSameOrder = sort === this.sort && !sortedBy === !this.sortedBy;
    if (!isSameOrder || sortedBy?.isRankedByPage || this.sortedBy?.isRankedByPage) return false;
    if (!haveSameText(layout, this.layout)) return false;
    [this.layout, this.sortedBy] = [layout, sortedBy];
    return true;
  }

  setTest(test: RowTest): void {
    const [{ filter, problemsOnly }, old] = [test, this.#test];
    if (filter === old.filter && problemsOnly === old.problemsOnly) return;
    const matches = textTest(filter);
    const passes = (row: Row): boolean =>
      (!problemsOnly || isProblem(row.health)) && matches(row.text, row.key);
    const isNarrower = (problemsOnly || !old.problemsOnly) && narrows(filter, old.filter);
    const hidesAny = problemsOnly || filter !== "";
    this.#rows.setTest(hidesAny ? passes : undefined, isNarrower);
    this.viewCounts = hidesAny ? countHealth(this.view.slice()) : { ...this.counts };
    this.#test = test;
  }

  /** The health of the rows that match the filter's text, when none is in view because none is a problem. */
  countHiddenMatches(): HealthCounts {
    const { filter, problemsOnly } = this.#test;
    if (problemsOnly && !filter) return this.counts;
    const matches = textTest(filter);
    return countHealth(
      problemsOnly ? this.#rows.all.slice().filter((row) => matches(row.text, row.key)) : [],
    );
  }

  /** A row flashes if `isNews` and its text or health has changed. */
  put({ entry }: Pick<Slot, "entry">, isNews: boolean): void {
    const key = keyOf(entry);
    const old = this.byKey.get(key);
    const text = measure(this.layout, entry);
    const health = this.layout.judge.health(entry);
    const changed = isNews && (text !== old?.text || health !== old.health);
    const changedAt = changed ? Date.now() : (old?.changedAt ?? 0);
    const changes = (old?.changes ?? 0) + Number(changed);
    this.#list({ key: old?.key ?? key, entry, text, health, changedAt, changes });
    this.#listener?.(this, old, this.byKey.get(key));
  }

  /** Under the same printed columns a row is not judged again, and with the same text only its rank is new. */
  adopt(slot: Slot, earlier: RowIndex): void {
    const { layout } = this;
    const row = earlier.layout.columns === layout.columns && earlier.byKey.get(keyOf(slot.entry));
    if (!row) this.put(slot, false);
    else
      this.#list(haveSameText(layout, earlier.layout) ? row : { ...row, text: measure(layout, row.entry) });
  }

  remove({ entry }: Pick<Slot, "entry">): void {
    const row = this.byKey.get(keyOf(entry));
    if (!row) return;
    this.byKey.delete(row.key);
    this.#count(row, -1);
    this.#listener?.(this, row, undefined);
  }

  #list({ key, entry, text, health, changedAt, changes }: Omit<Row, "rank" | "sortText">): void {
    const field = this.sortedBy;
    const sortText = field && !field.rank ? (field.sortText ?? field.steadyText)(entry) : undefined;
    const rank = sortText === undefined ? field?.rank?.(entry) : this.#votes.rank(sortText, this.scale);
    const row: Row = { key, entry, text, health, rank, sortText, changedAt, changes };
    const old = this.byKey.get(key);
    if (old) this.#count(old, -1);
    this.byKey.set(key, row);
    this.#count(row, 1);
    if (this.#isSampled || this.size < SAMPLE_ROWS) return;
    this.#isSampled = true;
    if (!this.betterScale) return;
    this.scale = this.betterScale;
    for (const sampled of this.#rows.all.slice()) this.#list(sampled);
  }

  /** Adds the row to the order and the counts, or takes it out of them. */
  #count(row: Row, by: 1 | -1): void {
    const isInView = by > 0 ? this.#rows.add(row) : this.#rows.delete(row);
    if (isInView) this.viewCounts[row.health] += by;
    this.counts[row.health] += by;
    if (row.sortText !== undefined) this.#votes.count(row.sortText, by);
  }
}

function countHealth(rows: readonly Row[]): HealthCounts {
  const counts = noHealthCounts();
  for (const { health } of rows) counts[health]++;
  return counts;
}
