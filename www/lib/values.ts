import { WatchChange } from "./events/event.js";
import { parsePath } from "./options/path.js";
import { narrowTo } from "./source/instance.js";
import { CacheEntry } from "./store/entry.js";
import type { Entry, Path } from "./types.js";

const IDENTITY = ["name", "namespace", "uid", "resourceVersion"] as const;

/** Below this length a whole parse is as quick as a call into the wasm. */
const SHORT_TEXT = 800;
/** One parse of a pod costs as much as about this many searches of its text. */
const PATHS_FOR_A_PARSE = 3;

/** The entry that was read last, since several of its paths are usually read in a row. */
interface Reading {
  entry: CacheEntry;
  paths: number;
  text?: string;
  object?: unknown;
}

/** It is let go in a microtask. */
let reading: Reading | undefined;
/** How many paths were read of the entry before it: the best guess for this one. */
let expectedPaths = 1;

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
  const [followed, value] = narrow(entry instanceof WatchChange ? WatchChange.entry(entry) : entry, names);
  collect(value, names, followed, values);
  return values;
}

/** The entry's object. Unlike `entry.object`, it is not kept if it has to be parsed. */
export function peekObject(entry: Entry<unknown>): unknown {
  return narrow(entry instanceof WatchChange ? WatchChange.entry(entry) : entry, [])[1];
}

/** Gives the object, or where that is quicker a part of it, with the number of names that lead there. */
function narrow(entry: Entry<unknown>, names: readonly string[]): [followed: number, value: unknown] {
  if (!(entry instanceof CacheEntry) || CacheEntry.isBuilt(entry)) return [0, entry.object];
  const current = read(entry);
  // The text lacks the identity strings, which `metadata` as a whole must have.
  const needsObject = names.length === 0 || (names.length === 1 && names[0] === "metadata");
  if (!current.object && expectedPaths < PATHS_FOR_A_PARSE && !needsObject) {
    current.text ??= CacheEntry.text(entry);
    const part = current.text.length > SHORT_TEXT && narrowTo(current.text, names);
    if (part) return part;
  }
  current.object ??= CacheEntry.build(entry, current.text);
  return [0, current.object];
}

function read(entry: CacheEntry): Reading {
  if (!reading) {
    void Promise.resolve().then(() => {
      reading = undefined;
    });
  }
  if (reading?.entry !== entry)
    [expectedPaths, reading] = [reading?.paths ?? expectedPaths, { entry, paths: 0 }];
  reading.paths++;
  return reading;
}

function collect(value: unknown, names: readonly string[], depth: number, values: unknown[]): void {
  const name = names[depth];
  if (value === undefined || value === null) return;
  if (Array.isArray(value)) for (const element of value) collect(element, names, depth, values);
  else if (name === undefined) values.push(value);
  else if (typeof value === "object" && Object.hasOwn(value, name))
    collect((value as Record<string, unknown>)[name], names, depth + 1, values);
}
