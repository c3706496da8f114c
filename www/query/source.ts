import type { Watch } from "../lib/index.js";
import { FOLLOWED } from "../lib/live/followers.js";
import { type NamedWatch, Table } from "./table.js";

/** The table of each merge, and of each watch that has a query. All queries on one source share it. */
const tables = new WeakMap<object, Table>();

const isWatch = (source: unknown): source is Watch => FOLLOWED in Object(source);

/** The watches behind a source. `name` is what the error calls it. */
export function membersOf(source: unknown, name: string): readonly NamedWatch[] {
  const members = isWatch(source) ? [[undefined, source] as const] : tables.get(source as object)?.members;
  if (members) return members;
  throw new TypeError(`kubetide: \`${name}\` must be a watch, or the result of \`merge\``);
}

export function tableOf(source: object): Table {
  const known = tables.get(source);
  if (known && !(known.isStopped && isWatch(source))) return known;
  return register(source, new Table(membersOf(source, "source")));
}

export function register(source: object, table: Table): Table {
  tables.set(source, table);
  return table;
}
