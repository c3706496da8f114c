import { reportThrown } from "../lib/tasks.js";

/** Svelte's store contract. A subscriber may throw, subscribe, unsubscribe or cause the next value. */
export class Subscribers<V> {
  readonly #all = new Set<{ run: (value: V) => void }>();
  readonly #current: () => V;
  #round = 0;

  constructor(current: () => V) {
    this.#current = current;
  }

  readonly subscribe = (run: (value: V) => void): (() => void) => {
    if (typeof run !== "function") throw new TypeError("kubetide: `subscribe` must be given a function");
    const subscriber = { run };
    this.#all.add(subscriber);
    call(run, this.#current());
    return () => void this.#all.delete(subscriber);
  };

  notify(): void {
    if (this.#all.size === 0) return;
    const round = ++this.#round;
    const value = this.#current();
    for (const subscriber of [...this.#all]) {
      // If a subscriber has caused a newer value, the others have heard that one already.
      if (round === this.#round && this.#all.has(subscriber)) call(subscriber.run, value);
    }
  }
}

function call<V>(run: (value: V) => void, value: V): void {
  try {
    run(value);
  } catch (error) {
    reportThrown(error);
  }
}
