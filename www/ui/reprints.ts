import type { Entry } from "../lib/index.js";
import { waitAfter } from "../lib/live/retrier.js";
import { lookUp } from "./look-up.js";
import type { Row } from "./row-index.js";
import type { TableRows } from "./table-rows.js";

const BACKOFF = { initialMs: 4000, maxMs: 600_000 };

/**
 * Asks the server to print a row again when one of its cells has expired. No event tells that a time which lay
 * ahead has come, since the object has not changed.
 */
export class Reprints {
  readonly #table: TableRows;
  /** How often this version of an object has been asked for, and when it next may be. */
  readonly #tries = new WeakMap<Entry, { count: number; dueAt: number }>();
  #busy = false;

  constructor(table: TableRows) {
    this.#table = table;
  }

  /** Call with the rows on screen. One is asked for at a time. */
  check(rows: readonly Row[]): void {
    if (this.#busy || this.#table.status.state !== "live") return;
    const due = rows.find(({ entry }) => this.#isDue(entry));
    if (due) void this.#reprint(due);
  }

  #isDue(entry: Entry): boolean {
    const now = Date.now();
    if (now < (this.#tries.get(entry)?.dueAt ?? (entry.printedAt ?? 0) + BACKOFF.initialMs / 2)) return false;
    return this.#table.rows.shown.layout.fields.some(
      (field) => (field.expiresAt?.(entry) ?? Infinity) <= now,
    );
  }

  async #reprint({ key, entry }: Row): Promise<void> {
    const { kept, rows } = this.#table;
    if (!kept.query) return;
    const count = (this.#tries.get(entry)?.count ?? 0) + 1;
    const tries = { count, dueAt: Date.now() + waitAfter(count, BACKOFF) };
    this.#tries.set(entry, tries);
    this.#busy = true;
    // A failure leaves the cell as it is until the next try.
    const printed = await lookUp(kept.query, entry).catch(() => undefined);
    this.#busy = false;
    const unchanged = rows.lag === undefined && rows.shown.byKey.get(key)?.entry === entry;
    if (!unchanged || !printed || printed.cells.length !== entry.cells?.length) return;
    const fresh = { ...entry, cells: printed.cells, printedAt: Date.now() };
    this.#tries.set(fresh, tries);
    rows.refresh(key, fresh);
  }
}
