// What `persist` stores for one namespace of one query. `docs/snapshot.md` describes it; every released
// version must stay readable. It is written and read in parts, so that the page is never blocked for long.

import { withinTimeBudget } from "../live/scheduler.js";
import type { CacheEntry } from "../store/entry.js";
import { check, RecordWriter, readEntries, readScope, readTemplates } from "../store/records.js";
import type { Saved } from "../store/store.js";

const VERSION = 2;
/** A part is closed when its objects' texts pass this length. */
const PART_LENGTH = 256 << 10;

/** `body` holds JSON texts: the scope, and then each part. In version 1 they are the lines of a Blob. */
export type Persisted = {
  /** After this time, in epoch milliseconds, any page may delete it. */
  expiresAt: number;
} & ({ version: 1; body: Blob } | { version: typeof VERSION; body: Uint8Array[] });

const encode = (value: object): Uint8Array => new TextEncoder().encode(JSON.stringify(value));

export async function writePersisted({ entries, ...scope }: Saved, expiresAt: number): Promise<Persisted> {
  const writer = new RecordWriter();
  // Not a Blob, which WebKit refuses to store in a private window.
  const body = [encode({ ...scope, count: entries.length })];
  let written = 0;
  await withinTimeBudget(() => {
    const [records, knownTemplates] = [[], writer.templates.length] as [unknown[], number];
    for (let length = 0; length < PART_LENGTH && written < entries.length; written++) {
      const known = writer.templates.length;
      const record = writer.write(entries[written] as CacheEntry);
      records.push(record);
      length += record[1].length + record[5].length + (writer.templates[known]?.length ?? 0);
    }
    body.push(encode({ templates: writer.templates.slice(knownTemplates), entries: records }));
    return written < entries.length;
  });
  return { version: VERSION, expiresAt, body };
}

/** Throws if it cannot be used. */
export async function readPersisted({ version, body }: Persisted): Promise<Saved> {
  if (version !== 1 && version !== VERSION) throw new Error("it is from a newer kubetide");
  const texts = (version === 1 ? (await body.text()).split("\n") : [...body]).reverse();
  const parseNext = () => {
    const text = texts.pop();
    return JSON.parse(typeof text === "string" ? text : new TextDecoder().decode(text));
  };
  const head = parseNext();
  const scope = readScope(head);
  const [templates, entries]: [string[], CacheEntry[]] = [[], []];
  await withinTimeBudget(() => {
    const part = parseNext();
    for (const template of readTemplates(part.templates)) templates.push(template);
    for (const entry of readEntries(part.entries, scope, templates)) entries.push(entry);
    return texts.length > 0;
  });
  check(entries.length === head.count, "count of objects");
  return { ...scope, entries };
}
