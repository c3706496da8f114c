import { type Command, type Config, Core, type Host } from "../../../build/core/kubetide.js";
import { whenAborted } from "../abort.js";
import type { Fault } from "../errors/fault.js";
import type { Clock } from "../live/clock.js";
import { soon, withinTimeBudget } from "../live/scheduler.js";
import { reportThrown } from "../live/subscribers.js";
import type { Http } from "../net/http.js";
import type { Settings } from "../options/connect.js";
import { columnsKey } from "../store/entry.js";
import { BatchReader } from "./batch.js";
import { BufferingCheck } from "./buffering.js";
import type { Change, Failure, SourceProgress } from "./change.js";
import type { EarlyRequest, EarlyRequests } from "./early.js";
import { coreGroupOf, onReset, resetInstance } from "./instance.js";
import { CoreRequest, type RequestOwner } from "./request.js";
import type { OpenSource, Source, SourceReader } from "./source.js";

/** Opens sources that each run a core in this tab. The wasm must have loaded. */
export function coreSources(http: Http, early: EarlyRequests, settings: Settings, clock: Clock): OpenSource {
  const buffering = new BufferingCheck(settings);
  return (asked, reader) => {
    const { target, selection, ...query } = asked;
    const { resourceVersion, known, columns, liveAsOf = Number.NaN } = reader.position();
    const evidenceAge = clock.now() - liveAsOf;
    const first = resourceVersion ? undefined : early.take(asked);
    const config: Config = {
      ...settings,
      ...target,
      ...selection,
      ...query,
      mayWatch: !query.onlyLists && (target.verbs?.includes("watch") ?? true),
      selectJson: selection.select && JSON.stringify(selection.select),
      resourceVersion,
      knownJson: JSON.stringify(known),
      columnsJson: columnsKey(columns),
      evidenceAgeMs: evidenceAge >= 0 && evidenceAge < settings.staleAfterMs ? evidenceAge : undefined,
      requestAgeMs: first && Math.ceil(performance.now() - first.sentAt),
      seed: Math.floor(Math.random() * 2 ** 53),
    };
    return new CoreSource(config, { http, clock, buffering }, reader, first);
  };
}

/** What the cores of one cluster share. */
interface Shared {
  http: Http;
  clock: Clock;
  buffering: BufferingCheck;
}

/** Runs one core, and gives its stream of changes. */
class CoreSource implements Source {
  #core: Core | undefined;
  readonly #commands: Command[] = [];
  /** Each ends one open request. */
  readonly #requests = new Set<AbortController>();
  readonly #afterCore: (() => void)[] = [];
  #isRunning = false;
  #cancelAlarm: (() => void) | undefined;
  /** What the core has told since its last batch. */
  readonly #failures: Failure[] = [];
  #progress: SourceProgress | undefined;
  /** When the last batch with a change in it was read. */
  #changedAt = Number.NEGATIVE_INFINITY;
  readonly #batches: BatchReader;
  readonly #reader: SourceReader;
  readonly #http: Http;
  readonly #clock: Clock;
  readonly #stopListening: () => boolean;

  constructor(
    config: Config,
    { http, clock, buffering }: Shared,
    reader: SourceReader,
    first: EarlyRequest | undefined,
  ) {
    this.#clock = clock;
    this.#reader = reader;
    this.#http = http;
    this.#batches = new BatchReader(config.form.endsWith("table"));
    this.#stopListening = onReset(() => {
      this.#core = undefined;
      soon(() => this.#abandon() && reader.lost());
    });
    // It must end with the source, even if the core never asks for it.
    if (first) this.#requests.add(first.abort);
    this.#core = this.#callCore(() => new Core(coreGroupOf(http), config, this.#host(buffering, first)));
    this.send("tick");
  }

  /** The core hears of it in a microtask, before any more input. */
  send(command: Command): void {
    this.#commands.push(command);
    soon(this.#run);
  }

  close(): void {
    const core = this.#core;
    this.#core = undefined;
    this.#callCore(() => core?.free());
    this.#abandon();
  }

  /** Ends the requests and the timer, without a word to the core. Tells whether the source was open. */
  #abandon(): boolean {
    const wasOpen = this.#stopListening();
    this.#cancelAlarm?.();
    for (const request of this.#requests) request.abort();
    return wasOpen;
  }

  readonly #run = (): void => {
    if (this.#isRunning) return;
    this.#isRunning = true;
    void withinTimeBudget(() => {
      this.#isRunning = this.#step();
      return this.#isRunning;
    });
  };

  /** Handles one command or input, and tells whether there was one. */
  #step(): boolean {
    const [core, command] = [this.#core, this.#commands.shift()];
    const batch = this.#callCore(() => {
      if (core) coreGroupOf(this.#http).setHidden(this.#reader.isHidden());
      return command ? core?.command(command) : core?.poll();
    });
    if (batch && this.#core && this.#progress) {
      const status: Change = { type: "status", progress: this.#progress, failures: this.#failures.splice(0) };
      try {
        const now = this.#clock.now();
        const changes = this.#batches.read(batch, now);
        if (changes.length > 0) this.#changedAt = now;
        changes.push(status);
        this.#reader.receive(changes);
      } catch (error) {
        // Some of the batch is lost, so the cache can no longer be trusted.
        reportThrown(error);
        this.close();
        this.#fail("unreadable", error);
      }
    }
    return batch !== undefined;
  }

  #callCore<T>(call: () => T): T | undefined {
    try {
      return call();
    } catch (trap) {
      soon(() => this.#abandon() && this.#fail("out-of-memory", trap));
      resetInstance();
      return undefined;
    } finally {
      for (let work = this.#afterCore.shift(); work; work = this.#afterCore.shift()) work();
    }
  }

  #fail(cause: Fault["cause"], thrown: unknown): void {
    const { attempt = 0, loaded = 0, lastContact } = this.#progress ?? {};
    const progress: SourceProgress = { state: "failed", attempt, loaded, lastContact };
    const failure = { cause, httpStatus: 0, detail: "", thrown, retrying: false };
    this.#reader.receive([{ type: "status", progress, failures: [failure] }]);
  }

  #host(buffering: BufferingCheck, first: EarlyRequest | undefined): Host {
    const [retryAt, lastContact] = [epochTime(this.#clock), epochTime(this.#clock)];
    const afterCore = (work: () => void): unknown => this.#afterCore.push(work);
    /** Why the last request could not be made. The core knows only that it could not. */
    let failure: Partial<Fault> | undefined;
    const owner: RequestOwner = {
      http: this.#http,
      clock: this.#clock,
      watched: (arrivals) => {
        if (this.#changedAt > arrivals.sent) buffering.watched(arrivals);
      },
      log: (message) => this.#reader.log("debug", message),
      wake: this.#run,
      afterCore,
      failed: (fault) => {
        failure = fault;
      },
    };
    const claimSocket = (): boolean => coreGroupOf(this.#http).claimSocket();
    return {
      connect: (stream, socket, list) => {
        const abort = new AbortController();
        this.#requests.add(abort);
        whenAborted(abort.signal, () => this.#requests.delete(abort));
        const request = new CoreRequest(
          { stream, list, ...(socket && { claimSocket }) },
          abort,
          owner,
          first,
        );
        first = undefined;
        return request;
      },
      alarm: (delay) => {
        this.#cancelAlarm?.();
        if (delay !== undefined) this.#cancelAlarm = this.#clock.after(delay, () => this.send("tick"));
      },
      note: (what, detail) => afterCore(() => this.#reader.log("info", detail ? `${what}: ${detail}` : what)),
      fault: (cause, httpStatus, detail, retrying) => {
        this.#failures.push({
          cause,
          httpStatus,
          detail,
          retrying,
          ...(cause === "network" && failure),
        });
        failure = undefined;
      },
      status: (
        state,
        attempt,
        loaded,
        resourceVersion,
        isPolling,
        more,
        isReconnecting,
        now,
        retry,
        contact,
      ) => {
        const times = { retryAt: retryAt(retry, now), lastContact: lastContact(contact, now) };
        this.#progress = {
          state,
          attempt,
          loaded,
          resourceVersion,
          isPolling,
          more,
          isReconnecting,
          ...times,
        };
      },
    };
  }
}

/** Converts a time on the core's clock once, so that it does not jitter from batch to batch. */
function epochTime(clock: Clock): (time: number | undefined, now: number) => number | undefined {
  let last: number | undefined;
  let epoch: number | undefined;
  return (time, now) => {
    if (time !== last) epoch = time === undefined ? undefined : clock.now() + time - now;
    last = time;
    return epoch;
  };
}
