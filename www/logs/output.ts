// Hands a log's lines to its listeners and iterators, and keeps the recent ones.
import { Subscribers } from "../lib/live/subscribers.js";
import { sizeOf } from "./machine/tail.js";
import type { LogLine } from "./types.js";

/** The size of the lines kept for late listeners, and of an iterator's backlog before reading pauses. */
const MOST_KEPT_CHARACTERS = 1 << 20;

interface Backlog {
  batches: (readonly LogLine[])[];
  size: number;
}

export class Output {
  /** How many lines have been delivered. */
  count = 0;
  readonly listeners = new Subscribers<readonly LogLine[]>();
  readonly #backlogs = new Set<Backlog>();
  /** Those that wait for lines, for room in a backlog, or for the end. */
  readonly #waiting: (() => void)[] = [];
  #recent: LogLine[] = [];
  #recentSize = 0;
  #hasForgotten = false;
  readonly #ended: AbortSignal;

  constructor(ended: AbortSignal) {
    this.#ended = ended;
    ended.addEventListener("abort", () => this.#wake());
  }

  get isIterated(): boolean {
    return this.#backlogs.size > 0;
  }

  /** The first is marked as a gap if earlier ones have been dropped. */
  recent(): readonly LogLine[] {
    const lines = this.#recent.slice();
    if (lines[0] && this.#hasForgotten) lines[0] = { ...lines[0], gap: true };
    return Object.freeze(lines);
  }

  /** The listener is first to hear of the recent lines. */
  listen(listener: (lines: readonly LogLine[]) => void): () => void {
    const recent = this.recent();
    return this.listeners.listen(listener, recent.length > 0 ? () => recent : undefined);
  }

  deliver(lines: readonly LogLine[]): void {
    if (lines.length === 0) return;
    const size = totalSize(Object.freeze(lines));
    this.count += lines.length;
    this.#remember(lines, size);
    for (const backlog of this.#backlogs) {
      backlog.batches.push(lines);
      backlog.size += size;
    }
    this.#wake();
    this.listeners.queue(() => lines);
  }

  /** A slow iterator makes reading wait, and the node keep the lines. Gives a promise only if there is a wait. */
  room(): Promise<void> | undefined {
    const isFull = [...this.#backlogs].some(({ size }) => size > MOST_KEPT_CHARACTERS);
    return isFull && !this.#ended.aborted ? this.#change().then(() => this.room()) : undefined;
  }

  /** Gives the recent lines, and then every new one, until the log has ended. */
  async *iterate(): AsyncGenerator<LogLine> {
    const batches = [this.recent()];
    const backlog = { batches, size: totalSize(batches.flat()) };
    this.#backlogs.add(backlog);
    try {
      while (batches.length > 0 || !this.#ended.aborted) {
        if (batches.length === 0) await this.#change();
        for (const lines of batches.splice(0)) {
          yield* lines;
          backlog.size -= totalSize(lines);
          this.#wake();
        }
      }
    } finally {
      this.#backlogs.delete(backlog);
      this.#wake();
    }
  }

  #remember(lines: readonly LogLine[], size: number): void {
    for (const line of lines) this.#recent.push(line);
    this.#recentSize += size;
    // Trimming only at twice the limit keeps the cost for each line constant.
    if (this.#recentSize <= 2 * MOST_KEPT_CHARACTERS) return;
    let dropped = 0;
    while (this.#recentSize > MOST_KEPT_CHARACTERS)
      this.#recentSize -= sizeOf(this.#recent[dropped++] as LogLine);
    this.#recent = this.#recent.slice(dropped);
    this.#hasForgotten = true;
  }

  #change(): Promise<void> {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  #wake(): void {
    for (const resume of this.#waiting.splice(0)) resume();
  }
}

function totalSize(lines: readonly LogLine[]): number {
  return lines.reduce((total, line) => total + sizeOf(line), 0);
}
