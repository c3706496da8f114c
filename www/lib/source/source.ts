import { type Command, type Config, Core, type Host } from "../../../build/core/kubetide.js";
import type { Http } from "../net/http.js";
import { reportThrown, whenAborted, withinTimeBudget } from "../tasks.js";
import { BatchReader } from "./batch.js";
import type { Change, Problem, Progress } from "./change.js";
import { groupOf, onReset, resetInstance } from "./instance.js";
import { CoreRequest, type RequestOwner } from "./request.js";

export type { Command, Config };

export interface SourceReader {
  /** Each group of changes ends with a status. */
  receive(changes: readonly Change[]): void;
  /** Another core has trapped, and this one went with the instance. The source is closed. */
  lost(): void;
  log(level: "debug" | "info", message: string): void;
}

/** Runs one core, and gives its stream of changes. */
export class Source {
  #core: Core | undefined;
  readonly #commands: Command[] = [];
  /** Each ends one open request. */
  readonly #requests = new Set<AbortController>();
  readonly #afterCore: (() => void)[] = [];
  #isRunning = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** What the core has told since its last batch. */
  readonly #problems: Problem[] = [];
  #progress: Progress | undefined;
  readonly #batches: BatchReader;
  readonly #reader: SourceReader;
  readonly #http: Http;
  readonly #stopListening: () => boolean;

  constructor(config: Config, http: Http, reader: SourceReader) {
    this.#reader = reader;
    this.#http = http;
    this.#batches = new BatchReader(config.form.endsWith("table"));
    this.#stopListening = onReset(() => {
      this.#core = undefined;
      void Promise.resolve().then(() => this.#abandon() && reader.lost());
    });
    this.#core = this.#callCore(() => new Core(groupOf(http), config, this.#host()));
    this.send("tick");
  }

  /** The core hears of it in a microtask, before any more input. */
  send(command: Command): void {
    this.#commands.push(command);
    void Promise.resolve().then(this.#run);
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
    clearTimeout(this.#timer);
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
      if (core) groupOf(this.#http).setHidden(globalThis.document?.hidden === true);
      return command ? core?.command(command) : core?.poll();
    });
    if (batch && this.#core && this.#progress) {
      const status: Change = { type: "status", progress: this.#progress, problems: this.#problems.splice(0) };
      try {
        const changes = this.#batches.read(batch);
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
      void Promise.resolve().then(() => this.#abandon() && this.#fail("out-of-memory", trap));
      resetInstance();
      return undefined;
    } finally {
      for (let work = this.#afterCore.shift(); work; work = this.#afterCore.shift()) work();
    }
  }

  #fail(cause: Problem["cause"], thrown: unknown): void {
    const { attempt = 0, loaded = 0, lastContact } = this.#progress ?? {};
    const progress: Progress = { state: "failed", attempt, loaded, lastContact };
    const problem = { cause, httpStatus: 0, detail: "", thrown, retrying: false };
    this.#reader.receive([{ type: "status", progress, problems: [problem] }]);
  }

  #host(): Host {
    const [retryAt, lastContact] = [epochTime(), epochTime()];
    const afterCore = (work: () => void): unknown => this.#afterCore.push(work);
    /** Why the last request could not be made. The core knows only that it could not. */
    let failure: Partial<Problem> | undefined;
    const owner: RequestOwner = {
      http: this.#http,
      log: (message) => this.#reader.log("debug", message),
      wake: this.#run,
      afterCore,
      failed: (fault) => {
        failure = fault;
      },
    };
    const claimSocket = (): boolean => groupOf(this.#http).claimSocket();
    return {
      connect: (stream, socket, list) => {
        const abort = new AbortController();
        this.#requests.add(abort);
        whenAborted(abort.signal, () => this.#requests.delete(abort));
        return new CoreRequest({ stream, list, ...(socket && { claimSocket }) }, abort, owner);
      },
      alarm: (delay) => {
        clearTimeout(this.#timer);
        if (delay !== undefined) this.#timer = setTimeout(() => this.send("tick"), delay);
      },
      note: (what, detail) => afterCore(() => this.#reader.log("info", detail ? `${what}: ${detail}` : what)),
      fault: (cause, httpStatus, detail, retrying) => {
        this.#problems.push({
          cause,
          httpStatus,
          detail,
          retrying,
          ...(cause === "network" && failure),
        });
        failure = undefined;
      },
      status: (state, attempt, loaded, resourceVersion, isPolling, isReconnecting, now, retry, contact) => {
        const times = { retryAt: retryAt(retry, now), lastContact: lastContact(contact, now) };
        this.#progress = { state, attempt, loaded, resourceVersion, isPolling, isReconnecting, ...times };
      },
    };
  }
}

/** Converts a time on the core's clock once, so that it does not jitter from batch to batch. */
function epochTime(): (time: number | undefined, now: number) => number | undefined {
  let last: number | undefined;
  let epoch: number | undefined;
  return (time, now) => {
    if (time !== last) epoch = time === undefined ? undefined : Date.now() + time - now;
    last = time;
    return epoch;
  };
}
