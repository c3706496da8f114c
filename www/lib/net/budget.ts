import type { LaneName } from "../../../build/core/kubetide.js";
import { unlessAborted } from "../abort.js";
import type { Settings } from "../options/connect.js";
import { Gate } from "./gate.js";
import { STREAM_SLOTS, slotsFor } from "./slots.js";

/** As `Need` in `src/proto/request.rs`. */
export interface Need {
  stream?: boolean;
  /** Present if a WebSocket will do. It tells whether one may be opened now: after a failure, they wait. */
  claimSocket?: () => boolean;
  list?: boolean;
}

export interface Grant {
  lane: LaneName;
  /** For a WebSocket: to be called when it has opened. */
  opened?: () => void;
}

const LISTS_AT_ONCE = 4;
/** How long `cluster.fetch` waits for a watch to give up a long-lived connection. */
const CALLER_WAIT_MS = 2000;
/** Chromium delays each new WebSocket by seconds once a dozen or so are pending. */
const handshakes = /* @__PURE__ */ new Gate(4);

/** Decides how each request of one cluster may travel, so that the page is never starved. */
export class Budget {
  readonly #settings: Settings;
  readonly #lists = new Gate(LISTS_AT_ONCE);
  /** The long-lived connections that `cluster.fetch` holds or waits for. */
  readonly #callers = new Gate(STREAM_SLOTS);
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
    const { url, transport, webSocket } = this.#settings;
    const hasSockets = transport !== "fetch" && (webSocket !== undefined || typeof WebSocket === "function");
    const claimSocket = hasSockets && need.claimSocket;
    const slots = this.#isUnlimited() ? undefined : await slotsFor(new URL(url).origin);
    // Where other tabs cannot be counted, hold no connection that a WebSocket could spare.
    const avoidsStream = transport === "websocket" || (claimSocket && slots?.shared === false);
    if (!slots && !(need.stream && avoidsStream)) return { lane: "stream" };
    if (need.stream && !avoidsStream && (await slots?.tryStream(signal))) return { lane: "stream" };
    if (claimSocket) {
      const opened = await handshakes.enter(signal);
      if (claimSocket()) return { lane: "socket", opened };
      opened();
    }
    if (!slots) return { lane: "turn" };
    // Only the first watch in line queues for a slot, so a list or a check never waits a whole lap.
    const leaveLine = need.stream ? await slots.joinLine(signal) : undefined;
    await slots.takeTurn(signal);
    leaveLine?.();
    return { lane: "turn" };
  }

  /**
   * Takes a long-lived connection for a caller's own request, until `signal` aborts, and tells whether there
   * was one. Watches have other ways to travel, so `renewWatches` is called to make them give theirs up.
   */
  async acquireForCaller(signal: AbortSignal, renewWatches: () => void): Promise<boolean> {
    if (this.#isUnlimited()) return true;
    if (!this.#callers.hasRoom) return false;
    await this.#callers.enter(signal);
    const slots = await slotsFor(new URL(this.#settings.url).origin);
    if (await slots.tryStream(signal)) return true;
    const taken = slots.takeStream(signal).then(() => true);
    renewWatches();
    return unlessAborted(AbortSignal.timeout(CALLER_WAIT_MS), taken).catch(() => false);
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
