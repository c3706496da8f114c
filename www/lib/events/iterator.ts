import { nextTask } from "../live/scheduler.js";
import { NetChanges, type WatchChange } from "./event.js";

/** A reader that has had a task to catch up, and still has this many events waiting, is far behind. */
const FAR_BEHIND = 1000;
const DONE = { done: true, value: undefined } as const;

/** What `for await` reads. Far behind, it gives the net change for each object. */
export class EventIterator implements AsyncIterableIterator<WatchChange> {
  /** The waiting events, oldest first: `#front` from its end, then `#back`, then `#net`. */
  #front: WatchChange[] = [];
  #back: WatchChange[] = [];
  #net: NetChanges | undefined;
  #isChecking = false;
  #readers: ((result: Promise<IteratorResult<WatchChange>>) => void)[] = [];
  #ended = false;
  #error: Error | undefined;
  readonly #unsubscribe: () => void;

  constructor(unsubscribe: () => void) {
    this.#unsubscribe = unsubscribe;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  push(change: WatchChange): void {
    if (this.#net) this.#net.add(change);
    else this.#back.push(change);
    this.#readers.shift()?.(this.next());
    if (!this.#isChecking && this.#back.length > FAR_BEHIND) void this.#checkBacklog();
  }

  /** With an error, what is waiting is read first, and then the error is thrown. */
  end(error?: Error): void {
    this.#ended = true;
    this.#error = error;
    if (!error) [this.#front, this.#back, this.#net] = [[], [], undefined];
    for (const reader of this.#readers.splice(0)) reader(this.next());
  }

  next(): Promise<IteratorResult<WatchChange>> {
    if (this.#front.length === 0) {
      this.#front = (this.#net?.take() ?? this.#back).reverse();
      [this.#back, this.#net] = [[], undefined];
    }
    const value = this.#front.pop();
    if (value) return Promise.resolve({ done: false, value });
    if (!this.#ended) return new Promise((resolve) => this.#readers.push(resolve));
    const error = this.#error;
    this.#error = undefined;
    return error ? Promise.reject(error) : Promise.resolve(DONE);
  }

  async return(): Promise<IteratorResult<WatchChange>> {
    this.#unsubscribe();
    this.end();
    return DONE;
  }

  /** One chunk can bring thousands of events at once, which says nothing about the reader. */
  async #checkBacklog(): Promise<void> {
    this.#isChecking = true;
    await nextTask();
    this.#isChecking = false;
    if (this.#front.length + this.#back.length <= FAR_BEHIND) return;
    const waiting = [...this.#front.reverse(), ...this.#back, ...(this.#net?.take() ?? [])];
    [this.#front, this.#back, this.#net] = [[], [], new NetChanges()];
    for (const change of waiting) this.#net.add(change);
  }
}
