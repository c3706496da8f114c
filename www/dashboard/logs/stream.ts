import type { Cluster } from "../../lib/index.js";
import { followLog, type Log, type LogLine } from "../../logs/index.js";

/** How many lines are kept, of all the logs together. */
const KEPT_LINES = 10_000;
/** How many are asked for at the start: from one log, and from each of several. */
const TAIL = { alone: 1000, shared: 200 };
// biome-ignore lint/suspicious/noControlCharactersInRegex: this is how a terminal's colour codes start
const TERMINAL_CODES = /\u001b\[[\d;?]*[A-Za-z]/g;

export interface LogSource {
  /** Tells this log from those of other pods, an earlier pod of the same name included. */
  readonly id: string;
  readonly namespace: string;
  readonly pod: string;
  readonly container: string;
  readonly previous: boolean;
}

export interface Line extends Omit<LogLine, "time"> {
  readonly source: LogSource;
  /** In epoch milliseconds, by the node's clock. */
  readonly time: number;
}

/** The logs of several containers, as one list in order of time. */
export class LogStream {
  /** Oldest first. It is a new array after each change, so a pane may hold on to one. */
  lines: readonly Line[] = [];
  readonly logs = new Map<string, { source: LogSource; log: Log }>();
  /** How many lines have arrived in all. */
  count = 0;
  /** Whether there may be older lines, which were not asked for or have been dropped. */
  trimmed = false;
  readonly #cluster: Cluster;
  readonly #changed: () => void;

  constructor(cluster: Cluster, changed: () => void) {
    this.#cluster = cluster;
    this.#changed = changed;
  }

  /** Follows these logs and no others. The lines of one that goes are kept, since its last words may matter. */
  follow(sources: readonly LogSource[]): void {
    for (const [id, { log }] of this.logs) {
      if (sources.some((source) => source.id === id)) continue;
      log.stop();
      this.logs.delete(id);
    }
    for (const source of sources) {
      if (!this.logs.has(source.id)) this.#start(source, sources.length > 1 ? TAIL.shared : TAIL.alone);
    }
  }

  stop(): void {
    this.follow([]);
  }

  #start(source: LogSource, tailLines: number): void {
    const { id, namespace, pod, container, previous } = source;
    // A log that was followed before starts again from its tail, which would repeat lines.
    this.lines = this.lines.filter((line) => line.source.id !== id);
    const log = followLog(this.#cluster, { namespace, pod, container, previous, tailLines });
    log.on("status", this.#changed);
    log.on("lines", (lines) => {
      const added = lines.map((line) => ({
        ...line,
        source,
        time: Date.parse(line.time),
        text: line.text.replace(TERMINAL_CODES, ""),
      }));
      this.count += added.length;
      const all = this.lines.concat(added);
      // One log keeps its own order, even if its node's clock was set back.
      if (this.logs.size > 1) all.sort((a, b) => a.time - b.time);
      this.trimmed ||= all.length > KEPT_LINES || log.status.loaded >= tailLines;
      this.lines = all.slice(-KEPT_LINES);
      this.#changed();
    });
    this.logs.set(id, { source, log });
  }
}
