import { WatchChange } from "./events/event.js";
import { parsePath } from "./options/path.js";
import { CacheEntry } from "./store/entry.js";
import type { Entry, Path } from "./types.js";

const IDENTITY = ["name", "namespace", "uid", "resourceVersion"] as const;

/** Several paths of one entry are usually read in a row. The object is let go in a microtask. */
let last: { entry: CacheEntry; object: unknown } | undefined;

/**
 * The values at `path` in an entry or an event. A path runs through arrays, so there can be any number.
 * Unlike `entry.object`, this leaves no parsed object in memory.
 *
 * @example valuesAt(entry, "spec.containers.image") // ["web:1", "proxy:2"]
 */
export function valuesAt(entry: Entry<unknown>, path: Path): readonly unknown[] {
  const names = parsePath(path);
  const identity =
    names.length === 2 && names[0] === "metadata" && IDENTITY.find((name) => name === names[1]);
  if (identity) return entry[identity] ? [entry[identity]] : [];
  const values: unknown[] = [];
  collect(objectOf(entry), names, 0, values);
  return values;
}

function objectOf(given: Entry<unknown>): unknown {
  const entry = given instanceof WatchChange ? WatchChange.entry(given) : given;
  if (!(entry instanceof CacheEntry)) return entry.object;
  if (!last) {
    void Promise.resolve().then(() => {
      last = undefined;
    });
  }
  if (last?.entry !== entry) last = { entry, object: CacheEntry.peek(entry) };
  return last.object;
}

function collect(value: unknown, names: readonly string[], depth: number, values: unknown[]): void {
  const name = names[depth];
  if (value === undefined || value === null) return;
  if (Array.isArray(value)) for (const element of value) collect(element, names, depth, values);
  else if (name === undefined) values.push(value);
  else if (typeof value === "object" && Object.hasOwn(value, name))
    collect((value as Record<string, unknown>)[name], names, depth + 1, values);
}
