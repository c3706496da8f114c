import { type Column, type Entry, type Path, valuesAt } from "../lib/index.js";
import type { Rank } from "../query/rank.js";
import { DURATION, formatDuration, parseDuration, precision } from "./duration.js";
import { INVALID, possibleTimes } from "./future-time.js";
import { memoised } from "./memo.js";
import { rankText } from "./rank.js";

/** How one column's cells are read. */
export interface Cells {
  /** What the cell shows at this moment. */
  text(entry: Entry, now: number): string;
  /** The cell's text as it arrived, less any time that ticks: what is searched, and what counts as a change. */
  steadyText(entry: Entry): string;
  /** Present where the order is known beforehand. Other columns choose a scale from their values. */
  rank?: ((entry: Entry) => Rank) | undefined;
  /** The text that a scale reads, if that is not the steady text. */
  sortText?(entry: Entry): string;
  /** The time from which only the server can tell what the cell should show, if there is one. */
  expiresAt?(entry: Entry): number | undefined;
}

type Read = (entry: Entry) => string;

/** Built-in kinds declare their relative times as plain strings, so those are known by name. */
const RELATIVE = /^(age|first seen|last seen|last schedule)$/i;
const AGO = / \((\w+|<invalid>) ago\)$/;
/** Cells may have been printed this long before they arrived. */
const TRANSIT_MS = 30_000;

/** As kubectl prints a cell: nothing for null, and the first line of longer text. */
export function print(cell: unknown): string {
  if (typeof cell === "string") return /[\n\r\f]/.test(cell) ? cell.replace(/[\n\r\f].*/s, "...") : cell;
  if (cell === null || cell === undefined) return "";
  return typeof cell === "object" ? JSON.stringify(cell) : String(cell);
}

const createdAt = (entry: Entry): number =>
  Date.parse(String(valuesAt(entry, "metadata.creationTimestamp")[0]));

/** The moment from which a printed span such as `5m` counts. */
function origin(entry: Entry, text: string, isAge: boolean): number | undefined {
  const span = parseDuration(text);
  if (span === undefined || entry.printedAt === undefined) return undefined;
  const printed = entry.printedAt - span;
  if (!isAge) return printed;
  // The timestamp is exact where the text is rounded, but only if our clock agrees with the server's.
  const created = createdAt(entry);
  return created <= printed + 1000 && created > printed - precision(span) - TRANSIT_MS ? created : printed;
}

const withoutSpan = (text: string): string => (DURATION.test(text) || text === INVALID ? "" : text);
const countdown = (ms: number): string => `in ${formatDuration(ms + 999)}`;

/** A column of ages, which count on from when they were printed. */
function ages(read: Read, column: Column): Cells {
  const isAge = /^age$/i.test(column.name);
  return {
    text(entry, now) {
      const text = read(entry);
      const start = origin(entry, text, isAge);
      if (start !== undefined) return formatDuration(now - start);
      if (text !== INVALID) return text;
      const [time, other] = possibleTimes(entry, column);
      // A built-in kind's times are always readable, so there the word has one meaning.
      if (time === undefined) return column.type === "date" ? text : "in the future";
      if (time > now) return countdown(time - now) + (other ? " or more" : "");
      return other ? "<unknown>" : formatDuration(now - time);
    },
    steadyText: (entry) => withoutSpan(read(entry)),
    rank(entry) {
      const text = read(entry);
      const start = text === INVALID ? possibleTimes(entry, column)[0] : origin(entry, text, isAge);
      // Some date columns print the time itself, and those ascend with it.
      if (start === undefined) return (/^\d{4}-/.test(text) && Date.parse(text)) || rankText(text);
      return -start;
    },
    expiresAt(entry) {
      if (read(entry) !== INVALID) return undefined;
      const times = possibleTimes(entry, column);
      return times.length === 1 ? undefined : (times[0] ?? entry.printedAt);
    },
  };
}

/** Text that stands still, but for a closing ` (2m ago)`. */
function plain(read: Read): Cells {
  return {
    text: (entry, now) =>
      read(entry).replace(AGO, (_, span: string) => {
        const start = origin(entry, span, false);
        return start === undefined ? "" : ` (${formatDuration(now - start)} ago)`;
      }),
    steadyText(entry) {
      const text = read(entry);
      return text.endsWith(")") ? text.replace(AGO, "") : text;
    },
    expiresAt: (entry) => (read(entry).endsWith(`${INVALID} ago)`) ? entry.printedAt : undefined),
  };
}

/** The server counts a Job's duration up to the present until the Job is complete. */
function jobDurations(read: Read): Cells {
  const complete = (entry: Entry) => entry.cells?.some((cell) => /^(Complete|(\d+)\/\2)$/.test(`${cell}`));
  return {
    text(entry, now) {
      const start = complete(entry) ? undefined : origin(entry, read(entry), false);
      return start === undefined ? read(entry) : formatDuration(now - start);
    },
    steadyText: (entry) => withoutSpan(read(entry)),
    sortText: read,
  };
}

/** Text that is shown as it is. */
export const fixed = (read: Read): Cells => ({ text: read, steadyText: read });

/** Names sort as text, even those that look like numbers. */
export function names(read: Read): Cells {
  const rank = memoised(rankText);
  return { ...fixed(read), rank: (entry) => rank(read(entry)) };
}

/** The ages of a kind whose table has none. */
export const CREATION_AGES: Cells = {
  text: (entry, now) => (createdAt(entry) ? formatDuration(now - createdAt(entry)) : "<unknown>"),
  steadyText: () => "",
  rank: (entry) => -createdAt(entry) || undefined,
};

/** The column that the server prints at this position. */
export function printedCells(column: Column, position: number, columns: readonly Column[]): Cells {
  const read: Read = (entry) => print(entry.cells?.[position]);
  const { name, type } = column;
  if (type === "date" || (type === "string" && RELATIVE.test(name))) return ages(read, column);
  if (/^(name|node)$/i.test(name)) return names(read);
  const isJob = name === "Duration" && columns.some((other) => other.name === "Completions");
  return isJob ? jobDurations(read) : plain(read);
}

/** The values at a path, between commas. Several numbers sort by their sum. */
export function pathCells(path: Path): Cells {
  const read: Read = (entry) => valuesAt(entry, path).map(print).join(",") || "<none>";
  return {
    ...fixed(read),
    sortText(entry) {
      const values = valuesAt(entry, path);
      const numbers = values.length > 1 && values.every((value) => typeof value === "number");
      return numbers ? String(values.reduce((sum, value) => sum + value)) : values.map(print).join(",");
    },
  };
}
