// The format of `watch.snapshot()`. `docs/snapshot.md` describes it; every released version must stay readable.
import { check, RecordWriter, readEntries, readScope, readTemplates, WrongShape } from "./records.js";
import type { Saved } from "./store.js";

const MAGIC = "kubetide";
const VERSION = 1;
const HEADER_BYTES = 16;
/** A snapshot is one JSON text, and V8 has no longer string. */
const MAX_LENGTH = 2 ** 29 - 24;
const TOO_LARGE = "larger than 512 MB, the most that a browser can hold as one text";

export function writeSnapshot(query: string, saved: readonly Saved[]): Uint8Array {
  const writer = new RecordWriter();
  const scopes = saved.map((scope) => ({ ...scope, entries: scope.entries.map(writer.write) }));
  const length = scopes.flatMap((scope) => scope.entries).reduce((sum, record) => sum + record[5].length, 0);
  const bytes = length > MAX_LENGTH ? undefined : encode({ query, templates: writer.templates, scopes });
  if (!bytes) {
    throw new RangeError(
      `kubetide: this snapshot would be ${TOO_LARGE}. Keep less of each object with \`select\`, or watch fewer objects.`,
    );
  }
  const header = new DataView(bytes.buffer);
  header.setUint32(8, VERSION, true);
  header.setUint32(12, checksum(bytes), true);
  return bytes;
}

/** Gives nothing if the text is too long, as escapes can make it. */
function encode(stored: object): Uint8Array | undefined {
  try {
    return new TextEncoder().encode(MAGIC.padEnd(HEADER_BYTES) + JSON.stringify(stored));
  } catch {
    return undefined;
  }
}

/** The saved state, or why it cannot be used. Its scopes must be `namespaces`, or one for all. */
export function readSnapshot(
  query: string,
  namespaces: readonly string[],
  bytes: Uint8Array,
): Saved[] | string {
  const decoder = new TextDecoder();
  try {
    if (decoder.decode(bytes.subarray(0, MAGIC.length)) !== MAGIC) return "it is not a snapshot";
    const header = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    if (header.getUint32(8, true) !== VERSION) return "it is from a newer kubetide, or damaged";
    if (header.getUint32(12, true) !== checksum(bytes)) return "it is damaged";
    const stored = JSON.parse(decoder.decode(bytes.subarray(HEADER_BYTES)));
    check(typeof stored?.query === "string", "query");
    if (stored.query !== query) return "it is from another query";
    const templates = readTemplates(stored.templates);
    check(Array.isArray(stored.scopes), "list of namespaces");
    const saved: Saved[] = stored.scopes.map((record: { entries: unknown }) => {
      const scope = readScope(record);
      return { ...scope, entries: readEntries(record.entries, scope, templates) };
    });
    const names = JSON.stringify(saved.map((scope) => scope.namespace));
    check(names === JSON.stringify(namespaces) || names === '[""]', "list of namespaces");
    return saved;
  } catch (error) {
    if (error instanceof WrongShape) return error.message;
    return bytes.length > MAX_LENGTH ? `it is ${TOO_LARGE}` : "it is damaged";
  }
}

/** 32-bit FNV-1a of all that follows the header. */
function checksum(bytes: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (let i = HEADER_BYTES; i < bytes.length; i++) hash = Math.imul(hash ^ (bytes[i] as number), 0x01000193);
  return hash >>> 0;
}
