import type { Head, HostRequest, InputName, LaneName } from "../../../build/core/kubetide.js";
import { whenAborted } from "../abort.js";
import { Fault } from "../errors/fault.js";
import type { Clock } from "../live/clock.js";
import type { Grant, Need } from "../net/budget.js";
import type { Reply } from "../net/head.js";
import type { Http } from "../net/http.js";
import type { Arrivals } from "./buffering.js";
import type { EarlyRequest } from "./early.js";

/** What a request needs of its source. */
export interface RequestOwner {
  readonly http: Http;
  readonly clock: Clock;
  log(message: string): void;
  /** A watch by fetch has come to its end, and the core has read all of it. */
  watched(arrivals: Arrivals): void;
  /** The request has something new. */
  wake(): void;
  /** The core is about to hear that the request failed. */
  failed(why: Pick<Fault, "cause" | "detail" | "thrown">): void;
  /** Runs `work` once the core has returned. A caller's code must not run inside it. */
  afterCore(work: () => void): void;
}

/** One request of a core: first a lane, then a fetch or a WebSocket. */
export class CoreRequest implements HostRequest {
  #fault: Fault | undefined;
  head!: Head;
  lane: LaneName | undefined;
  /** Lets the next WebSocket begin its handshake. */
  #endHandshake: (() => void) | undefined;
  #reader: Reply["reader"] | undefined;
  #input: InputName | undefined;
  /** What the core has yet to read of the last chunk. */
  #bytes: Uint8Array = new Uint8Array();
  readonly #arrivals: Arrivals = { sent: 0, head: 0, firstData: 0, end: 0 };
  readonly #isWatch: boolean;
  readonly #abort: AbortController;
  readonly #owner: RequestOwner;
  readonly #early: EarlyRequest | undefined;

  /** With `early`, it is under way already, and waits for no lane. */
  constructor(need: Need, abort: AbortController, owner: RequestOwner, early: EarlyRequest | undefined) {
    this.#early = early;
    this.#isWatch = need.stream === true;
    this.#abort = abort;
    this.#owner = owner;
    const granted = ({ lane, opened }: Grant): void => {
      [this.lane, this.#endHandshake] = [lane, opened];
      owner.wake();
    };
    // If the budget itself breaks, a short request is the safe choice.
    const refused = (): unknown => this.#abort.signal.aborted || granted({ lane: "turn" });
    if (early) {
      this.lane = "turn";
      whenAborted(abort.signal, () => early.abort.abort());
    } else owner.afterCore(() => owner.http.budget.acquire(need, abort.signal).then(granted, refused));
  }

  send(target: string, accept: string, uncompressed: boolean): void {
    const { http, log, afterCore } = this.#owner;
    const { signal } = this.#abort;
    const isSocket = this.lane === "socket";
    this.#arrivals.sent = this.#owner.clock.now();
    afterCore(() => {
      log(`${isSocket ? "WebSocket" : "GET"} ${target.replace(/(continue=)[^&]*/, "$1…")}`);
      // With a Range, a browser asks for no content coding. The API server ignores the header.
      const headers = uncompressed ? { Accept: accept, Range: "bytes=0-" } : { Accept: accept };
      const sent = this.#early?.key === accept + target ? this.#early.reply : undefined;
      const reply = sent ?? (isSocket ? http.openSocket(target, signal) : http.get(target, headers, signal));
      reply.then(this.#answered, this.#failed);
    });
  }

  next(): InputName | undefined {
    const input = this.#input;
    if (input === "head") this.#readOn();
    if (input === "failure") {
      const { cause, detail = "", thrown } = this.#fault ?? {};
      this.#owner.failed({ cause: cause === "headers" ? cause : "network", detail, thrown });
    }
    return input;
  }

  read(buffer: Uint8Array): number {
    const length = Math.min(this.#bytes.length, buffer.length);
    if (length > 0) buffer.set(this.#bytes.subarray(0, length));
    if (length < this.#bytes.length) this.#bytes = this.#bytes.subarray(length);
    else this.#readOn();
    return length;
  }

  close(): void {
    this.#owner.afterCore(() => this.#abort.abort());
  }

  #readOn(): void {
    this.#input = undefined;
    this.#owner.afterCore(() => this.#reader?.read().then(this.#received, this.#failed));
  }

  readonly #answered = (reply: Reply): void => {
    [this.head, this.#reader] = [reply, reply.reader];
    this.#endHandshake?.();
    this.#arrivals.head = this.#owner.clock.now();
    this.#offer("head");
  };

  /** A caller's stream may give anything. */
  readonly #received = ({ done, value }: ReadableStreamReadResult<unknown>): void => {
    const isBytes = ArrayBuffer.isView(value) && "subarray" in value;
    if (isBytes) this.#bytes = value as Uint8Array;
    if (this.#isWatch && this.lane === "stream" && !this.#abort.signal.aborted) this.#noteArrival(done);
    this.#offer(done ? "end" : isBytes ? "data" : "failure");
  };

  readonly #failed = (error: unknown): void => {
    if (error instanceof Fault) this.#fault = error;
    this.#offer("failure");
  };

  #noteArrival(isEnd: boolean): void {
    const now = this.#owner.clock.now();
    if (isEnd) this.#owner.watched({ ...this.#arrivals, end: now });
    else this.#arrivals.firstData ||= now;
  }

  #offer(input: InputName): void {
    this.#input = input;
    if (!this.#abort.signal.aborted) this.#owner.wake();
  }
}
