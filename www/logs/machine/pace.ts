// How fast and how evenly a log is written, by its lines' own times.
import { epochMsOf } from "./time.js";

/** A kubelet looks for full files every 3 s at most, so a file that is skipped mostly leaves a longer pause. */
const ALWAYS_UNUSUAL_MS = 2000;
/** Any writer is held up for this long now and then. */
const NEVER_UNUSUAL_MS = 100;
/** A pause is remembered for at least this long. */
const PAUSE_SPAN_MS = 10_000;
/** The rate is taken over at least this long. */
const RATE_SPAN_MS = 1000;

export class Pace {
  linesPerMs = 0;
  #latestMs = 0;
  #rateSpan = { fromMs: 0, lines: 0 };
  #pauseSpan = { fromMs: 0, longestMs: 0, longestBeforeMs: 0 };

  /** Takes the time of each line in turn. */
  note(time: string): void {
    const epochMs = epochMsOf(time);
    const [pauseMs, spanMs] = [epochMs - this.#latestMs, Math.abs(epochMs - this.#rateSpan.fromMs)];
    this.#latestMs = epochMs;
    this.#rateSpan.lines++;
    if (spanMs >= RATE_SPAN_MS) {
      this.linesPerMs = this.#rateSpan.lines / spanMs;
      this.#rateSpan = { fromMs: epochMs, lines: 0 };
    }
    if (Math.abs(epochMs - this.#pauseSpan.fromMs) >= PAUSE_SPAN_MS)
      this.#pauseSpan = { fromMs: epochMs, longestMs: 0, longestBeforeMs: this.#pauseSpan.longestMs };
    // A spell of silence says nothing about how evenly it writes when it does.
    if (pauseMs < ALWAYS_UNUSUAL_MS) this.#pauseSpan.longestMs = Math.max(this.#pauseSpan.longestMs, pauseMs);
  }

  /** Whether a next line of this time would follow a pause that is long for this log. */
  isUnusualPause(time: string): boolean {
    const { longestMs, longestBeforeMs } = this.#pauseSpan;
    const usualMs = Math.max(NEVER_UNUSUAL_MS, 2 * longestMs, 2 * longestBeforeMs);
    return epochMsOf(time) - this.#latestMs >= Math.min(usualMs, ALWAYS_UNUSUAL_MS);
  }
}
