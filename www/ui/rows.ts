import type { Entry, Watch, WatchStatus } from "../lib/index.js";
import { systemClock } from "../lib/live/clock.js";
import { memoLast } from "../lib/live/memo.js";
import { soon } from "../lib/live/scheduler.js";
import { withoutLive } from "../lib/live/status.js";
import { Display } from "../query/display.js";
import { Table } from "../query/table.js";
import { haveSameText, type Layout, layOut } from "./fields.js";
import { NO_TEST, type Row, RowIndex, type RowListener, type RowTest } from "./row-index.js";
import type { Scale } from "./scales.js";

/** Rows that lag the watch by more than this are not live. */
const MAX_LAG_MS = 1000;

export interface RowHooks {
  /** The watch has news, so its columns may be new too. `arrange` may be called from here. */
  updating(): void;
  /** The rows may have changed. While many do, it comes once for each slice of the work. */
  changed(): void;
  /** An update has ended, so the status may be new. */
  updated(): void;
  /** This object's row has gone. `byEvent` is false if it was only missing from a new watch. */
  removed(entry: Entry, byEvent: boolean): void;
}

/** The rows of one watch after another, on the engine of `windowOf`. Unlike a window, they show while they load. */
export class Rows {
  #display: Display<RowIndex> | undefined;
  /** What is shown in place of the display's rows: none before a watch, or the last watch's until this one is ready. */
  #standIn: RowIndex | undefined = emptyIndex();
  #test = NO_TEST;
  #isChangeUntold = false;
  /** By row: each cancels the timer for a verdict that changes with time. */
  readonly #expiries = new Map<string, () => void>();
  readonly #lagging = memoLast(withoutLive);
  readonly #hooks: RowHooks;

  constructor(hooks: RowHooks) {
    this.#hooks = hooks;
  }

  /** The index to draw. It keeps its order while another is being built. */
  get shown(): RowIndex {
    return this.#standIn ?? (this.#display?.shown as RowIndex);
  }

  /** How long work has been waiting, in milliseconds, or `undefined` if none is. */
  get lag(): number | undefined {
    return this.#display?.table.lag;
  }

  get isNamespaced(): boolean {
    return this.#display?.table.inputs[0]?.isNamespaced === true;
  }

  /** The watch's status, except that it is not `live` until the rows have caught up with it. */
  get status(): WatchStatus | undefined {
    const status = this.#display?.status;
    return status && (this.lag ?? 0) > MAX_LAG_MS ? this.#lagging(status, "syncing") : status;
  }

  /** Goes on to another watch, or to none. With `keepsRows`, the user keeps their place while it loads. */
  follow(watch: Watch | undefined, keepsRows = false): void {
    const [{ shown }, old] = [this, this.#display];
    this.#display = undefined;
    this.#standIn = keepsRows && shown.size > 0 ? shown : watch ? undefined : emptyIndex();
    old?.stop();
    for (const cancel of this.#expiries.values()) cancel();
    this.#expiries.clear();
    if (!watch) return;
    const table = new Table([[undefined, watch]], this.#hooks.updating);
    this.#display = new Display(table, this.#newIndex(emptyIndex().layout, ""), () => this.#updated());
  }

  /** Call it too when the page's functions have new answers. Rows are read again only if that can move or hide one. */
  arrange(layout: Layout, sort: string): void {
    const old = this.#display?.next;
    if (!old) return;
    if (haveSameText(layout, old.layout)) layout.lengths = old.layout.lengths;
    const index = this.#newIndex(layout, sort, old.sort === sort && old.size > 0 ? old.scale : undefined);
    if (!old.standInFor(index)) this.#replace(index);
  }

  setTest(test: RowTest): void {
    this.#test = test;
    for (const index of [this.shown, ...(this.#display?.indexes ?? [])]) index.setTest(test);
  }

  /** Reads a row again, from this entry or else its own, though the watch has no change for it. */
  refresh(key: string, entry?: Entry): void {
    for (const index of this.#display?.indexes ?? []) {
      const row = index.byKey.get(key);
      if (row) index.put({ entry: entry ?? row.entry }, !entry);
    }
  }

  #newIndex(layout: Layout, sort: string, scale?: Scale): RowIndex {
    const index = new RowIndex(layout, sort, this.#rowChanged, scale);
    index.setTest(this.#test);
    return index;
  }

  #replace(index: RowIndex): void {
    this.#display?.replace(index);
    this.#display?.table.update();
  }

  readonly #rowChanged: RowListener = (index, before, after) => {
    this.#awaitExpiry(index, (after ?? before) as Row, !after);
    if (index !== this.shown) return;
    if (before && before.entry.uid !== after?.entry.uid) this.#hooks.removed(before.entry, true);
    this.#changed();
  };

  #changed(): void {
    if (this.#isChangeUntold) return;
    this.#isChangeUntold = true;
    soon(() => {
      this.#isChangeUntold = false;
      this.#hooks.changed();
    });
  }

  #updated(): void {
    const [display, standIn] = [this.#display, this.#standIn];
    if (!display) return;
    const { shown, next } = display;
    if (standIn && display.readiness && display.status.state !== "stopped") {
      this.#standIn = undefined;
      for (const { key, entry } of standIn.byKey.values())
        if (shown.byKey.get(key)?.entry.uid !== entry.uid) this.#hooks.removed(entry, false);
    }
    const scale = next === shown && shown.betterScale;
    if (scale) this.#replace(this.#newIndex(shown.layout, shown.sort, scale));
    this.#changed();
    this.#hooks.updated();
  }

  #awaitExpiry({ layout }: RowIndex, { key, entry, health }: Row, isGone: boolean): void {
    this.#expiries.get(key)?.();
    this.#expiries.delete(key);
    const time = !isGone && health === "failing" && layout.judge.expiresAt?.(entry);
    if (time)
      this.#expiries.set(
        key,
        systemClock.after(time - Date.now(), () => this.refresh(key)),
      );
  }
}

const emptyIndex = (): RowIndex => new RowIndex(layOut([], { wide: false, namespace: false }), "");
