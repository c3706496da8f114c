import type { Store } from "../store/store.js";
import type { Storage } from "./storage.js";

/** The pause after a save grows with the cache: 30 s for 10,000 objects. */
const PAUSE_MS_PER_OBJECT = 3;
const SHORTEST_PAUSE_MS = 500;
/** A state that has not changed is saved again after this long, since its age counts from its last save. */
const REFRESH_MS = 600_000;

/** Keeps one store's stored copy recent. Only a state that the server held is saved. */
export class Saver {
  #savedVersion: string | undefined;
  #savedAt = Number.NEGATIVE_INFINITY;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Cancels the save that is under way. */
  #saving = new AbortController();
  #isRefused = false;

  constructor(
    private readonly storage: Storage,
    private readonly query: string,
    private readonly namespace: string,
    private readonly store: Store,
  ) {}

  /** To be called after each status. */
  progressed(): void {
    if (this.store.progress.state === "live") this.#isRefused = false;
    if (this.#timer !== undefined || !this.#isDue()) return;
    const pause = Math.max(SHORTEST_PAUSE_MS, this.store.entries.size * PAUSE_MS_PER_OBJECT);
    this.#timer = setTimeout(this.saveNow, Math.max(0, this.#savedAt + pause - Date.now()));
  }

  /** Saves any change without waiting, as when the page is hidden or the watch ends. */
  readonly saveNow = (): void => {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#isDue()) return;
    [this.#savedVersion, this.#savedAt] = [this.#version(), Date.now()];
    this.#saving.abort();
    this.#saving = new AbortController();
    void this.storage.save(this.query, this.store.save(this.namespace), this.#saving.signal);
  };

  /** After a 403, nothing is saved until the watch is live again. A 401 is a sign-out. */
  refused(httpStatus: 401 | 403): void {
    if (this.#isRefused) return;
    [this.#isRefused, this.#savedVersion] = [true, undefined];
    this.#saving.abort();
    if (httpStatus === 401) this.storage.session.answered({ status: 401 });
    else void this.storage.drop(this.query);
  }

  #isDue(): boolean {
    const { content, progress } = this.store;
    if (
      content !== "synced" ||
      progress.lastContact === undefined ||
      this.#isRefused ||
      this.storage.session.isOver
    )
      return false;
    return this.#version() !== this.#savedVersion || progress.lastContact - this.#savedAt > REFRESH_MS;
  }

  /** A polled kind may have no versions, so each poll counts as a change. */
  #version(): string {
    return this.store.resourceVersion || String(this.store.progress.lastContact);
  }
}
