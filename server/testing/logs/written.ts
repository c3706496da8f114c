// The test server's logs: the lines that a test has written.
import { checkOptions } from "../check.js";
import type { Engine } from "../engine.js";
import { type Pod, podNamed } from "../objects.js";
import type { ContainerTarget, TestLogLine } from "../types.js";
import { chooseContainer, chooseRun, type Run } from "./run.js";
import { type LogEntry, type LogFile, logTime } from "./stream.js";

class WrittenFile implements LogFile {
  readonly first = 0;
  readonly #lines: LogEntry[] = [];
  readonly #waiting = new Set<() => void>();

  end(): number {
    return this.#lines.length;
  }

  line(index: number): LogEntry {
    return this.#lines[index] as LogEntry;
  }

  onGrowth(wake: () => void): () => void {
    this.#waiting.add(wake);
    return () => this.#waiting.delete(wake);
  }

  append(lines: LogEntry[]): void {
    for (const line of lines) this.#lines.push(line);
    for (const wake of this.#waiting) wake();
  }
}

export class WrittenLogs {
  readonly #engine: Engine;
  /** By the pod's uid, the container and the number of the run. */
  readonly #files = new Map<string, WrittenFile>();
  #lastTime = { epochMs: 0, nanoseconds: 0 };

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  open({ pod, container, number }: Run): WrittenFile {
    const key = `${pod.metadata.uid} ${container} ${number}`;
    const file = this.#files.get(key) ?? new WrittenFile();
    this.#files.set(key, file);
    return file;
  }

  write(
    target: ContainerTarget & { previous?: boolean | undefined },
    lines: TestLogLine | readonly TestLogLine[],
  ): void {
    checkOptions("writeLog", target, ["namespace", "pod", "container", "previous"]);
    const { pod, container } = findContainer(this.#engine, target);
    const run = chooseRun(pod, container, target.previous ?? false);
    this.open(run).append([lines].flat().flatMap((line) => this.#entries(line)));
  }

  #entries(line: TestLogLine): LogEntry[] {
    const { text, time } = typeof line === "string" ? { text: line, time: undefined } : { ...line };
    if (typeof text !== "string")
      throw new TypeError("writeLog takes text, { time, text }, or an array of them");
    const texts = text.replace(/\n$/, "").split("\n");
    return texts.map((text) => ({ time: time === undefined ? this.#nextTime() : parseTime(time), text }));
  }

  /** The present, made later than the last line's time even if the clock stands still. */
  #nextTime(): string {
    const { epochMs, nanoseconds } = this.#lastTime;
    const next =
      nanoseconds < 999_999
        ? { epochMs, nanoseconds: nanoseconds + 1 }
        : { epochMs: epochMs + 1, nanoseconds: 0 };
    this.#lastTime = Date.now() > epochMs ? { epochMs: Date.now(), nanoseconds: 0 } : next;
    return logTime(this.#lastTime.epochMs, this.#lastTime.nanoseconds);
  }
}

function parseTime(time: string | number | Date): string {
  const epochMs = new Date(time).getTime();
  if (Number.isNaN(epochMs)) throw new TypeError(`writeLog cannot read the time "${time}"; use RFC 3339`);
  const belowMs = /\.\d{3}(\d{1,6})/.exec(typeof time === "string" ? time : "")?.[1] ?? "";
  return logTime(epochMs, Number(belowMs.padEnd(6, "0")));
}

/** The stored pod that a test names, and the name of the container. */
export function findContainer(engine: Engine, target: ContainerTarget): { pod: Pod; container: string } {
  const { namespace = "default", pod: name } = target;
  if (typeof name !== "string") throw new TypeError("`pod` must be the name of a pod");
  const pod = engine.get<Pod>(podNamed(namespace, name));
  if (!pod) throw new Error(`there is no pod "${name}" in namespace "${namespace}": apply it first`);
  return { pod, container: chooseContainer(pod, target.container) };
}
