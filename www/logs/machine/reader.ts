// Chooses the requests that read a container's log from the cursor on, with as few repeated bytes as it can.
import { Fault } from "../../lib/errors/fault.js";
import type { LogLine } from "../types.js";
import { Cursor, recordsOf } from "./cursor.js";
import { Lag } from "./lag.js";
import { Outbox } from "./outbox.js";
import { hasCause, reachBack, recordsSince, recordTime, unless } from "./probes.js";
import { type Ending, type Reading, Reply } from "./reply.js";
import type { LogFile, LogQuery, Steps } from "./steps.js";
import { Tail } from "./tail.js";
import { secondBefore } from "./time.js";

const MOST_REREADS = 4;
/** With less text than this in two rounds, a kubelet has nothing to fall behind with. */
const BUSY_CHARACTERS = 4096;
/** A follow that repeats no more than this is not worth a guess, which may cost a second request. */
const LITTLE_CHARACTERS = 4096;
/** Above this many lines a millisecond, the second or two that `sinceTime` repeats are worth a guess to avoid. */
const FAST_RATE = 0.1;
/** A fast log that has had no line for this long has become a quiet one. */
const SILENCE_MS = 1000;

/** What the reader needs to know of the container's runs. */
export interface Runs {
  /** Throws if the node now serves another run than the one being read. With that run's `first` line, `last` is not of it. */
  confirm(file: LogFile, last: LogLine, first?: LogLine): Steps;
  /** Whether lines before this one, the first that was read of its run, may have been rotated away unseen. */
  mayHaveRotated(first: LogLine): boolean;
}

export class Reader {
  readonly outbox = new Outbox();
  #cursor = new Cursor();
  /** Whether the latest read to the end, and any follow since, brought no new line. */
  #isQuiet = false;
  /** Whether the cursor's line belongs to an earlier run than the one being read. */
  #isNewRun = false;
  /** While the last line is a cut one: the time of the file's last record, when it was last read to its end. */
  #endTime: string | undefined;
  /** `outbox.characters` at the start of the round before this one, and of this one. */
  #roundStarts: [number, number] = [0, 0];
  /** When a read that brought new lines last ended. */
  #lastLinesAt = 0;
  /** The size of the latest reply that was asked for by time. */
  #sizeByTime = 0;
  readonly #lag: Lag;
  readonly #runs: Runs;
  readonly #now: () => number;

  constructor(tailLines: number | undefined, runs: Runs, now: () => number) {
    this.outbox.tailLines = tailLines;
    this.#lag = new Lag(now);
    this.#runs = runs;
    this.#now = now;
  }

  /** Whether lines may be missing after the last one delivered. */
  get endsInGap(): boolean {
    return this.outbox.marks.gap === true;
  }

  /** Whether the last line read is of the run being read. */
  get hasPlaceInRun(): boolean {
    return this.#cursor.last !== undefined && !this.#isNewRun;
  }

  /** A follow would send the cut line again, and it may be endless. */
  get canFollow(): boolean {
    return !this.#cursor.last?.truncated || this.#cursor.isLoose;
  }

  /** Goes on without the lines that can no longer be read. */
  skipGap(): void {
    this.cutPending();
    this.outbox.marks.gap = true;
    this.#cursor.isLoose = true;
  }

  /** Lets go of what is held. The pending line becomes a cut one, since there is no way left to learn how it ended. */
  cutPending(): void {
    this.outbox.endTail();
    this.outbox.cutHeld();
    const { pending } = this.outbox;
    if (pending) this.#takePending({ ...pending, truncated: true });
  }

  /** The cursor stays: a reply does not say which run it is of, so only the times prevent repeats. */
  beginNextRun(): void {
    this.cutPending();
    this.outbox.marks.restarted = true;
    this.#cursor.isLoose = true;
    [this.#isNewRun, this.#isQuiet] = [true, false];
  }

  /** Reads what a running container has written so far. */
  *catchUp(file: LogFile): Steps {
    this.#roundStarts = [this.#roundStarts[1], this.outbox.characters];
    const [wasQuiet, { count }] = [this.#isQuiet, this.outbox];
    if (this.outbox.tailLines !== undefined) yield* this.#readTail(file, this.outbox.tailLines);
    else if (!this.canFollow) yield* this.#readPastCutLine(file);
    else if ((yield* this.#guess(file)) === "no-place") {
      yield* this.#readToEnd(file);
      if (wasQuiet && this.outbox.count === count && this.#cursor.last) yield* this.#checkClock(file);
    }
    this.#noteRead(count);
  }

  /** Reads lines as they are written. */
  *follow(file: LogFile): Steps<Ending> {
    const [query, { count }] = [{ ...file, follow: true }, this.outbox];
    const wasQuiet = this.#isQuiet;
    let ending =
      this.#sizeByTime > LITTLE_CHARACTERS || this.#isFast ? yield* this.#guess(query) : "no-place";
    if (ending === "no-place") ({ ending } = yield* this.#readSince(query));
    this.#noteRead(count);
    this.#isQuiet &&= wasQuiet;
    return ending;
  }

  /** Reads a run that has ended. A reply that was cut can look whole, so two in a row must agree. */
  *finish(file: LogFile, onFirstRead: () => void): Steps {
    const { outbox } = this;
    if (this.outbox.tailLines !== undefined) yield* this.#readTail(file, this.outbox.tailLines);
    else yield* this.#readToEnd(file);
    onFirstRead();
    for (let tries = 0; tries < MOST_REREADS; tries++) {
      const { count, pending } = outbox;
      const { unfinished } = yield* this.#readToEnd(file);
      if (outbox.count !== count || outbox.pending !== pending) continue;
      if (!pending) return;
      const isShown = unfinished?.text === pending.text;
      // After a gap, the file may be that of a run which goes on.
      if (isShown) return this.endsInGap ? this.cutPending() : this.#takePending(pending);
      if (this.#cursor.isLoose || !this.#cursor.last) return this.skipGap();
    }
    throw new Fault("unsteady-end");
  }

  #takePending(line: LogLine): void {
    const beginsFile = this.#cursor.isLoose;
    this.#cursor.beginSearch();
    this.#cursor.advance(line, beginsFile);
    this.outbox.add(line);
    this.#isNewRun = false;
  }

  /** Asks for as many records from the end as should just reach the place. That also spares the node a scan. */
  *#guess(query: LogQuery): Steps<Ending> {
    const { recordsToPlace, last, pace } = this.#cursor;
    if (recordsToPlace === undefined || !last) return "no-place";
    let tailLines = this.#isQuiet ? recordsToPlace + recordsOf(this.outbox.pending) : undefined;
    if (this.#isFast) {
      const sinceMs = Math.max(0, this.#now() - this.#lastLinesAt);
      const place = { time: last.time, sinceMs, recordsPerMs: pace.linesPerMs * recordsOf(last) };
      const written = yield* unless(["log-damaged"], recordsSince(query, place, this.#now));
      tailLines = written && recordsToPlace + written;
    }
    if (!tailLines) return "no-place";
    const reply = new Reply({ ...query, tailLines }, this.#reading(query), true);
    return (yield* unless(["log-damaged"], reply.read())) ?? "no-place";
  }

  get #isFast(): boolean {
    const isSilent = this.#isQuiet && this.#now() - this.#lastLinesAt > SILENCE_MS;
    return this.#cursor.pace.linesPerMs > FAST_RATE && !isSilent;
  }

  #noteRead(countBefore: number): void {
    this.#isQuiet = this.outbox.count === countBefore;
    if (!this.#isQuiet) this.#lastLinesAt = this.#now();
  }

  /** A reply that ends before the place may have been cut, so it takes two alike to show that the place is gone. */
  *#readToEnd(file: LogFile): Steps<Reply> {
    let lastSize: number | undefined;
    for (let tries = 0; tries <= MOST_REREADS; tries++) {
      const { reply, ending } = yield* this.#readSince(file);
      if (ending === "end") return reply;
      if (reply.size === lastSize) yield* this.#placeLost(file);
      lastSize = reply.size;
    }
    throw new Fault("unsteady-end");
  }

  *#readSince(query: LogQuery): Steps<{ reply: Reply; ending: Ending }> {
    const { since } = this.#cursor;
    const byTime = { ...query, sinceTime: since?.replace(/\..*/, "Z") };
    try {
      const reply = new Reply(byTime, this.#reading(query));
      const ending = yield* reply.read();
      this.#sizeByTime = reply.size;
      return { reply, ending };
    } catch (thrown) {
      if (!hasCause(thrown, ["log-damaged"])) throw thrown;
      const { records, isEnough } = yield* reachBack(query, since);
      if (records === 0) throw thrown;
      if (!isEnough && (!this.#cursor.last || this.#cursor.isLoose)) this.outbox.marks.gap = true;
      const reply = new Reply({ ...byTime, tailLines: records }, this.#reading(query));
      return { reply, ending: yield* reply.read() };
    }
  }

  /**
   * `tailLines` counts records, so it may begin inside a line, or among lines of one time. It is used only to
   * learn a time to read from, and is raised until that gives enough whole lines.
   */
  *#readTail(file: LogFile, wanted: number): Steps {
    const { outbox } = this;
    const [least, marks] = [Math.max(1, wanted), outbox.marks];
    for (let records = least; ; records *= 4) {
      const start = yield* unless(["log-damaged"], recordTime(file, records));
      const { count } = outbox;
      [this.#cursor, outbox.marks, outbox.pending] = [new Cursor(start), { ...marks }, undefined];
      outbox.tail = new Tail(wanted);
      yield* this.#readSince(file);
      const isFull = outbox.count - count >= least;
      // A damaged start took nothing from a tail that is full.
      if (isFull && outbox.tail) outbox.marks = marks;
      if (isFull || start === undefined || !outbox.tail) break;
      const fileStart = yield* unless(["log-damaged"], recordTime(file));
      if (fileStart !== undefined && fileStart >= secondBefore(start)) break;
    }
    outbox.endTail();
    yield* outbox.flush();
  }

  /** The rest of a cut line has no timestamps, so the time to go on from is asked for apart. */
  *#readPastCutLine(file: LogFile): Steps {
    const endTime = yield* recordTime(file, 1);
    if (endTime !== undefined && endTime === this.#endTime) return;
    yield* this.#readToEnd(file);
    this.#endTime = endTime;
    if (endTime !== undefined && !this.outbox.pending) this.#cursor.skipInsideLine(endTime);
  }

  /** If the node's clock was set back, `sinceTime` hides every new line. */
  *#checkClock(file: LogFile): Steps {
    const endTime = yield* unless(["log-damaged"], recordTime(file, 1));
    if (endTime === undefined || endTime >= (this.#cursor.since ?? "")) return;
    this.skipGap();
    yield* this.outbox.flush();
    this.outbox.tailLines = 1;
    yield* this.#readTail(file, 1);
  }

  *#placeLost(file: LogFile): Steps {
    const { last } = this.#cursor;
    if (last) yield* this.#runs.confirm(file, last);
    this.outbox.cutHeld();
    [this.outbox.marks.gap, this.outbox.pending, this.#cursor.isLoose] = [true, undefined, true];
  }

  *#confirmNewRun(file: LogFile, first: LogLine): Steps {
    const { last } = this.#cursor;
    if (last && this.#isNewRun) yield* this.#runs.confirm(file, last, first);
  }

  #reading(file: LogFile): Reading {
    const [cursor, outbox] = [this.#cursor, this.outbox];
    return {
      cursor,
      outbox,
      lag: this.#lag,
      isBusy: () => outbox.characters - this.#roundStarts[0] >= BUSY_CHARACTERS,
      confirmNewRun: (first) => this.#confirmNewRun(file, first),
      placeLost: () => this.#placeLost(file),
      foundPlace: () => {
        // The lines delivered as the last run's were this run's, so the last run's were not all read.
        if (this.#isNewRun) outbox.marks.gap = true;
        [this.#isNewRun, cursor.isLoose] = [false, false];
      },
      beginsFile: (line) => {
        const { pending, marks } = outbox;
        const isFirstOfRun = this.#isNewRun || !cursor.last;
        this.#isNewRun = false;
        const isPendingLost = pending !== undefined && pending.time !== line.time;
        if (isPendingLost || (isFirstOfRun && !outbox.tail && this.#runs.mayHaveRotated(line)))
          marks.gap = true;
      },
    };
  }
}
