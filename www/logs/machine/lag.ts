// How late a log's lines arrive. The node's clock may be off, so each is compared with the quickest so far.

/** A kubelet can miss a rotation only if it is this far behind, and no sooner than this after it was not. */
const ROTATIONS_APART_MS = 2000;
/** An empty file may get its first line at any moment. */
const EMPTY_FILE_MS = 100;

export class Lag {
  #leastMs = Number.POSITIVE_INFINITY;
  #check = { at: 0, holdsMs: 0 };
  readonly #now: () => number;

  constructor(now: () => number) {
    this.#now = now;
  }

  /** Takes the time of a line that has just arrived, and tells whether it is late. */
  note(time: string): boolean {
    const lagMs = this.#now() - Date.parse(time);
    this.#leastMs = Math.min(this.#leastMs, lagMs);
    return lagMs - this.#leastMs >= ROTATIONS_APART_MS;
  }

  /** Whether the node may have a newer file than when that was last checked. */
  get isCheckDue(): boolean {
    return Math.abs(this.#now() - this.#check.at) >= this.#check.holdsMs;
  }

  noteCheck(wasFileEmpty: boolean): void {
    this.#check = { at: this.#now(), holdsMs: wasFileEmpty ? EMPTY_FILE_MS : ROTATIONS_APART_MS };
  }
}
