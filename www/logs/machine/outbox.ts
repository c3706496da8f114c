// The lines on their way out, with their marks, and the line that has not ended.
import type { LogLine } from "../types.js";
import type { Steps } from "./steps.js";
import type { Tail } from "./tail.js";

export class Outbox {
  /** How many lines have been added, and how many characters. */
  count = 0;
  characters = 0;
  /** What the next line must say. */
  marks: { gap?: true; restarted?: true } = {};
  /** The line after the last, if it has begun and not ended. */
  pending: LogLine | undefined;
  /** Until the first lines are delivered, how many of the existing ones are wanted. */
  tailLines: number | undefined;
  /** While it is set, lines are held in it. */
  tail: Tail | undefined;
  /** Until a line of this time comes, the newest line is kept back: the one after it shows whether it is whole. */
  holdsUntil: string | undefined;
  #lines: LogLine[] = [];
  #toldPending: LogLine | undefined;

  add(line: LogLine): void {
    this.pending = undefined;
    this.count++;
    if (this.holdsUntil !== undefined && line.time >= this.holdsUntil) this.holdsUntil = undefined;
    this.characters += line.text.length + line.time.length;
    if (!this.tail) this.#push(line);
    else if (!this.tail.add(line)) this.endTail();
  }

  /** A reply shows the pending line from its start again, and that must not shorten it. */
  setPending(line: LogLine | undefined): void {
    const { pending } = this;
    if (line && (line.time !== pending?.time || line.text.length > pending.text.length)) this.pending = line;
  }

  endTail(): void {
    for (const line of this.tail?.take() ?? []) this.#push(line);
    [this.tail, this.tailLines] = [undefined, undefined];
  }

  /** Lets go of a line that is kept back, as one that is not known to be whole. */
  cutHeld(): void {
    const held = this.holdsUntil === undefined ? undefined : this.#lines.pop();
    if (held) this.#lines.push({ ...held, truncated: true });
    this.holdsUntil = undefined;
  }

  /** Empties it. */
  take(): LogLine[] {
    return this.#lines.splice(0);
  }

  /** Delivers what is new, and tells whether the readers then made it wait. */
  *flush(): Steps<boolean> {
    const { pending } = this;
    const count = this.#lines.length - (this.holdsUntil === undefined ? 0 : 1);
    if (this.tail || (count <= 0 && pending === this.#toldPending)) return false;
    this.#toldPending = pending;
    const lines = this.#lines.splice(0, count);
    return (yield { do: "deliver", lines, pending: pending && { ...pending, ...this.marks } }) === true;
  }

  #push(line: LogLine): void {
    const isMarked = this.marks.gap || this.marks.restarted;
    this.#lines.push(isMarked ? { ...line, ...this.marks } : line);
    if (isMarked) this.marks = {};
  }
}
