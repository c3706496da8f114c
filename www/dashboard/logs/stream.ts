import type { Cluster, KubeObject } from "../../lib/index.js";
import { servicesOf } from "../../lib/live/services.js";
import type { Log, LogLine } from "../../logs/index.js";
import { startLog } from "../../logs/log.js";
import { STALE_AFTER_MS } from "../../logs/options.js";
import { Workload, type WorkloadPlan } from "../../logs/workload.js";

/** How much is kept, of all the logs together. */
const KEPT = { lines: 10_000, characters: 8 << 20 };
// biome-ignore lint/suspicious/noControlCharactersInRegex: this is how a terminal's colour codes start
const TERMINAL_CODES = /\u001b\[[\d;?]*[A-Za-z]/g;

export interface Line extends Omit<LogLine, "time"> {
  /** In epoch milliseconds, by the node's clock. */
  readonly time: number;
  /** Its time, or that of an earlier line of its pod if that is later. A pod's lines so keep their own order. */
  readonly rank: number;
}

export interface StreamPlan extends Pick<WorkloadPlan, "namespace" | "previous"> {
  container: string;
  tailLines: number;
  startsWithPreviousRun(pod: KubeObject, container: string): boolean;
}

/** A workload's log, as one list in order of time. */
export class LogStream {
  readonly log: Log;
  /** It is given its pods by the pane, since not every owner of pods has a selector. */
  readonly workload: Workload;
  /** Whether there may be older lines, which were not asked for or have been dropped. */
  trimmed = false;
  #lines: readonly Line[] = [];
  /** Those that have yet to be merged into `#lines`. */
  #arrived: Line[] = [];
  #arrivedCharacters = 0;
  readonly #pods = new Map<string | undefined, { count: number; rank: number }>();

  constructor(
    cluster: Cluster,
    readonly plan: StreamPlan,
    changed: () => void,
  ) {
    const rest = { labelSelector: "", maxPods: Number.POSITIVE_INFINITY, staleAfterMs: STALE_AFTER_MS };
    let workload!: Workload;
    this.log = startLog(servicesOf(cluster), undefined, (sink) => {
      workload = new Workload(cluster, { ...plan, ...rest }, sink);
      return workload;
    });
    this.workload = workload;
    this.log.subscribe(changed);
    this.log.on("lines", (lines) => this.#add(lines));
  }

  /** Oldest first. It is a new array after each change, so a pane may hold on to one. */
  get lines(): readonly Line[] {
    this.#merge();
    return this.#lines;
  }

  get pending(): Line[] {
    return this.log.pending.map((line) => toLine(line, 0));
  }

  /** How many lines have arrived in all. */
  get count(): number {
    return this.log.status.loaded;
  }

  stop(): void {
    this.log.stop();
  }

  #add(lines: readonly LogLine[]): void {
    for (const given of lines) {
      const pod = this.#pods.get(given.pod) ?? { count: 0, rank: 0 };
      const line = toLine(given, pod.rank);
      this.#pods.set(given.pod, { count: pod.count + 1, rank: line.rank });
      this.trimmed ||= pod.count + 1 >= this.plan.tailLines;
      this.#arrived.push(line);
      this.#arrivedCharacters += line.text.length;
    }
    // A hidden tab draws nothing, and so never asks for the lines.
    if (this.#arrived.length > KEPT.lines || this.#arrivedCharacters > KEPT.characters) this.#merge();
  }

  #merge(): void {
    if (this.#arrived.length === 0) return;
    const all = this.#lines.concat(this.#arrived).sort((a, b) => a.rank - b.rank);
    let [start, characters] = [all.length, 0];
    while (start > 0 && all.length - start < KEPT.lines && characters < KEPT.characters)
      characters += all[--start]?.text.length ?? 0;
    this.trimmed ||= start > 0;
    [this.#lines, this.#arrived, this.#arrivedCharacters] = [all.slice(start), [], 0];
  }
}

function toLine(line: LogLine, leastRank: number): Line {
  const time = Date.parse(line.time);
  return { ...line, time, rank: Math.max(time, leastRank), text: line.text.replace(TERMINAL_CODES, "") };
}
