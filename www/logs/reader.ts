// Reads a container's log from the cursor on, and delivers the new lines.
import { Fault } from "../lib/errors/fault.js";
import type { Client, Query } from "./client.js";
import { Cursor, PlaceLost } from "./cursor.js";
import { LineParser, TIMESTAMP_ROOM } from "./lines.js";
import type { Output } from "./output.js";
import { Tail } from "./tail.js";
import type { LogLine } from "./types.js";

/** Which of the two logs that a node keeps for a container. */
export type LogFile = { container: string; previous: boolean };

/** Past this many lines with one time, checking the end of the log is no cheaper than reading it. */
const MOST_CHECKED_LINES = 500;
const MOST_REREADS = 4;

export class Reader {
  /** Until the first lines are delivered, how many of the existing ones are wanted. */
  tailLines: number | undefined;
  readonly #client: Client;
  readonly #output: Output;
  #cursor = new Cursor();
  /** What the next line must say. */
  #marks: { gap?: true; restarted?: true } = {};
  /** Whether the latest request brought no new line. */
  #isQuiet = false;
  /** Whether the cursor's line belongs to an earlier run than the one being read. */
  #isNewRun = false;
  /** The latest reply's last line, if it had no line break. */
  #unfinished: LogLine | undefined;

  constructor(client: Client, output: Output, tailLines: number | undefined) {
    this.#client = client;
    this.#output = output;
    this.tailLines = tailLines;
  }

  /** Whether lines may be missing after the last one delivered. */
  get endsInGap(): boolean {
    return this.#marks.gap === true;
  }

  /** Goes on without the lines that can no longer be read. */
  skipGap(): void {
    this.#marks.gap = true;
    this.#cursor.isLoose = true;
  }

  /** The cursor stays: a reply does not say which run it is of, so only the times prevent repeats. */
  beginNextRun(): void {
    this.#marks.restarted = true;
    this.#cursor.isLoose = true;
    this.#isNewRun = true;
    this.#isQuiet = false;
    this.#unfinished = undefined;
    this.tailLines = undefined;
  }

  /** Reads what a running container has written so far. */
  async catchUp(source: LogFile): Promise<void> {
    if (!this.#isQuiet || !(await this.#isAtEnd(source))) await this.#read(source);
  }

  /** Reads lines as they are written, until the run or the request ends. */
  async follow(source: LogFile): Promise<void> {
    await this.#read(source, true);
  }

  /** Reads a run that has ended. A reply that was cut can look whole, so two in a row must agree. */
  async finish(source: LogFile): Promise<void> {
    await this.#read(source);
    for (let tries = 0; tries < MOST_REREADS; tries++) {
      const before = this.#unfinished?.text;
      const { takeUnfinished } = await this.#read(source);
      if (this.#isQuiet && this.#unfinished?.text === before) return takeUnfinished();
    }
    throw new Fault("unsteady-end");
  }

  /** Delivers a last line that had no line break, when there is no way left to learn if it was whole. */
  giveUp(): void {
    if (this.#unfinished) this.#deliver([{ ...this.#unfinished, truncated: true }]);
    this.#unfinished = undefined;
  }

  /** Returns a function that delivers the reply's last line, if that is new and had no line break. */
  async #read(source: LogFile, follow = false): Promise<{ takeUnfinished(): void }> {
    const tail = this.tailLines === undefined ? undefined : await this.#beginTail(source, this.tailLines);
    const cursor = this.#cursor;
    const [parser, filter] = [new LineParser(), cursor.beginReply()];
    const take = (lines: LogLine[]): void => {
      const fresh = lines.filter(filter.isNew);
      // The lines delivered as the last run's were this run's, so the last run's were not all read.
      if (this.#isNewRun && filter.foundPlace) this.#marks.gap = true;
      if (!filter.isSeeking) this.#isNewRun = false;
      if (fresh.length === 0) return;
      this.#isQuiet = false;
      this.#unfinished = undefined;
      if (!tail || this.tailLines === undefined) this.#deliver(fresh);
      else if (!tail.add(fresh)) this.#endTail(tail);
    };

    const sinceTime = cursor.since?.replace(/\..*/, "Z");
    const wasQuiet = this.#isQuiet;
    this.#isQuiet = !follow || wasQuiet;
    for await (const text of this.#client.log({ ...source, follow, sinceTime })) {
      take(parser.push(text));
      await this.#output.whenReadersHaveRoom();
    }
    const last = parser.end();
    if (tail) this.#endTail(tail);
    // The cursor's own line may be the one without a line break.
    const isLastRead = filter.isSeeking && last !== undefined && last.time === cursor.last?.time;
    if (filter.isSeeking && !isLastRead && !cursor.isLoose && !follow) throw new PlaceLost();
    const isNew = !filter.isSeeking || (cursor.isLoose && (last?.time ?? "") > (cursor.last?.time ?? ""));
    this.#unfinished = isNew ? last : undefined;
    return {
      takeUnfinished: () => {
        take(this.#unfinished ? [this.#unfinished] : []);
        this.#unfinished = undefined;
      },
    };
  }

  /**
   * `tailLines` may begin among lines of one time, and the cursor must count those from the first. So it
   * is used only to learn where the tail begins, and the lines are read from a little before that.
   */
  async #beginTail(source: LogFile, lines: number): Promise<Tail> {
    const [start] = await this.#times({
      ...source,
      tailLines: Math.max(1, lines),
      limitBytes: TIMESTAMP_ROOM,
    });
    this.#cursor = new Cursor(start);
    return new Tail(lines);
  }

  #endTail(tail: Tail): void {
    this.tailLines = undefined;
    this.#deliver(tail.take());
  }

  /** Whether the log still ends with the last line read. This spares a quiet log its last second again. */
  async #isAtEnd(source: LogFile): Promise<boolean> {
    const { last, since = "" } = this.#cursor;
    if (!last || last.count > MOST_CHECKED_LINES) return false;
    const times = await this.#times({ ...source, tailLines: last.count + 1 });
    const latest = times.at(-1);
    if (latest !== undefined && latest < since) {
      // The node's clock was set back, so `sinceTime` would hide every new line.
      this.skipGap();
      this.tailLines = 1;
    }
    return latest === last.time && times.length === last.count + 1 && times.indexOf(latest) === 1;
  }

  async #times(query: Query): Promise<string[]> {
    const parser = new LineParser();
    const times: string[] = [];
    for await (const text of this.#client.log(query)) {
      for (const { time } of parser.push(text)) times.push(time);
      if (times.length > MOST_CHECKED_LINES + 1) return times;
    }
    const last = parser.end();
    return last ? [...times, last.time] : times;
  }

  #deliver(lines: LogLine[]): void {
    const [first] = lines;
    if (!first) return;
    lines[0] = { ...first, ...this.#marks };
    this.#marks = {};
    this.#output.deliver(lines);
  }
}
