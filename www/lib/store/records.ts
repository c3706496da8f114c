// Entries as plain records, for both stored formats. `docs/snapshot.md` describes them.
import { isRecord } from "../options/check.js";
import { CacheEntry, columnsKey } from "./entry.js";
import type { Saved } from "./store.js";

export type EntryRecord = [
  namespace: string,
  name: string,
  uid: string,
  resourceVersion: string,
  template: number | null,
  text: string,
  row?: [cells: string, printedAt: number],
];

export type ScopeRecord = Omit<Saved, "entries">;

/** Turns entries into records, and numbers their templates in the order of first use. */
export class RecordWriter {
  readonly templates: string[] = [];
  readonly #numbers = new Map<string, number>();

  readonly write = (entry: CacheEntry): EntryRecord => {
    const { template, text, row } = CacheEntry.packed(entry);
    const { namespace = "", name, uid, resourceVersion } = entry;
    const record: EntryRecord = [namespace, name, uid, resourceVersion, this.#number(template), text];
    if (row) record[6] = row;
    return record;
  };

  #number(template: string | undefined): number | null {
    if (template === undefined) return null;
    const number = this.#numbers.get(template) ?? this.templates.push(template) - 1;
    this.#numbers.set(template, number);
    return number;
  }
}

/** Stored data is not what kubetide writes. */
export class WrongShape extends Error {
  constructor(part: string) {
    super(`its ${part} is not as kubetide writes it`);
  }
}

export function check(holds: boolean, part: string): asserts holds {
  if (!holds) throw new WrongShape(part);
}

const isText = (value: unknown): value is string => typeof value === "string";

/** Parsing every object would cost more than a new list, so only its outline is checked. */
function isObjectText(value: unknown): value is string {
  return isText(value) && value.startsWith("{") && value.endsWith("}") && value.includes('"metadata":{');
}

export function readTemplates(templates: unknown): string[] {
  check(Array.isArray(templates) && templates.every(isObjectText), "list of templates");
  return templates;
}

export function readScope(scope: unknown): ScopeRecord {
  check(isRecord(scope), "list of namespaces");
  const { namespace, resourceVersion, lastContact, columns } = scope;
  check(isText(namespace), "namespace");
  check(isText(resourceVersion), "resourceVersion");
  check(lastContact === undefined || typeof lastContact === "number", "lastContact");
  check(columns === undefined || (Array.isArray(columns) && columns.every(isRecord)), "list of columns");
  return { namespace, resourceVersion, lastContact, columns: columns as Saved["columns"] };
}

export function readEntries(
  records: unknown,
  scope: ScopeRecord,
  templates: readonly string[],
): CacheEntry[] {
  check(Array.isArray(records), "list of objects");
  const columns = columnsKey(scope.columns);
  const entries = records.map((record: unknown) => {
    check(
      isEntryRecord(record, templates) && (scope.namespace === "" || scope.namespace === record[0]),
      "list of objects",
    );
    const [namespace, name, uid, version, number, text, row] = record;
    return new CacheEntry(namespace, name, uid, version, {
      template: templates[number ?? -1],
      text,
      row,
      columns,
    });
  });
  // Throws if the last one does not unpack.
  for (const entry of entries.slice(-1)) CacheEntry.build(entry);
  return entries;
}

function isEntryRecord(record: unknown, templates: readonly string[]): record is EntryRecord {
  if (!Array.isArray(record)) return false;
  const [namespace, name, uid, version, number, text, row] = record;
  const hasText =
    number === null ? isObjectText(text) : typeof number === "number" && number in templates && isText(text);
  const hasRow =
    row === undefined ||
    (Array.isArray(row) && isText(row[0]) && /^(\[|$)/.test(row[0]) && typeof row[1] === "number");
  return (
    isText(namespace) && isText(name) && name !== "" && isText(uid) && isText(version) && hasText && hasRow
  );
}
