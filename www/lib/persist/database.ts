import { createStore, promisifyRequest, type UseStore } from "idb-keyval";
import type { Settings } from "../options/connect.js";

const NAME = "kubetide";

let connection: UseStore | undefined;
/** Present while the page is frozen. */
let resumed: Promise<unknown> | undefined;

/** Makes the database if there is none. */
function connect(): UseStore {
  if (!connection) {
    const noteFreeze = (): void => {
      resumed = new Promise((resolve) => document.addEventListener("resume", resolve, { once: true }));
    };
    // In the capture phase, so that it comes before a listener that saves.
    globalThis.addEventListener?.("freeze", noteFreeze, true);
    connection = createStore(NAME, "watches");
  }
  return connection;
}

/**
 * Runs `work` in a transaction. One that stayed open in a frozen page would hold up a sign-out in another tab,
 * so a freeze aborts it, and `work` runs again when the page resumes.
 */
export const transact: UseStore = async (mode, work) => {
  await resumed;
  const done = new AbortController();
  let wasFrozen = false;
  try {
    return await connect()(mode, (store) => {
      const abort = (): void => {
        try {
          store.transaction.abort();
          wasFrozen = true;
        } catch {
          // It is already committing, which needs nothing more of the page.
        }
      };
      globalThis.document?.addEventListener("freeze", abort, { signal: done.signal });
      return work(store);
    });
  } catch (error) {
    if (wasFrozen) return transact(mode, work);
    throw error;
  } finally {
    done.abort();
  }
};

/** Makes a change that is committed without waiting for the page, which may be about to leave. */
export async function commit(change: (store: IDBObjectStore) => void): Promise<void> {
  return connect()("readwrite", (store) => {
    change(store);
    store.transaction.commit();
    return promisifyRequest(store.transaction);
  });
}

/** Makes no database. One that another tab is still making counts. */
export async function databaseExists(): Promise<boolean> {
  if (typeof indexedDB === "undefined") return false;
  const request = indexedDB.open(NAME);
  request.onupgradeneeded = () => request.transaction?.abort();
  try {
    (await promisifyRequest(request)).close();
    return true;
  } catch (error) {
    if ((error as Error).name === "AbortError") return false;
    throw error;
  }
}

/** A database that is full or blocked costs only a log line. */
export async function attempt<T>(
  settings: Settings,
  what: string,
  work: Promise<T>,
  timeoutMs = 30_000,
): Promise<T | undefined> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error("IndexedDB did not answer")), timeoutMs);
  });
  try {
    return await Promise.race([work, timeout]);
  } catch (error) {
    settings.log?.("warn", "persist", `could not ${what}: ${error}`);
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}
