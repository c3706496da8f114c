import type { LaneName } from "../../../build/core/kubetide.js";
import type { Settings } from "../options/connect.js";
import { Gate } from "./gate.js";
import { Handshakes } from "./handshakes.js";
import { slotsFor } from "./slots.js";

/** As `Need` in `src/proto/request.rs`. */
export interface Need {
  stream?: boolean;
  socket?: boolean;
  list?: boolean;
}

export interface Grant {
  lane: LaneName;
  /** To be called when the answer begins. */
  opened(): void;
}

const LISTS_AT_ONCE = 4;

/** Decides how each request of one cluster may travel, so that the page is never starved. */
export class Budget {
  readonly #settings: Settings;
  readonly #lists = new Gate(LISTS_AT_ONCE);
  readonly #handshakes = new Handshakes();
  #unlimited: boolean;

  constructor(settings: Settings) {
    this.#settings = settings;
    // Only browsers limit connections, and only they have this property.
    this.#unlimited = typeof isSecureContext !== "boolean" || !/^https?:/.test(settings.url);
  }

  /** The replies do not come over a network. */
  lift(): void {
    this.#unlimited = true;
  }

  /** What is granted is held until `signal` aborts. */
  async acquire(need: Need, signal: AbortSignal): Promise<Grant> {
    if (need.list) await this.#lists.enter(signal);
    if (this.#isUnlimited()) return { lane: "stream", opened() {} };
    const slots = await slotsFor(new URL(this.#settings.url).origin);
    const sockets =
      this.#settings.allowSockets && typeof WebSocket === "function" && !this.#handshakes.resting;
    // Where other tabs cannot be counted, hold no connection that a WebSocket could spare.
    const spare = sockets && !slots.shared && need.socket;
    if (need.stream && !spare && (await slots.tryStream(signal))) return { lane: "stream", opened() {} };
    const opened = need.socket && sockets && (await this.#handshakes.begin(signal));
    if (opened) return { lane: "socket", opened };
    // Only the first watch in line queues for a slot, so a list or a check never waits a whole lap.
    const leaveLine = need.stream ? await slots.joinLine(signal) : undefined;
    await slots.takeTurn(signal);
    leaveLine?.();
    return { lane: "turn", opened() {} };
  }

  #isUnlimited(): boolean {
    const { url } = this.#settings;
    this.#unlimited ||= url.startsWith("https:") && isMultiplexed(`${new URL(url).origin}/`);
    return this.#unlimited;
  }
}

function isMultiplexed(origin: string): boolean {
  return (performance.getEntries() as PerformanceResourceTiming[]).some(
    ({ name, nextHopProtocol }) => name.startsWith(origin) && /^h[23]/.test(nextHopProtocol),
  );
}
