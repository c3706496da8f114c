export { groupBy } from "./group-by.js";
export { merge } from "./merge.js";
export { type SortOptions, sortBy } from "./sort-by.js";
export type {
  GroupKey,
  Groups,
  Key,
  Live,
  Merged,
  MergedEntry,
  Reading,
  Sorted,
  Windowed,
  WindowOptions,
} from "./types.js";
export { windowOf } from "./window-of.js";
