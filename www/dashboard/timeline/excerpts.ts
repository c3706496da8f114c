import { diffArrays } from "diff";
import type { FieldChange } from "../diff.js";
import { mayBeRounded } from "../yaml.js";

/** One edit to a value, short enough for a line or two. A side is `undefined` where the field is absent. */
export interface Excerpt {
  readonly from: string | undefined;
  readonly to: string | undefined;
  /** Where the edit is in the new value, if that has several lines. */
  readonly line?: number | undefined;
  /** Whether some of the value is left out. */
  readonly partial: boolean;
}

/** A stretch of the old text, and the stretch of the new one that took its place. */
interface Edit {
  fromStart: number;
  fromEnd: number;
  toStart: number;
  toEnd: number;
}

/** Room for an image with a long registry and a digest. */
const MAX_CHARS = 240;
/** How much unchanged text is shown on each side of an edit. */
const CONTEXT = 32;
/** Texts that differ by more words than this count as rewritten. It bounds the time that a diff takes. */
const MAX_WORD_EDITS = 600;

/** Both values as text. Strings are quoted only where they could be taken for another type. */
export function printValues({ from, to }: FieldChange): [string | undefined, string | undefined] {
  const print = (value: unknown): string | undefined => {
    if (mayBeRounded(value)) return `about ${value}`;
    const plain = typeof value === "string" && value && typeof (from ?? value) === typeof (to ?? value);
    return plain ? value : JSON.stringify(value);
  };
  return [print(from), print(to)];
}

function findEdits(from: string, to: string): Edit[] | undefined {
  const words = (text: string): string[] => text.match(/\w+|\W/gu) ?? [];
  const runs = diffArrays(words(from), words(to), { maxEditLength: MAX_WORD_EDITS });
  if (!runs) return undefined;
  const edits: Edit[] = [];
  let [fromAt, toAt] = [0, 0];
  for (const { added, removed, value } of runs) {
    const { length } = value.join("");
    const [fromEnd, toEnd] = [fromAt + (added ? 0 : length), toAt + (removed ? 0 : length)];
    if (added || removed) {
      const last = edits.at(-1);
      const adjoins = last && toAt - last.toEnd <= CONTEXT && !to.slice(last.toEnd, toAt).includes("\n");
      if (adjoins) Object.assign(last, { fromEnd, toEnd });
      else edits.push({ fromStart: fromAt, fromEnd, toStart: toAt, toEnd });
    }
    [fromAt, toAt] = [fromEnd, toEnd];
  }
  return edits;
}

/** One line that keeps both ends of the text. */
function shorten(text: string): string {
  const half = MAX_CHARS / 2;
  const short = text.length > MAX_CHARS ? `${text.slice(0, half)} … ${text.slice(-half)}` : text;
  return short.replaceAll("\n", "↵");
}

/** A stretch of text, with what is near it on its first and last line. */
function withContext(text: string, start: number, end: number): string {
  const before = text.slice(Math.max(0, start - CONTEXT), start);
  const after = text.slice(end, end + CONTEXT);
  const lead = before.includes("\n") || start <= CONTEXT ? before.split("\n").at(-1) : `…${before}`;
  const tail = after.includes("\n") || end + CONTEXT >= text.length ? after.split("\n")[0] : `${after}…`;
  return `${lead}${shorten(text.slice(start, end))}${tail}`;
}

/** Short values whole, and long ones as each of their edits. */
export function excerpts(change: FieldChange): Excerpt[] {
  const [from, to] = printValues(change);
  const partial = Math.max(from?.length ?? 0, to?.length ?? 0) > MAX_CHARS;
  const edits = partial && from !== undefined && to !== undefined && findEdits(from, to);
  if (!edits) return [{ from: from && shorten(from), to: to && shorten(to), partial }];
  const severalLines = to.includes("\n");
  let [line, counted] = [1, 0];
  return edits.map(({ fromStart, fromEnd, toStart, toEnd }) => {
    line += to.slice(counted, toStart).split("\n").length - 1;
    counted = toStart;
    return {
      from: withContext(from, fromStart, fromEnd),
      to: withContext(to, toStart, toEnd),
      line: severalLines ? line : undefined,
      partial,
    };
  });
}
