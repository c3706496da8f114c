import type { Column, Entry } from "../lib/index.js";
import { DURATION, formatDuration, parseDuration, precision } from "../ui/duration.js";
import { type Judge, judgeBy } from "../ui/health.js";
import { memoised } from "./memo.js";
import { type Rank, rankText, rankValue } from "./rank.js";

/** One column on screen. */
export interface Field {
  readonly name: string;
  readonly description: string;
  /** Whether this column shows the row's health. */
  readonly verdict?: boolean;
  /** What the cell shows at this moment. */
  text(entry: Entry, now: number): string;
  /** The cell's text as it arrived, less any time that ticks: what is searched, and what counts as a change. */
  steadyText(entry: Entry): string;
  rank(entry: Entry): Rank;
}

export interface Layout {
  readonly fields: readonly Field[];
  readonly judge: Judge;
  /** The longest text seen in each field. It never shrinks, so that columns do not jitter. */
  readonly widths: number[];
}

/** Built-in kinds declare their relative times as plain strings, so those are known by name. */
const RELATIVE = /^(age|first seen|last seen|last schedule)$/i;
const SPAN = /duration|interval|period|timeout|ttl/i;
const AGO = / \((\w+) ago\)$/;
/** Cells may have been printed this long before they arrived. */
const TRANSIT_MS = 30_000;
/** Characters to leave for an age, and for the ` (2m10s ago)` of a restart count. */
const AGE_WIDTH = 6;
const AGO_WIDTH = 11;

/** As kubectl prints a cell: nothing for null, and the first line of longer text. */
function print(cell: unknown): string {
  if (typeof cell === "string") return /[\n\r\f]/.test(cell) ? cell.replace(/[\n\r\f].*/s, "...") : cell;
  return cell === null || cell === undefined ? "" : JSON.stringify(cell);
}

const createdAt = (entry: Entry): number => Date.parse(entry.object.metadata.creationTimestamp ?? "");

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

type Behaviour = Pick<Field, "text" | "steadyText" | "rank">;

function ticking(read: (entry: Entry) => string, since: (entry: Entry) => number | undefined): Behaviour {
  return {
    text(entry, now) {
      const start = since(entry);
      return start === undefined ? read(entry) : formatDuration(now - start);
    },
    steadyText: (entry) => (DURATION.test(read(entry)) ? "" : read(entry)),
    rank(entry) {
      const start = since(entry);
      return start === undefined ? rankValue(read(entry)) : -start;
    },
  };
}

function plain(read: (entry: Entry) => string, rank: (text: string) => Rank): Behaviour {
  const ranked = memoised(rank);
  return {
    text: (entry, now) =>
      read(entry).replace(AGO, (frozen, span: string) => {
        const start = origin(entry, span, false);
        return start === undefined ? frozen : ` (${formatDuration(now - start)} ago)`;
      }),
    steadyText(entry) {
      const text = read(entry);
      return text.endsWith(")") ? text.replace(AGO, "") : text;
    },
    rank: (entry) => ranked(read(entry)),
  };
}

function behaviour(column: Column, index: number, columns: readonly Column[]): Behaviour {
  const read = (entry: Entry): string => print(entry.cells?.[index]);
  const { name } = column;
  if (column.type === "date" || RELATIVE.test(name)) {
    const isAge = /^age$/i.test(name);
    return ticking(read, (entry) => origin(entry, read(entry), isAge));
  }
  if (/^(name|node)$/i.test(name)) return plain(read, rankText);
  if (!SPAN.test(name)) return plain(read, rankValue);
  // Here `5m` is five minutes, not five thousandths.
  const span = plain(read, (text) => parseDuration(text) ?? rankValue(text));
  if (name !== "Duration" || !columns.some((other) => other.name === "Completions")) return span;
  // The server counts a Job's duration up to the present until the Job is complete.
  const running = (entry: Entry): boolean =>
    !entry.cells?.some((cell) => /^(Complete|(\d+)\/\2)$/.test(`${cell}`));
  const since = (entry: Entry) => (running(entry) ? origin(entry, read(entry), false) : undefined);
  return { ...ticking(read, since), rank: span.rank };
}

const NAMESPACE: Field = {
  name: "Namespace",
  description: "",
  ...plain((entry) => entry.namespace ?? "", rankText),
};

const WITHOUT_TABLE: readonly Field[] = [
  { name: "Name", description: "", ...plain((entry) => entry.name, rankText) },
  {
    name: "Age",
    description: "",
    ...ticking(
      () => "<unknown>",
      (entry) => createdAt(entry) || undefined,
    ),
    steadyText: () => "",
  },
];

/** The columns that `kubectl get` would show, given those that the server prints. */
export function layOut(columns: readonly Column[], show: { wide: boolean; namespace: boolean }): Layout {
  const judge = judgeBy(columns);
  const printed = columns.flatMap((column, i): Field[] => {
    if (column.priority > 0 && !show.wide) return [];
    const { name, description } = column;
    return [{ name, description, verdict: i === judge.column, ...behaviour(column, i, columns) }];
  });
  const fields = [...(show.namespace ? [NAMESPACE] : []), ...(printed.length ? printed : WITHOUT_TABLE)];
  return { fields, judge, widths: fields.map(() => AGE_WIDTH) };
}

/** Widens the columns to fit the entry, and returns its text for the filter. */
export function measure({ fields, widths }: Layout, entry: Entry): string {
  const texts = fields.map((field, i) => {
    const text = field.steadyText(entry);
    const room = field.name === "Restarts" && text !== "0" ? AGO_WIDTH : 0;
    widths[i] = Math.max(widths[i] ?? 0, text.length + room);
    return text;
  });
  return texts.join(" ").toLowerCase();
}
