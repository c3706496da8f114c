import type { Clock } from "../live/clock.js";
import type { Session } from "../persist/session.js";
import { CacheEntry } from "../store/entry.js";
import type { Feed } from "./feed.js";

/** What all kept caches may hold, counted as if every object had been read: about 40,000 pods. */
const MOST_BYTES = 256e6;
const BYTES_PER_CACHE = 10_000;
const BYTES_PER_ENTRY = 300;

interface Kept {
  feed: Feed;
  bytes: number;
  cancel(): void;
}

/** `keepMs`: closed feeds whose rows an equal watch may start from. A sign-out ends the keeping. */
export class KeptFeeds {
  /** Oldest first. */
  readonly #byKey = new Map<string, Kept>();
  #bytes = 0;

  constructor(
    private readonly keepMs: number,
    private readonly session: Session,
    private readonly clock: Clock,
  ) {}

  get feeds(): Feed[] {
    this.dropIfSignedOut();
    return Array.from(this.#byKey.values(), ({ feed }) => feed);
  }

  add(key: string, feed: Feed): void {
    if (this.keepMs === 0 || this.session.isOver || !feed.mayBeKept) return;
    const bytes = feed.store.entries
      .values()
      .reduce((sum, entry) => sum + BYTES_PER_ENTRY + CacheEntry.mostBytes(entry), BYTES_PER_CACHE);
    if (bytes > MOST_BYTES) return;
    this.#byKey.set(key, { feed, bytes, cancel: this.clock.after(this.keepMs, () => this.take(key)) });
    this.#bytes += bytes;
    for (const oldest of this.#byKey.keys()) if (this.#bytes > MOST_BYTES) this.#remove(oldest);
  }

  take(key: string): Feed | undefined {
    this.dropIfSignedOut();
    return this.#remove(key);
  }

  dropIfSignedOut(): void {
    if (this.session.isOver) this.clear();
  }

  clear(): void {
    for (const key of this.#byKey.keys()) this.#remove(key);
  }

  #remove(key: string): Feed | undefined {
    const kept = this.#byKey.get(key);
    this.#byKey.delete(key);
    this.#bytes -= kept?.bytes ?? 0;
    kept?.cancel();
    return kept?.feed;
  }
}
