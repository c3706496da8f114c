import type { Column, Entry } from "../lib/index.js";
import { type Cells, CREATION_AGES, fixed, names, pathCells, print, printedCells } from "./cells.js";
import type { KubetideColumn } from "./column-types.js";
import { ask, FUNCTIONS } from "./columns.js";
import { type Judge, judgeBy } from "./health.js";

/** One column on screen. */
export interface Field extends Cells {
  readonly name: string;
  /** What `sort` calls it: its name in lower case, with `#2` for the second of that name. */
  readonly id: string;
  readonly description: string;
  /** Whether this column shows the row's health. */
  readonly verdict?: boolean;
  /** Whether kubectl shows it only with `-o wide`. */
  readonly wide?: boolean;
  /** Whether it has nothing but what `render` draws, and so cannot be sorted. */
  readonly drawnOnly?: boolean;
  /** Whether it has no text for the filter. */
  readonly isBlank?: boolean;
  /** Whether its text, or what it sorts by, comes from a function of the page, whose answers may change. */
  readonly isTextByPage?: boolean;
  readonly isRankedByPage?: boolean;
  /** Its position in the layout's `chosen`, if the page named it. */
  readonly choice?: number;
}

export interface Layout {
  /** The printed columns that it was made for. */
  readonly columns: readonly Column[];
  readonly fields: readonly Field[];
  /** The fields that have text. */
  readonly searched: readonly Field[];
  /** Printed columns that `chosen` leaves out. The rows may still be sorted by one. */
  readonly hidden: readonly Field[];
  /** The page's columns. Others of the same shape may take their place, so that only their functions change. */
  chosen: readonly KubetideColumn[];
  /** Why any of them is left out. */
  readonly mistakes: readonly string[];
  readonly judge: Judge;
  /** The length of the longest text seen in each of `searched`. It never shrinks, so that columns do not jitter. */
  lengths: number[];
}

export interface Shown {
  readonly wide: boolean;
  readonly namespace: boolean;
  readonly chosen?: readonly KubetideColumn[];
  /** What was typed for the kind, which decides how health is judged. */
  readonly resource?: string;
}

type Draft = Omit<Field, "id">;

/** Characters to leave for an age, and for the ` (2m10s ago)` of a restart count. */
const AGE_LENGTH = 6;
const AGO_LENGTH = 11;

const NAMESPACE: Draft = { name: "Namespace", description: "", ...names((entry) => entry.namespace ?? "") };
const NAME: Draft = { name: "Name", description: "", ...names((entry) => entry.name) };
const AGE: Draft = { name: "Age", description: "", ...CREATION_AGES };

function withIds(drafts: readonly Draft[]): Field[] {
  const counts = new Map<string, number>();
  return drafts.map((draft) => {
    const name = draft.name.toLowerCase();
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return { ...draft, id: name && count === 1 ? name : `${name}#${count}` };
  });
}

/** Equal for two lists of columns that differ in nothing but the functions given. */
export const shapeOf = (chosen: readonly KubetideColumn[]): string =>
  JSON.stringify(
    chosen.map(({ name, path, ...column }) => [name, path, FUNCTIONS.map((key) => !column[key])]),
  );

/** The columns that the page chose, or else those that `kubectl get` would show of what the server prints. */
export function layOut(columns: readonly Column[], show: Shown): Layout {
  const { chosen = [], resource = "" } = show;
  const judge = judgeBy(resource, columns);
  const printed = columns.map((column, i): Draft => {
    const { name, description, priority } = column;
    const cells = printedCells(column, i, columns);
    return { name, description, wide: priority > 0, verdict: i === judge.column, ...cells };
  });
  const visible = printed.filter(({ wide }) => show.wide || !wide);
  const usual = [...(show.namespace ? [NAMESPACE] : []), ...(visible.length ? visible : [NAME, AGE])];
  const known = [...printed, NAMESPACE, NAME, AGE];
  const taken = new Set<Draft>();
  const mistakes: string[] = [];

  const answerOf =
    (choice: number, key: "value" | "sortValue") =>
    (entry: Entry): string => {
      const callback = layout.chosen[choice]?.[key];
      return print(callback && ask(callback, entry));
    };
  const choose = ({ name, path, value, render }: KubetideColumn, choice: number): Draft | undefined => {
    // A name that is listed twice takes each of two columns of that name in turn.
    const namesakes = known.filter((draft) => draft.name.toLowerCase() === name.toLowerCase());
    const namesake = namesakes.find((draft) => !taken.has(draft)) ?? namesakes[0];
    if (namesake) taken.add(namesake);
    const own = { name, description: "", choice };
    if (value)
      return { ...own, isTextByPage: true, isRankedByPage: true, ...fixed(answerOf(choice, "value")) };
    if (path) return { ...own, ...pathCells(path) };
    if (namesake) return { ...namesake, wide: false, choice };
    if (render) return { ...own, drawnOnly: true, isBlank: true, ...fixed(() => "") };
    const others = [...new Set(known.map((draft) => draft.name))].join(", ");
    mistakes.push(`There is no column “${name}”. Give it a path, or use one of: ${others}.`);
    return undefined;
  };
  const picked = chosen.map((column, i): Draft | undefined => {
    const draft = column.name === "*" ? undefined : choose(column, i);
    if (!draft || !column.sortValue) return draft;
    return {
      ...draft,
      drawnOnly: false,
      isRankedByPage: true,
      rank: undefined,
      sortText: answerOf(i, "sortValue"),
    };
  });
  const rest = (drafts: readonly Draft[]): Draft[] => drafts.filter((draft) => !taken.has(draft));
  const listed = picked.flatMap((draft, i) => draft ?? (chosen[i]?.name === "*" ? rest(usual) : []));

  const drafts = listed.length ? listed : usual;
  const all = withIds([...drafts, ...(listed.length ? rest(known) : [])]);
  const [fields, hidden] = [all.slice(0, drafts.length), all.slice(drafts.length)];
  const searched = fields.filter(({ isBlank }) => !isBlank);
  const lengths = searched.map(() => AGE_LENGTH);
  const layout: Layout = { columns, fields, searched, hidden, chosen, mistakes, judge, lengths };
  return layout;
}

/** Whether `measure` is certain to give the same under both, for the rows of one watch. */
export const haveSameText = (a: Layout, b: Layout): boolean =>
  a.columns === b.columns &&
  a.searched.length === b.searched.length &&
  a.searched.every((field, i) => {
    const other = b.searched[i];
    return field.id === other?.id && !field.isTextByPage && !other.isTextByPage;
  });

/** Notes the lengths of the entry's cells, and returns its text for the filter. */
export function measure({ searched, lengths }: Layout, entry: Entry): string {
  const texts = searched.map((field, i) => {
    const text = field.steadyText(entry);
    const room = field.name === "Restarts" && text !== "0" ? AGO_LENGTH : 0;
    lengths[i] = Math.max(lengths[i] ?? 0, text.length + room);
    return text;
  });
  return texts.join(" ").toLowerCase();
}
