import { type Column, type Entry, valuesAt } from "../lib/index.js";

/** What the server prints in place of an age, for a time that lies ahead or that it cannot read. */
export const INVALID = "<invalid>";

/** A CRD's column that has no description of its own is given one that names its path. */
const DESCRIBED_PATH = /\(in JSONPath format\): \.([\w.-]+)$/;

/**
 * The times that an `<invalid>` cell may stand for, earliest first. The cell does not say which field it came
 * from, so unless the column does, these are all the object's times that lay ahead when it was printed.
 */
export function possibleTimes(entry: Entry, column: Column): number[] {
  const isAge = /^age$/i.test(column.name);
  const path = DESCRIBED_PATH.exec(column.description)?.[1] ?? (isAge && "metadata.creationTimestamp");
  if (path) return [Date.parse(String(valuesAt(entry, path)[0]))].filter(Number.isFinite);
  const texts = JSON.stringify(entry.object).match(/(?<=[^\\]")\d{4}-\d\d-\d\d[^"]*/g);
  const times = new Set(texts?.map(Date.parse));
  return [...times].filter((time) => time > (entry.printedAt ?? 0)).sort((a, b) => a - b);
}
