import { type Entry, valuesAt } from "../lib/index.js";
import type { KubetideColumn } from "./column-types.js";

export interface ChosenColumns {
  /** Empty for the columns of `kubectl get`. */
  readonly list: readonly KubetideColumn[];
  /** What was wrong with each column that was left out. */
  readonly mistakes: readonly string[];
}

export const FUNCTIONS = ["value", "sortValue", "href", "render"] as const;

/** `Status`, or `Image:spec.containers.image`. */
function fromText(text: string): KubetideColumn {
  const [name = "", path] = text.split(/:(.*)/s);
  return { name: name.trim(), path: path?.trim() };
}

function readColumn(given: unknown): KubetideColumn {
  const column = (typeof given === "string" ? fromText(given) : given) as KubetideColumn | null;
  if (typeof column?.name !== "string") throw new Error("it must be a name, or an object with a name.");
  const unknown = Object.keys(column).find((key) => !["name", "path", ...FUNCTIONS].includes(key));
  if (unknown) throw new Error(`${unknown} is unknown. Use name, path, value, sortValue, href or render.`);
  const uncallable = FUNCTIONS.find((key) => column[key] !== undefined && typeof column[key] !== "function");
  if (uncallable) throw new Error(`${uncallable} must be a function of the row.`);
  // The library's own reader throws for a path that `select` would refuse.
  if (column.path !== undefined) valuesAt({ object: {} } as Entry, column.path);
  return { ...column };
}

/** Reads the `columns` property or attribute. A wrong column is left out, and the others stay. */
export function readColumns(given: unknown): ChosenColumns {
  const items = typeof given === "string" ? given.split(",").filter((item) => item.trim()) : (given ?? []);
  if (!Array.isArray(items))
    return { list: [], mistakes: ['columns must be a list, or text such as "Name,Status".'] };
  const mistakes: string[] = [];
  const list = items.flatMap((item: unknown, i) => {
    try {
      return readColumn(item);
    } catch (error) {
      mistakes.push(
        `Column ${i + 1} is left out: ${(error as Error).message.replace(/^kubetide: |\.$/g, "")}.`,
      );
      return [];
    }
  });
  return { list, mistakes };
}

const reported = new WeakSet<object>();

/** Calls one of the page's functions. If it throws, the cell is empty, and its first error is reported. */
export function ask<Row, T>(callback: (row: Row) => T, row: Row): T | undefined {
  try {
    return callback(row);
  } catch (error) {
    if (!reported.has(callback)) reportError(error);
    reported.add(callback);
    return undefined;
  }
}
