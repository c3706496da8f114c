// One container of a workload: names its lines, and says so if its pod takes the last of them along.
import type { Cluster, KubeObject, WatchStatus } from "../lib/index.js";
import type { Clock } from "../lib/live/clock.js";
import { memoLast } from "../lib/live/memo.js";
import { servicesOf } from "../lib/live/services.js";
import { ContainerLog, type ContainerPlan } from "./container-log.js";
import type { LogSink } from "./log.js";
import type { LogLine } from "./types.js";

/** These end one container's log in the ordinary life of a workload, which goes on. */
const PASSING: readonly unknown[] = [
  "pod-deleted",
  "pod-replaced",
  "never-started",
  "no-previous-log",
  "log-gone",
];

export class Member {
  readonly log: ContainerLog;
  readonly uid: string;
  readonly pod: string;
  readonly container: string;
  /** The pod's version, while it is among the chosen. */
  #version: string | undefined;
  /** When it ceased to be. */
  #leftAt: number | undefined;
  #hasNews = false;
  #wake: (() => void) | undefined;
  #lastTime: string | undefined;
  readonly #clock: Clock;
  readonly #sink: LogSink;
  readonly #ended: () => void;

  /** `ended` is called when it stops reading by itself. */
  constructor(
    cluster: Cluster,
    plan: ContainerPlan & { podUid: string; container: string },
    sink: LogSink,
    ended: () => void,
  ) {
    ({ podUid: this.uid, pod: this.pod, container: this.container } = plan);
    this.#clock = servicesOf(cluster).clock;
    this.#sink = sink;
    this.#ended = ended;
    this.log = new ContainerLog(cluster, plan, {
      deliver: (lines) => {
        this.#lastTime = lines.at(-1)?.time ?? this.#lastTime;
        return sink.deliver(lines.map(this.#named));
      },
      failed: (error) => PASSING.includes(error.fault?.cause) || sink.failed(error),
      changed: () => this.#changed(),
      podNews: {
        waitMs: plan.staleAfterMs / 2,
        forget: () => {
          this.#hasNews = false;
        },
        changed: () =>
          new Promise((resolve) => {
            this.#wake = resolve;
            if (this.#hasNews) resolve();
          }),
      },
    });
  }

  get isListed(): boolean {
    return this.#version !== undefined;
  }

  /** Whether it has more to read, and is not reading. */
  get isDue(): boolean {
    return !this.log.isRunning && !this.log.hasEnded;
  }

  get pending(): LogLine | undefined {
    return this.log.pending && this.#namedPending(this.log.pending);
  }

  /** None if the workload lacks nothing on its account, or if a mark has said what it lacks. */
  get statusInWorkload(): WatchStatus | undefined {
    const { status } = this.log;
    const cause = status.error?.fault?.cause;
    const isSettled = status.state === "stopped" || cause === "not-started" || PASSING.includes(cause);
    return isSettled ? undefined : status;
  }

  /** With no pod, it reads what has been written up to now, and halts. */
  setPod(pod: KubeObject | undefined): void {
    const version = pod && (pod.metadata.resourceVersion ?? "");
    if (version === this.#version) return;
    [this.#version, this.#leftAt, this.#hasNews] = [version, pod ? undefined : this.#clock.now(), true];
    this.#wake?.();
    this.log.retry("hint");
  }

  readonly #named = (line: LogLine): LogLine => ({ ...line, pod: this.pod, container: this.container });
  readonly #namedPending = memoLast(this.#named);

  #changed(): void {
    const { log } = this;
    const { lastContact = Number.NEGATIVE_INFINITY, error } = log.status;
    const hasLeft =
      this.#leftAt !== undefined && (lastContact >= this.#leftAt || error?.fault?.cause === "not-started");
    if (hasLeft) log.halt();
    if (log.lacksEnd) {
      // No line follows that could bear the mark.
      const time = this.#lastTime ?? new Date(this.#clock.now()).toISOString().replace("Z", "000000Z");
      void this.#sink.deliver([this.#named({ time, text: "", gap: true, last: true })]);
    }
    if (log.isRunning) this.#sink.changed();
    else this.#ended();
  }
}
