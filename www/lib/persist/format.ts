// What `persist` stores for one namespace of one query. `docs/snapshot.md` describes it; every released
// version must stay readable. It is written and read in parts, so that the page is never blocked for long.
import type { CacheEntry } from "../store/entry.js";
import { check, RecordWriter, readEntries, readScope, readTemplates } from "../store/records.js";
import type { Saved } from "../store/store.js";
import { withinTimeBudget } from "../tasks.js";

const VERSION = 1;
/** A part is closed when its objects' texts pass this length. */
const PART_LENGTH = 256 << 10;

export interface Persisted {
  version: number;
  /** After this time, in epoch milliseconds, any page may delete it. */
  expiresAt: number;
  /** JSON lines: the scope, and then each part. */
  body: Blob;
}

export async function writePersisted({ entries, ...scope }: Saved, expiresAt: number): Promise<Persisted> {
  const writer = new RecordWriter();
  // A Blob for each line, so that each is encoded in its own task.
  const lines = [new Blob([JSON.stringify({ ...scope, count: entries.length })])];
  let written = 0;
  await withinTimeBudget(() => {
    const [records, knownTemplates] = [[], writer.templates.length] as [unknown[], number];
    for (let length = 0; length < PART_LENGTH && written < entries.length; written++) {
      const known = writer.templates.length;
      const record = writer.write(entries[written] as CacheEntry);
      records.push(record);
      length += record[1].length + record[5].length + (writer.templates[known]?.length ?? 0);
    }
    lines.push(
      new Blob([
        "\n",
        JSON.stringify({ templates: writer.templates.slice(knownTemplates), entries: records }),
      ]),
    );
    return written < entries.length;
  });
  return { version: VERSION, expiresAt, body: new Blob(lines) };
}

/** Throws if it cannot be used. */
export async function readPersisted({ version, body }: Persisted): Promise<Saved> {
  if (version !== VERSION) throw new Error("it is from a newer kubetide");
  const lines = (await body.text()).split("\n").reverse();
  const head = JSON.parse(lines.pop() ?? "");
  const scope = readScope(head);
  const [templates, entries]: [string[], CacheEntry[]] = [[], []];
  await withinTimeBudget(() => {
    const part = JSON.parse(lines.pop() ?? "");
    for (const template of readTemplates(part.templates)) templates.push(template);
    for (const entry of readEntries(part.entries, scope, templates)) entries.push(entry);
    return lines.length > 0;
  });
  check(entries.length === head.count, "count of objects");
  return { ...scope, entries };
}
