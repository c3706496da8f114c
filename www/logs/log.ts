// A log as a live thing: hands on what its source gives, which is one container or a workload.
import type { KubetideError, WatchStatus } from "../lib/index.js";
import { Life } from "../lib/live/life.js";
import { memoLast } from "../lib/live/memo.js";
import type { Urgency } from "../lib/live/retrier.js";
import { FrameTask, soon } from "../lib/live/scheduler.js";
import type { ClusterServices } from "../lib/live/services.js";
import { choice } from "../lib/options/check.js";
import { Output } from "./output.js";
import type { Log, LogLine, LogValue } from "./types.js";

/** A subscriber's value is a copy of the recent lines. With more than this, it is made once a frame at most. */
const FEW_LINES = 1000;

export interface LogSource {
  /** The log ends when this is `stopped` or `failed`. */
  status(): WatchStatus;
  readiness(): boolean | KubetideError;
  pending(): LogLine[];
  start(): void;
  retry(urgency: Urgency): void;
  halt(): void;
}

/** What a source tells. */
export interface LogSink {
  /** The pending lines may have changed too. Gives a promise if the readers have no room for more. */
  deliver(lines: readonly LogLine[]): Promise<void> | undefined;
  failed(error: KubetideError): void;
  /** The status may have changed. */
  changed(): void;
}

export function startLog(
  services: ClusterServices,
  signal: AbortSignal | undefined,
  createSource: (sink: LogSink) => LogSource,
): Log {
  return new LiveLog(services, signal, createSource).expose();
}

class LiveLog implements LogSink {
  readonly #life: Life<LogValue>;
  readonly #source: LogSource;
  readonly #end = new AbortController();
  readonly #output = new Output(this.#end.signal);
  readonly #pending = memoLast((...lines: LogLine[]) => Object.freeze(lines));
  readonly #nextValue = new FrameTask(() => {
    this.#life.queueValue();
    this.#life.flush();
  });

  constructor(
    services: ClusterServices,
    signal: AbortSignal | undefined,
    createSource: (sink: LogSink) => LogSource,
  ) {
    const [source, output] = [createSource(this), this.#output];
    this.#source = source;
    const recent = memoLast((_count: number) => output.recent());
    const value = memoLast(
      (lines: readonly LogLine[], pending: readonly LogLine[], status: WatchStatus, ready: boolean) =>
        Object.freeze({ lines, pending, status, ready }),
    );
    this.#life = new Life({
      name: { resource: "pods/log", noun: "log" },
      status: () => ({ ...source.status(), loaded: output.count }),
      readiness: () => source.readiness(),
      value: (status, ready) =>
        value(recent(output.count), this.#pending(...source.pending()), status, ready),
      retry: (urgency) => source.retry(urgency),
      release: () => {
        this.#nextValue.cancel();
        this.#end.abort();
        source.halt();
      },
      tellData: () => output.listeners.tellNext(),
      isHeardElsewhere: (error) => !error.retrying && output.isIterated,
    });
    this.#life.start(signal);
    services.adopt(this.#life);
    if (!this.#life.end) source.start();
  }

  expose(): Log {
    const pending = (): readonly LogLine[] => this.#pending(...this.#source.pending());
    return this.#life.expose({
      get pending() {
        return pending();
      },
      on: (name: string, listener: (value: never) => void) => this.#on(name, listener),
      [Symbol.asyncIterator]: () => this.#iterate(),
    });
  }

  deliver(lines: readonly LogLine[]): Promise<void> | undefined {
    if (this.#life.end) return undefined;
    this.#output.deliver(lines);
    if (this.#output.count <= FEW_LINES) this.#life.queueValue();
    else if (this.#life.hasSubscribers) this.#nextValue.request();
    // Lines alone change no status but `connecting`, and working out a workload's for each batch would cost.
    if (this.#life.told.state === "connecting") this.#life.update();
    else this.#life.flush();
    return this.#output.room();
  }

  failed(error: KubetideError): void {
    if (!this.#life.end) this.#life.queueError(error);
  }

  changed(): void {
    const { status, end } = this.#life;
    if (end) return;
    if (status.state === "failed") this.#life.fail(status);
    else if (status.state === "stopped") this.#life.stop();
    else this.#life.update();
  }

  #on(name: string, listener: (value: never) => void): () => void {
    choice(name ?? null, "name", ["lines", "status", "error"]);
    if (name === "status") return this.#life.onStatus(listener as (status: WatchStatus) => void);
    if (name === "error") return this.#life.onError(listener as (error: KubetideError) => void);
    soon(this.#life.flush);
    return this.#output.listen(listener as (lines: readonly LogLine[]) => void);
  }

  async *#iterate(): AsyncGenerator<LogLine> {
    const output = this.#output;
    try {
      yield* output.iterate();
      if (this.#life.end?.status.state === "failed") throw this.#life.end.error;
    } finally {
      // Leaving the loop would else leave a log open that nothing reads.
      const isRead = output.isIterated || output.listeners.size > 0 || this.#life.hasSubscribers;
      if (!isRead && !this.#life.end) this.#life.stop();
    }
  }
}
