import { expect } from "../options/check.js";

/** Shows an exception from a caller's function as uncaught, without ending a Node process. */
export function reportThrown(error: unknown): void {
  if (typeof document === "object" && typeof reportError === "function") reportError(error);
  else console.error("kubetide: a callback threw", error);
}

/** Calls a caller's function. What it throws goes to `threw`, and no further. */
export function callSafely<V>(run: (value: V) => void, value: V, threw = reportThrown): void {
  try {
    run(value);
  } catch (error) {
    threw(error);
  }
}

interface Subscriber<V> {
  run: (value: V) => void;
  heard?: V;
}

/**
 * The functions that hear one sort of value. None hears the same value twice in a row, or anything after
 * its removal. Values are queued, and the owner gives them out with `tellNext`, so that it decides the order.
 */
export class Subscribers<V> {
  readonly #all = new Set<Subscriber<V>>();
  readonly #queue: [Subscriber<V>, () => V][] = [];
  readonly #threw: (error: unknown) => void;

  constructor(threw = reportThrown) {
    this.#threw = threw;
  }

  get size(): number {
    return this.#all.size;
  }

  /** Svelte's store contract: `run` hears `current` at once. Returns its remover. */
  subscribe(run: (value: V) => void, current: V): () => void {
    expect(typeof run === "function", "run", "a function");
    const subscriber = { run };
    this.#all.add(subscriber);
    this.#tell(subscriber, current);
    return () => void this.#all.delete(subscriber);
  }

  /** Queues what `first` gives for this listener alone. Returns its remover. */
  listen(run: (value: V) => void, first?: () => V): () => void {
    expect(typeof run === "function", "listener", "a function");
    const subscriber = { run };
    this.#all.add(subscriber);
    if (first) this.#queue.push([subscriber, first]);
    return () => void this.#all.delete(subscriber);
  }

  /** Each present subscriber is to hear what `read` gives when its turn comes. */
  queue(read: () => V): void {
    for (const subscriber of this.#all) this.#queue.push([subscriber, read]);
  }

  /** Gives one subscriber its turn, and tells whether any was waiting. */
  tellNext(): boolean {
    const next = this.#queue.shift();
    if (next && this.#all.has(next[0])) this.#tell(next[0], next[1]());
    return next !== undefined;
  }

  clear(): void {
    this.#all.clear();
  }

  #tell(subscriber: Subscriber<V>, value: V): void {
    if (subscriber.heard === value) return;
    subscriber.heard = value;
    callSafely(subscriber.run, value, this.#threw);
  }
}
