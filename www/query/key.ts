import { reportThrown } from "../lib/live/subscribers.js";
import { parsePath } from "../lib/options/path.js";
import { peekObject, valuesAt } from "../lib/values.js";
import { type Slot, shownEntry } from "./slot.js";
import type { NamedWatch } from "./table.js";

type Path = readonly string[];

/** A value that can be grouped or sorted by. */
export type Value = string | number | boolean;

/** Gives the values of a key for one object: none, one, or several if the key runs through an array. */
export type Reader = (slot: Slot) => readonly Value[];

/** What a watch keeps whatever its `select`. */
const IDENTITY: readonly Path[] = [
  ["apiVersion"],
  ["kind"],
  ...["name", "namespace", "uid", "resourceVersion"].map((field) => ["metadata", field]),
];

/** Checks a key that is no function. `option` is what an error calls it. */
export function readPath(key: unknown, members: readonly NamedWatch[], option = "key"): Path {
  if (typeof key !== "string" && !Array.isArray(key)) {
    throw new TypeError(
      `kubetide: \`${option}\` must be a path such as "status.phase", or a function of the object`,
    );
  }
  const path = parsePath(key, option);
  const contains = (kept: Path): boolean => kept.every((field, i) => field === path[i]);
  for (const [source, { select }] of members) {
    if (!select || [...IDENTITY, ...select].some(contains)) continue;
    const watch = source === undefined ? "the watch" : `the watch "${source}"`;
    throw new TypeError(
      `kubetide: ${watch} does not keep ${JSON.stringify(key)}. Add that path to its \`select\`.`,
    );
  }
  return path;
}

const asList = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : [value]);

const isValue = (value: unknown): value is Value =>
  typeof value === "string" ||
  typeof value === "boolean" ||
  (typeof value === "number" && !Number.isNaN(value));

/** Throws for a bad path. A key that throws or gives an object is reported once, and counts as missing. */
export function readerOf(key: unknown, members: readonly NamedWatch[], objectOf = peekObject): Reader {
  const path = typeof key === "function" ? undefined : readPath(key, members);
  const call = key as (object: unknown, entry: unknown) => unknown;
  let hasReported = false;
  const reportOnce = (error: unknown): void => {
    if (!hasReported) reportThrown(error);
    hasReported = true;
  };
  return (slot) => {
    try {
      const values = path ? valuesAt(slot.entry, path) : asList(call(objectOf(slot.entry), shownEntry(slot)));
      if (values.every(isValue)) return values;
      if (values.some((value) => typeof value === "object" && value !== null)) {
        const name = path ? JSON.stringify(key) : "function";
        throw new TypeError(
          `kubetide: the key ${name} gave an object for ${slot.entry.name}. It must give strings, numbers or booleans.`,
        );
      }
      return values.filter(isValue);
    } catch (error) {
      reportOnce(error);
      return [];
    }
  };
}
