// The place in a log up to which lines have been read.
//
// A log can only be asked for from a whole second, so each reply repeats lines. Times are neither unique
// nor quite in order, so the place is the last line read: its time, and which line of that time it is.
// A reply's lines are new from that line on.
import type { LogLine } from "./types.js";

/** stdout and stderr are stamped apart, so a line may bear an earlier time than the one before it. */
const DISORDER_MS = 1000;
/** For how many different times a reply's lines are counted, at least. */
const COUNTED_TIMES = 4096;

/** The last line read is not in the reply: the log was rotated, or it is another run's. */
export class PlaceLost extends Error {}

export class Cursor {
  /** `count` is 1 for the first line of that time. */
  last: { time: string; count: number } | undefined;
  /** Whether a reply may lack the last line read, as a new run's does. Later times then count as new. */
  isLoose = false;
  #latestTime = "";
  readonly #startTime: string | undefined;

  /** With `startTime`, the lines well before it are never asked for. */
  constructor(startTime?: string) {
    this.#startTime = startTime;
  }

  /** The `sinceTime` for the next request, in the form of a line's time. */
  get since(): string | undefined {
    const time = this.last?.time ?? this.#startTime;
    if (time === undefined) return undefined;
    const epochMs = Math.max(0, Date.parse(`${time.slice(0, 19)}Z`) - DISORDER_MS);
    return `${new Date(epochMs).toISOString().slice(0, 19)}.000000000Z`;
  }

  /** Starts on a reply to a request with `since`. */
  beginReply(): ReplyFilter {
    let [counts, olderCounts] = [new Map<string, number>(), new Map<string, number>()];
    // After a node's clock was set back, a new file has none of the later times from before.
    const wasSetBack = Date.parse(this.#latestTime) - Date.parse(this.last?.time ?? "") > DISORDER_MS;
    const readUpTo = (this.isLoose && wasSetBack && this.last?.time) || this.#latestTime;
    const filter: ReplyFilter = {
      isSeeking: this.last !== undefined,
      foundPlace: false,
      isNew: ({ time }) => {
        const count = (counts.get(time) ?? olderCounts.get(time) ?? 0) + 1;
        if (counts.size >= COUNTED_TIMES) [counts, olderCounts] = [new Map(), counts];
        counts.set(time, count);
        const wasSeeking = filter.isSeeking;
        if (wasSeeking) {
          filter.foundPlace = time === this.last?.time && count === this.last.count;
          if (!filter.foundPlace && time <= readUpTo) return false;
          if (!filter.foundPlace && !this.isLoose) throw new PlaceLost();
          filter.isSeeking = false;
        }
        this.isLoose = false;
        if (filter.foundPlace && wasSeeking) return false;
        this.last = { time, count };
        if (time > this.#latestTime) this.#latestTime = time;
        return true;
      },
    };
    return filter;
  }
}

export interface ReplyFilter {
  /** Whether all lines so far had been read before. */
  isSeeking: boolean;
  /** Whether the reply held the last line read. */
  foundPlace: boolean;
  /** Takes each line of the reply in turn, and moves the cursor past a new one. */
  isNew(line: LogLine): boolean;
}
