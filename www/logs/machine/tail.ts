// The last so many lines of a reply, held until the reply ends.
import type { LogLine } from "../types.js";

const MOST_HELD_CHARACTERS = 8 << 20;

/** About what a line takes up, in characters. */
export function sizeOf({ text }: LogLine): number {
  return text.length + 64;
}

export class Tail {
  readonly #wanted: number;
  #lines: LogLine[] = [];
  /** The lines before this index have been dropped. */
  #start = 0;
  #size = 0;

  constructor(wanted: number) {
    this.#wanted = wanted;
  }

  /** Returns false if the lines are now too large to hold any longer. */
  add(line: LogLine): boolean {
    this.#lines.push(line);
    this.#size += sizeOf(line);
    while (this.#lines.length - this.#start > this.#wanted)
      this.#size -= sizeOf(this.#lines[this.#start++] as LogLine);
    if (this.#start > this.#wanted) [this.#lines, this.#start] = [this.#lines.slice(this.#start), 0];
    return this.#size <= MOST_HELD_CHARACTERS;
  }

  /** Empties it. */
  take(): LogLine[] {
    return this.#lines.splice(this.#start);
  }
}
