import type { Entry, Watch } from "../lib/index.js";
import { readerOf } from "./key.js";
import { RankIndex } from "./rank-index.js";
import { liveResult } from "./result.js";
import { shownEntry } from "./slot.js";
import { membersOf, tableOf } from "./source.js";
import type { Key, Live, Merged, MergedEntry, Sorted } from "./types.js";

export interface SortOptions {
  descending?: boolean | undefined;
}

function directionOf(options: unknown = {}): 1 | -1 {
  const isObject = typeof options === "object" && options !== null;
  const { descending = false, ...others } = (isObject ? options : {}) as SortOptions;
  const [other] = Object.keys(others);
  if (isObject && other === undefined && typeof descending === "boolean") return descending ? -1 : 1;
  const unknown = other === undefined ? "" : `\`${other}\` is unknown. `;
  throw new TypeError(`kubetide: ${unknown}The options of \`sortBy\` are { descending: true or false }.`);
}

/**
 * Keeps the objects of a watch or a merge in the order of a key.
 *
 *     sortBy(pods, "status.containerStatuses.restartCount", { descending: true }).slice(0, 10);
 */
export function sortBy<T>(
  source: Watch<T>,
  key: Key<NoInfer<T>>,
  options?: SortOptions,
): Live<Sorted<Entry<T>>>;
export function sortBy<T>(
  source: Live<Merged<T>>,
  key: Key<NoInfer<T>, MergedEntry<NoInfer<T>>>,
  options?: SortOptions,
): Live<Sorted<MergedEntry<T>>>;
export function sortBy<T>(
  source: Watch<T> | Live<Merged<T>>,
  key: Key<NoInfer<T>>,
  options?: SortOptions,
): Live<Sorted<Entry<T>>>;
export function sortBy(source: object, key: unknown, options?: SortOptions): unknown {
  const index = new RankIndex({
    sort: readerOf(key, membersOf(source, "source")),
    direction: directionOf(options),
  });
  const { all } = index.rows;
  const table = tableOf(source);
  return liveResult<Sorted>("sortBy", table, index, {
    get size() {
      table.catchUp(index);
      return all.size;
    },
    slice(start = 0, end = Infinity) {
      table.catchUp(index);
      const place = (at: number): number => (at <= -1 ? all.size : 0) + (Math.trunc(at) || 0);
      return all.slice(Math.max(0, place(start)), place(end)).map(shownEntry);
    },
  });
}
