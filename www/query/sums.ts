import type { Entry } from "../lib/index.js";
import { type Reader, readerOf } from "./key.js";
import { type Slot, shownEntry } from "./slot.js";
import type { NamedWatch } from "./table.js";

/** What one object adds to a sum. */
type Amount = (slot: Slot) => number;

/**
 * Remembers what each entry adds to the sum of each key, so that only changed objects are read again.
 * The amounts are added afresh: a running total of fractions would drift.
 */
export class Sums {
  readonly #byPath = new Map<string, Amount>();
  readonly #byFunction = new WeakMap<object, Amount>();
  readonly #members: readonly NamedWatch[];

  constructor(members: readonly NamedWatch[]) {
    this.#members = members;
  }

  /** The same function for the same key. */
  amountsFor(key: unknown): Amount {
    const known =
      typeof key === "function" ? this.#byFunction.get(key) : this.#byPath.get(JSON.stringify(key));
    if (known) return known;
    // A function that is written in the call is new each time, so the objects that it reads are kept parsed.
    const amount = remembered(readerOf(key, this.#members, (entry) => entry.object));
    if (typeof key === "function") this.#byFunction.set(key, amount);
    else this.#byPath.set(JSON.stringify(key), amount);
    return amount;
  }
}

function remembered(read: Reader): Amount {
  const amounts = new WeakMap<Entry, number>();
  return (slot) => {
    let amount = amounts.get(shownEntry(slot));
    if (amount !== undefined) return amount;
    amount = 0;
    for (const value of read(slot)) {
      if (typeof value === "string") {
        throw new TypeError(
          `kubetide: \`sum\` adds numbers, but its key gave text for ${slot.entry.name}. ` +
            "For CPU or memory, pass a function that calls `quantity` or `requests` of kubetide/kube.",
        );
      }
      amount += Number(value);
    }
    amounts.set(shownEntry(slot), amount);
    return amount;
  };
}
