/** What a cell sorts by. Numbers come before text; `undefined` is a missing value, which always comes last. */
export type Rank = number | string | undefined;

/** Nothing, or one of kubectl's words for nothing, such as `<none>`. */
export const isMissing = (text: string): boolean => /^(<\w+>)?$/.test(text);

/** Lower-case text in which each run of digits compares as a number: `web-2` before `web-10`. */
export const naturalOrder = (text: string): string =>
  text
    .toLowerCase()
    .replace(/0*(\d+)/g, (_, digits: string) => `0${String.fromCharCode(digits.length)}${digits}`);

/** The text itself breaks ties, so that equal ranks mean equal text. */
export const rankText = (text: string): Rank =>
  isMissing(text) ? undefined : `${naturalOrder(text)}\0${text}`;

export function compareRanks(a: Rank, b: Rank, direction: 1 | -1): number {
  if (a === b) return 0;
  if (a === undefined) return 1;
  if (b === undefined) return -1;
  if (typeof a !== typeof b) return typeof a === "number" ? -direction : direction;
  return a < b ? -direction : direction;
}
