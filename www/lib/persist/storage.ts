import { createStore, del, delMany, entries, get, set, type UseStore } from "idb-keyval";
import type { Settings } from "../options/connect.js";
import type { Saved } from "../store/store.js";
import { type Persisted, readPersisted, writePersisted } from "./format.js";

/** A watch waits this long for the database, and then starts from nothing. A busy machine can take over a second. */
const OPEN_TIMEOUT_MS = 2000;

type Key = [user: string, url: string, query: string];

let database: UseStore | undefined;

/** One user's stored states for one cluster, in IndexedDB. No method rejects: a failure is only logged. */
export class Storage {
  /** Aborts when all that was stored is forgotten. Saves that began before then are dropped. */
  #epoch = new AbortController();
  readonly #loading = new Map<string, Promise<Saved | undefined>>();
  #isSwept = false;
  /** When all was last dropped. A state from before then is not saved, even by a watch that is still live. */
  #droppedAt = 0;
  readonly #user: string;
  readonly #maxAgeMs: number;
  readonly #settings: Settings;

  constructor({ key, maxAgeMs }: { key: string; maxAgeMs: number }, settings: Settings) {
    this.#user = key;
    this.#maxAgeMs = maxAgeMs;
    this.#settings = settings;
  }

  get forgotten(): AbortSignal {
    return this.#epoch.signal;
  }

  /** Callers that overlap share one read. */
  load(query: string): Promise<Saved | undefined> {
    const loading = this.#loading.get(query) ?? this.#read(query).finally(() => this.#loading.delete(query));
    this.#loading.set(query, loading);
    return loading;
  }

  /** Stores nothing if `signal` aborts before `saved` is written out. */
  async save(query: string, saved: Saved, signal: AbortSignal): Promise<void> {
    await this.#attempt("store the rows", async (database) => {
      const record = await writePersisted(saved, (saved.lastContact ?? 0) + this.#maxAgeMs);
      if (!signal.aborted && (saved.lastContact ?? 0) >= this.#droppedAt)
        await set(this.#key(query), record, database);
    });
    if (this.#isSwept) return;
    this.#isSwept = true;
    await this.#deleteWhere((_, { expiresAt }) => expiresAt < Date.now());
  }

  async drop(query: string): Promise<void> {
    await this.#attempt("delete the stored rows", (database) => del(this.#key(query), database));
  }

  dropAll(): Promise<void> {
    this.#droppedAt = Date.now();
    return this.#deleteWhere(([user, url]) => user === this.#user && url === this.#settings.url);
  }

  /** As `dropAll`, and the watches that are running store nothing more. */
  forget(): Promise<void> {
    this.#epoch.abort();
    this.#epoch = new AbortController();
    this.#loading.clear();
    return this.dropAll();
  }

  async #read(query: string): Promise<Saved | undefined> {
    const { forgotten } = this;
    const saved = await this.#attempt("read the stored rows", async (database) => {
      const record = await withinTimeout(get<Persisted>(this.#key(query), database));
      return record && readPersisted(record);
    });
    const isYoung = Date.now() - (saved?.lastContact ?? 0) <= this.#maxAgeMs;
    if (saved && !isYoung) void this.drop(query);
    return isYoung && !forgotten.aborted ? saved : undefined;
  }

  async #deleteWhere(test: (key: Key, record: Persisted) => boolean): Promise<void> {
    await this.#attempt("delete the stored rows", async (database) => {
      const all = await withinTimeout(entries<Key, Persisted>(database), 3 * OPEN_TIMEOUT_MS);
      await delMany(
        all.filter((pair) => test(...pair)).map(([key]) => key),
        database,
      );
    });
  }

  #key(query: string): Key {
    return [this.#user, this.#settings.url, query];
  }

  async #attempt<T>(what: string, work: (database: UseStore) => Promise<T>): Promise<T | undefined> {
    try {
      database ??= createStore("kubetide", "watches");
      return await work(database);
    } catch (error) {
      this.#settings.log?.("warn", "persist", `could not ${what}: ${error}`);
      return undefined;
    }
  }
}

function withinTimeout<T>(work: Promise<T>, ms = OPEN_TIMEOUT_MS): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("IndexedDB did not answer")), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
