// Hands lines, statuses and errors to listeners and iterators.
import type { KubetideError } from "../lib/index.js";
import { reportThrown } from "../lib/tasks.js";
import type { Settings } from "./options.js";
import { Status } from "./status.js";
import { sizeOf } from "./tail.js";
import type { LogLine, LogListeners, LogValue } from "./types.js";

/** The size of the lines kept for late listeners, and of an iterator's backlog before reading pauses. */
const MOST_KEPT_CHARACTERS = 1 << 20;

interface Subscription {
  name: keyof LogListeners;
  listener: (value: never) => void;
  /** What the listener has yet to get, in order. */
  pending: unknown[];
}

interface Backlog {
  batches: (readonly LogLine[])[];
  size: number;
}

export class Output {
  readonly status: Status;
  readonly #end = new AbortController();
  readonly #subscriptions = new Set<Subscription>();
  readonly #backlogs = new Set<Backlog>();
  /** Those that wait for lines, for room in a backlog, or for the end. */
  readonly #waiting: (() => void)[] = [];
  #recent: LogLine[] = [];
  #recentSize = 0;
  #hasForgotten = false;

  constructor(settings: Settings) {
    this.status = new Status(settings, (status) => this.#emit("status", status));
  }

  /** Aborts when the log has stopped or failed. */
  get ended(): AbortSignal {
    return this.#end.signal;
  }

  on<K extends keyof LogListeners>(name: K, listener: (value: LogListeners[K]) => void): () => void {
    if (!["lines", "status", "error"].includes(name)) {
      throw new TypeError(`a log has no event "${name}"; it has "lines", "status" and "error"`);
    }
    if (typeof listener !== "function") throw new TypeError("`on` takes a name and a function");
    const replays = { lines: this.#replay(), status: [this.status.read()], error: [] };
    const subscription: Subscription = { name, listener, pending: replays[name] };
    this.#subscriptions.add(subscription);
    // A promise, since fake timers can replace `queueMicrotask`.
    void Promise.resolve().then(() => this.#flush(subscription));
    return () => void this.#subscriptions.delete(subscription);
  }

  subscribe(run: (value: LogValue) => void): () => void {
    if (typeof run !== "function") throw new TypeError("`subscribe` takes a function");
    let last: LogValue | undefined;
    const tell = (): void => {
      const status = this.status.read();
      if (last?.status === status && last.lines.at(-1) === this.#recent.at(-1)) return;
      last = Object.freeze({ lines: this.#replay()[0] ?? [], status });
      run(last);
    };
    tell();
    const removers = [this.on("lines", tell), this.on("status", tell)];
    return () => {
      for (const remove of removers) remove();
    };
  }

  deliver(lines: readonly LogLine[]): void {
    if (this.ended.aborted) return;
    const size = totalSize(lines);
    this.#remember(lines, size);
    for (const backlog of this.#backlogs) {
      backlog.batches.push(lines);
      backlog.size += size;
    }
    this.#wake();
    this.#emit("lines", Object.freeze(lines));
    this.status.addLines(lines.length);
  }

  report(error: KubetideError): void {
    const isHeard = [...this.#subscriptions].some(({ name }) => name !== "lines");
    const isThrown = !error.retrying && this.#backlogs.size > 0;
    if (!isHeard && !isThrown) console.error(`kubetide: ${error.message}`);
    this.#emit("error", error);
  }

  /** The node keeps the lines, so a slow iterator makes reading wait and loses none. */
  async whenReadersHaveRoom(): Promise<void> {
    const isFull = ({ size }: Backlog): boolean => size > MOST_KEPT_CHARACTERS;
    while ([...this.#backlogs].some(isFull) && !this.ended.aborted) await this.#change();
  }

  /** Stops, or with an error fails. The status is the last thing that listeners hear. */
  end(error?: KubetideError): void {
    if (this.ended.aborted) return;
    this.#end.abort();
    if (error) this.report(error);
    this.status.end(error);
    this.#wake();
  }

  async *iterate(): AsyncGenerator<LogLine> {
    const batches = this.#replay();
    const backlog = { batches, size: totalSize(batches.flat()) };
    this.#backlogs.add(backlog);
    try {
      while (batches.length > 0 || !this.ended.aborted) {
        if (batches.length === 0) await this.#change();
        for (const lines of batches.splice(0)) {
          yield* lines;
          backlog.size -= totalSize(lines);
          this.#wake();
        }
      }
      const { state, error } = this.status.read();
      if (state === "failed") throw error;
    } finally {
      this.#backlogs.delete(backlog);
      this.#wake();
      // Leaving the loop would else leave a log open that nothing reads.
      const isRead = this.#backlogs.size > 0 || [...this.#subscriptions].some(({ name }) => name === "lines");
      if (!isRead) this.end();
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

  /** The recent lines as one batch, or no batch. */
  #replay(): (readonly LogLine[])[] {
    const [first, ...others] = this.#recent;
    if (!first) return [];
    return [Object.freeze([this.#hasForgotten ? { ...first, gap: true as const } : first, ...others])];
  }

  #emit<K extends keyof LogListeners>(name: K, value: LogListeners[K]): void {
    // All are queued first, so that each listener keeps the order even if one of them calls `stop()`.
    const concerned = [...this.#subscriptions].filter((subscription) => subscription.name === name);
    for (const { pending } of concerned) pending.push(value);
    // Lines come before the status that follows them.
    for (const subscription of [...this.#subscriptions])
      if (subscription.name === "lines") this.#flush(subscription);
    for (const subscription of concerned) this.#flush(subscription);
  }

  #flush(subscription: Subscription): void {
    while (subscription.pending.length > 0 && this.#subscriptions.has(subscription)) {
      try {
        subscription.listener(subscription.pending.shift() as never);
      } catch (thrown) {
        reportThrown(thrown);
      }
    }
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
