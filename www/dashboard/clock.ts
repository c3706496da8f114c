import type { Cluster } from "../lib/index.js";
import { formatDuration } from "../ui/duration.js";

const MEASURE_EVERY_MS = 60_000;
const TIMEOUT_MS = 5000;

/** The API server's clock, read from the `Date` header of its replies. The browser's may be hours off. */
export class ServerClock {
  readonly #cluster: Cluster;
  /** How far the server is ahead of the browser. `undefined` until the first request has ended. */
  #offset: number | undefined;
  #measuredAt = Number.NEGATIVE_INFINITY;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    void this.#measure();
  }

  /** The milliseconds since a timestamp of the cluster's. `NaN` if there is none, or the clock is not known yet. */
  since(timestamp: string | null | undefined): number {
    // The distance also grows when the browser's clock is set back.
    if (Math.abs(Date.now() - this.#measuredAt) > MEASURE_EVERY_MS) void this.#measure();
    return Date.now() + (this.#offset ?? Number.NaN) - Date.parse(timestamp ?? "");
  }

  /** Text such as `5m ago`, or "" where `since` has no answer. */
  ago(timestamp: string | null | undefined, word = "ago"): string {
    const span = this.since(timestamp);
    return Number.isNaN(span) ? "" : `${formatDuration(span)} ${word}`;
  }

  async #measure(): Promise<void> {
    const asked = Date.now();
    this.#measuredAt = asked;
    const init = { cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) } as const;
    const response = await this.#cluster.fetch("/version", init).catch(() => undefined);
    const answered = Date.now();
    await response?.text().catch(() => undefined);
    // An error may come from a proxy on this machine, with this machine's time.
    const date = response?.ok ? Date.parse(response.headers.get("date") ?? "") : Number.NaN;
    if (Number.isNaN(date)) {
      this.#offset ??= 0;
      this.#measuredAt -= MEASURE_EVERY_MS - TIMEOUT_MS;
    } else {
      // The header is cut to whole seconds. Where it fits the browser's clock, that clock is the more exact.
      this.#offset = date > asked - 1000 && date <= answered ? 0 : date + 500 - answered;
    }
  }
}
