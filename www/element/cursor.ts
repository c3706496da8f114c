import type { Row } from "../ui/row-index.js";
import type { Rows } from "../ui/rows.js";
import { Viewport } from "./viewport.js";

/** The user's place in the rows: which are on screen, and which one the keyboard is on. */
export class Cursor {
  readonly viewport = new Viewport();
  /** The row that the keyboard is on. It stays after that row has gone, so that the keys carry on from there. */
  active: Row | undefined;
  readonly #rows: Rows;
  /** The top row of the last drawing, which the next one holds still. */
  #anchor: { view: unknown; row: Row | undefined; position: number } | undefined;
  /** The key of a row to scroll to, as soon as it is there. */
  #sought: string | undefined;

  constructor(rows: Rows) {
    this.#rows = rows;
  }

  /** The active row, if it is among those that pass the filter. */
  get present(): Row | undefined {
    return this.#find(this.active?.key)?.row;
  }

  /** The active row if it is drawn, and else the top row. */
  get current(): Row | undefined {
    const { from, to } = this.viewport.window;
    const found = this.#find(this.active?.key);
    return found && found.position >= from && found.position < to
      ? found.row
      : this.#at(this.viewport.firstVisible);
  }

  /** Other rows are coming: start at the top, or at the selected one. */
  reset(selected: string | null | undefined): void {
    this.active = this.#anchor = undefined;
    this.viewport.reveal(0);
    this.viewport.realign();
    this.seek(selected);
  }

  seek(key: string | null | undefined): void {
    this.#sought = key || undefined;
  }

  /** The user has gone to this row. */
  point(row: Row | undefined): void {
    this.active = row;
    this.#sought = undefined;
  }

  scrolled(top: number): void {
    if (this.viewport.scrolled(top)) this.#sought = undefined;
  }

  /** Call before drawing. While rows are `arriving`, the sought one is kept in sight as others come above it. */
  follow(arriving: boolean): void {
    this.#holdStill();
    const found = this.viewport.height > 0 ? this.#find(this.#sought) : undefined;
    if (!found) return;
    this.active = found.row;
    this.viewport.reveal(found.position);
    this.#noteTopRow();
    if (!arriving) this.#sought = undefined;
  }

  /** Moves as this key says. Returns false for a key that is no move. */
  step(key: string): boolean {
    const { view, byKey } = this.#rows.shown;
    const { pageSize, firstVisible } = this.viewport;
    const active = this.active && (byKey.get(this.active.key) ?? this.active);
    const at = active ? view.position(active) : firstVisible;
    const [up, down] = [active ? at - 1 : at, this.present ? at + 1 : at];
    const lines = { ArrowUp: up, k: up, ArrowDown: down, j: down };
    const target = { ...lines, PageUp: at - pageSize, PageDown: at + pageSize, Home: 0, End: view.size }[key];
    if (target !== undefined) this.moveTo(target);
    return target !== undefined;
  }

  moveTo(target: number): void {
    const position = Math.max(0, Math.min(target, this.#rows.shown.view.size - 1));
    this.#holdStill();
    this.point(this.#at(position));
    this.viewport.reveal(position);
  }

  #at(position: number): Row | undefined {
    return this.#rows.shown.view.slice(position, position + 1)[0];
  }

  #find(key: string | undefined): { row: Row; position: number } | undefined {
    const { view, byKey } = this.#rows.shown;
    const row = byKey.get(key ?? "");
    const position = row ? view.position(row) : 0;
    return row && this.#at(position) === row ? { row, position } : undefined;
  }

  /** Tells the viewport how many rows came or went above the screen since the last drawing. */
  #holdStill(): void {
    const { view } = this.#rows.shown;
    const anchor = this.#anchor;
    const shift = anchor?.row && anchor.view === view ? view.position(anchor.row) - anchor.position : 0;
    this.viewport.update(view.size, shift);
    this.#noteTopRow();
  }

  #noteTopRow(): void {
    const position = this.viewport.firstVisible;
    this.#anchor = { view: this.#rows.shown.view, position, row: this.#at(position) };
  }
}
