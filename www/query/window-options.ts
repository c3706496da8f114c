import { sameItems } from "../lib/live/memo.js";
import { expect, fields, flag } from "../lib/options/check.js";
import { readerOf, readPath } from "./key.js";
import type { Keys, SearchedText } from "./rank-index.js";
import type { NamedWatch } from "./table.js";

const NAMES = ["sort", "descending", "search", "searchIn", "offset", "limit"];

/** A key in a form that is equal for equal keys: its function, or its path as JSON. */
type KeyId = object | string;

/** The options of a window, once they are checked. */
export interface WindowPlan {
  /** It is the same object for as long as the same index serves. */
  readonly keys: Keys;
  readonly sort: KeyId | undefined;
  readonly searchIn: readonly KeyId[];
  readonly search: string;
  readonly offset: number;
  readonly limit: number;
}

const NAMESPACE_AND_NAME: SearchedText = {
  read: ({ entry }) => entry.name.toLowerCase(),
  hasName: true,
  hasNamespace: true,
};

/** What `readPlan` starts from. It has no valid `limit`, so one must be given. */
export const NO_OPTIONS: WindowPlan = {
  keys: { sort: undefined, direction: 1, searchIn: NAMESPACE_AND_NAME },
  sort: undefined,
  searchIn: [],
  search: "",
  offset: 0,
  limit: -1,
};

const idOf = (key: unknown, members: readonly NamedWatch[], option: string): KeyId =>
  typeof key === "function" ? key : JSON.stringify(readPath(key, members, option));

const readerFor = (id: KeyId, members: readonly NamedWatch[]) =>
  readerOf(typeof id === "string" ? JSON.parse(id) : id, members);

function readSearchIn(keys: unknown, members: readonly NamedWatch[]): KeyId[] {
  if (keys === undefined) return [];
  const wanted = 'a list of one key or more, such as ["metadata.name", "spec.nodeName"]';
  expect(Array.isArray(keys) && keys.length > 0, "searchIn", wanted);
  return Array.from(keys, (key, i) => idOf(key, members, `searchIn[${i}]`));
}

function searchedText(ids: readonly KeyId[], members: readonly NamedWatch[]): SearchedText {
  if (ids.length === 0) return NAMESPACE_AND_NAME;
  const readers = ids.map((id) => readerFor(id, members));
  return {
    read: (slot) =>
      readers
        .flatMap((read) => read(slot))
        .join(" ")
        .toLowerCase(),
    hasName: ids.includes('["metadata","name"]'),
  };
}

function count(value: unknown, option: string, wanted: string): number {
  const isCount = typeof value === "number" && value >= 0 && Math.floor(value) === value;
  expect(isCount, option, `a whole number, 0 or more: ${wanted}`);
  return value;
}

/** `old`, with the options that are named in `given`. One that is `undefined` there goes back to its default. */
export function readPlan(given: unknown, old: WindowPlan, members: readonly NamedWatch[]): WindowPlan {
  const options = fields(given, "options", NAMES);
  const {
    search = "",
    offset = 0,
    limit,
    descending,
  } = { ...old, descending: old.keys.direction < 0, ...options };
  expect(typeof search === "string", "search", "a string");
  const direction = flag(descending, "descending") ? -1 : 1;
  let { sort, searchIn, keys } = old;
  if ("sort" in options) sort = options.sort === undefined ? undefined : idOf(options.sort, members, "sort");
  if ("searchIn" in options) searchIn = readSearchIn(options.searchIn, members);

  if (direction !== keys.direction) keys = { ...keys, direction };
  if (sort !== old.sort) keys = { ...keys, sort: sort === undefined ? undefined : readerFor(sort, members) };
  if (!sameItems(searchIn, old.searchIn)) keys = { ...keys, searchIn: searchedText(searchIn, members) };
  return {
    keys,
    sort,
    searchIn,
    search,
    offset: count(offset, "offset", "how many rows to skip"),
    limit: count(limit, "limit", "how many rows to give"),
  };
}
