/** What a row sorts by. `undefined` is a missing value. */
export type Rank = boolean | number | string | undefined;

/** Booleans, then numbers, then strings by their UTF-16 code units. A missing value is last in both directions. */
export function compareRanks(a: Rank, b: Rank, direction: 1 | -1 = 1): number {
  if (a === b) return 0;
  if (a === undefined) return 1;
  if (b === undefined) return -1;
  const isBefore = typeof a === typeof b ? a < b : typeof a < typeof b;
  return isBefore ? -direction : direction;
}
