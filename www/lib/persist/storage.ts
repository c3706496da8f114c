import { del, get, keys, promisifyRequest } from "idb-keyval";
import type { Settings } from "../options/connect.js";
import { CacheEntry } from "../store/entry.js";
import type { Saved } from "../store/store.js";
import { attempt, transact } from "./database.js";
import { type Persisted, readPersisted, writePersisted } from "./format.js";
import type { Session } from "./session.js";

/** A watch waits this long for the database, and then starts from nothing. A busy machine can take over a second. */
const OPEN_TIMEOUT_MS = 2000;
/** To confirm stored rows by a watch takes a second or more. Up to these sizes, a new list takes less. */
const SHORT_LIST_OBJECTS = 2000;
const SHORT_LIST_PACKED_BYTES = 2_500_000;

type Key = [user: string, url: string, query: string];

/** One user's stored states for one cluster, in IndexedDB. No method rejects: a failure is only logged. */
export class Storage {
  readonly session: Session;
  readonly #loading = new Map<string, Promise<Saved | undefined>>();
  #isSwept = false;
  readonly #user: string;
  readonly #maxAgeMs: number;
  readonly #settings: Settings;

  constructor({ key, maxAgeMs }: { key: string; maxAgeMs: number }, settings: Settings, session: Session) {
    this.#user = key;
    this.#maxAgeMs = maxAgeMs;
    this.#settings = settings;
    this.session = session;
  }

  /** Callers that overlap share one read. */
  load(query: string): Promise<Saved | undefined> {
    const loading = this.#loading.get(query) ?? this.#read(query).finally(() => this.#loading.delete(query));
    this.#loading.set(query, loading);
    return loading;
  }

  /** Stores nothing if `signal` aborts before `saved` is written out. */
  async save(query: string, saved: Saved, signal: AbortSignal): Promise<void> {
    await attempt(this.#settings, "store the rows", this.#write(query, saved, signal));
    if (this.#isSwept) return;
    this.#isSwept = true;
    await attempt(this.#settings, "delete the expired rows", this.#sweep());
  }

  async drop(query: string): Promise<void> {
    await attempt(this.#settings, "delete the stored rows", del(this.#key(query), transact));
  }

  async #write(query: string, saved: Saved, signal: AbortSignal): Promise<void> {
    const record = await writePersisted(saved, (saved.lastContact ?? 0) + this.#maxAgeMs);
    await this.session.transact("readwrite", async (store) => {
      if (!signal.aborted) store.put(record, this.#key(query));
      await promisifyRequest(store.transaction);
    });
  }

  async #read(query: string): Promise<Saved | undefined> {
    const reading = this.session.transact("readonly", async (store, followsSignOut) => {
      const record = await promisifyRequest<Persisted | undefined>(store.get(this.#key(query)));
      // Tabs that write version 1 know nothing of sign-outs, so after one their rows may be anyone's.
      if (!followsSignOut || record?.version !== 1) return record;
      void this.drop(query);
      return undefined;
    });
    const record = await attempt(this.#settings, "read the stored rows", reading, OPEN_TIMEOUT_MS);
    const saved = record && (await attempt(this.#settings, "read the stored rows", readPersisted(record)));
    const isYoung = Date.now() - (saved?.lastContact ?? 0) <= this.#maxAgeMs;
    if (saved && !isYoung) void this.drop(query);
    if (!saved || !isYoung || this.session.isOver) return undefined;
    return isQuickerToList(saved) ? { ...saved, resourceVersion: "" } : saved;
  }

  /** Reads one record at a time, since each brings its whole body into memory. */
  async #sweep(): Promise<void> {
    for (const key of await keys(transact)) {
      const record = await get<Partial<Persisted>>(key, transact);
      if ((record?.expiresAt ?? Infinity) < Date.now()) await del(key, transact);
    }
  }

  #key(query: string): Key {
    return [this.#user, this.#settings.url, query];
  }
}

function isQuickerToList({ entries }: Saved): boolean {
  const addBytes = (sum: number, entry: CacheEntry): number => sum + CacheEntry.packed(entry).text.length;
  return entries.length <= SHORT_LIST_OBJECTS && entries.reduce(addBytes, 0) <= SHORT_LIST_PACKED_BYTES;
}
