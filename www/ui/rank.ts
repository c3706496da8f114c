import type { Rank } from "../query/rank.js";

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
