// Reads one reply: finds the place in it, and lets no line through that may not follow the last one unmarked.
import type { LogLine } from "../types.js";
import type { Cursor } from "./cursor.js";
import type { Lag } from "./lag.js";
import { LineParser } from "./lines.js";
import type { Outbox } from "./outbox.js";
import { hasCause, recordTime, unless } from "./probes.js";
import { type LogQuery, read, type Steps } from "./steps.js";
import { DISORDER_MS, msBetween } from "./time.js";

/** Later than any line's time. */
const FOREVER = "9";

export type Ending =
  /** The server ended it, after the place. */
  | "end"
  /** It lacks the place, and none of it was used. */
  | "no-place"
  /** A follow's time was up. */
  | "time-up"
  /** A follow was given up, and the next read goes on from the place. */
  | "left";

/** What a reply needs of the reader. */
export interface Reading {
  readonly cursor: Cursor;
  readonly outbox: Outbox;
  readonly lag: Lag;
  /** Whether so much was written of late that the kubelet may be behind in following it. */
  isBusy(): boolean;
  /** The place is not in the file that the node now serves. Throws if that is another run's, and else marks a gap. */
  placeLost(): Steps;
  /** Throws if a new run's first line is that of a still later run. */
  confirmNewRun(first: LogLine): Steps;
  foundPlace(): void;
  /** Hears of a line that is taken for new though no place came before it. */
  beginsFile(line: LogLine): void;
}

export class Reply {
  /** How much text it had. */
  size = 0;
  #isSearching = true;
  /** The newest line that was taken, until it is flushed. */
  #newest: LogLine | undefined;
  /** A time that is known not to begin a file. */
  #clearedTime = "";
  readonly #parser = new LineParser();
  readonly #query: LogQuery;
  readonly #reading: Reading;
  /** It was asked for by a count of records, on a guess that this reaches back to the place. */
  readonly #isGuess: boolean;

  constructor(query: LogQuery, reading: Reading, isGuess = false) {
    this.#query = query;
    this.#reading = reading;
    this.#isGuess = isGuess;
  }

  /** Its last line, if that has no line break. */
  get unfinished(): LogLine | undefined {
    return this.#parser.unfinished;
  }

  *read(): Steps<Ending> {
    const [query, { cursor }] = [this.#query, this.#reading];
    cursor.beginSearch();
    try {
      for (;;) {
        const piece = yield* read(query);
        if (typeof piece !== "string") return piece.endedBy === "timer" ? "time-up" : yield* this.#end();
        this.size += piece.length;
        const lines = this.#parser.push(piece);
        this.#notePlaceInsideLine();
        for (const line of lines) {
          const ending = this.#isPlain(line) ? this.#take(line) : yield* this.#weigh(line);
          if (ending) return ending;
        }
        if (query.follow) this.#notePending();
        // A follow that is held up falls behind, and the kubelet would then skip files unseen.
        if ((yield* this.#flush()) && query.follow) return "left";
      }
    } finally {
      yield { do: "close", query };
    }
  }

  /** Whether the line needs no question asked. */
  #isPlain(line: LogLine): boolean {
    if (this.#isSearching) return false;
    return !this.#query.follow || !(this.#reading.cursor.mayBeRepeat(line) || this.#mayFollowSkip(line));
  }

  #take(line: LogLine, beginsFile = false): undefined {
    this.#reading.cursor.advance(line, beginsFile);
    this.#reading.outbox.add(line);
    this.#newest = line;
  }

  /**
   * A rotation can split a line. A kubelet that then skips a file joins that line's start to the end of another,
   * and only the pause after it shows that. So a follow that is behind a rotation stays one line short.
   */
  *#flush(isBeforePause = false): Steps<boolean> {
    const [{ outbox, lag }, newest] = [this.#reading, this.#newest];
    this.#newest = undefined;
    const isBehind = newest && lag.note(newest.time) && this.#query.follow && this.#reading.isBusy();
    if (isBehind && isBeforePause) outbox.holdsUntil ??= FOREVER;
    if (isBehind && outbox.holdsUntil === undefined && lag.isCheckDue) {
      outbox.holdsUntil = FOREVER;
      const fileStart = yield* this.#fileStart();
      lag.noteCheck(fileStart === undefined);
      outbox.holdsUntil = fileStart !== undefined && fileStart > newest.time ? fileStart : undefined;
    }
    return yield* outbox.flush();
  }

  *#weigh(line: LogLine): Steps<Ending | undefined> {
    if (this.#isSearching) return yield* this.#search(line);
    const mayBeRepeat = this.#reading.cursor.mayBeRepeat(line);
    yield* this.#flush(!mayBeRepeat);
    return mayBeRepeat ? yield* this.#checkRepeat(line) : yield* this.#checkSkip(line);
  }

  *#search(line: LogLine): Steps<Ending | undefined> {
    const { cursor } = this.#reading;
    const sighting = cursor.search(line, this.#isGuess);
    if (sighting === "place") this.#found();
    if (sighting !== "beyond") return undefined;
    if (this.#isGuess) return "no-place";
    // The reply stays open meanwhile: by the time of another request, its lines may have been rotated away too.
    if (cursor.last && !cursor.isLoose) {
      yield* this.#reading.placeLost();
      if (cursor.isEndOfLast(line)) return undefined;
    } else {
      yield* this.#reading.confirmNewRun(line);
    }
    this.#isSearching = false;
    this.#reading.beginsFile(line);
    return this.#take(line, true);
  }

  /** At a rotation a kubelet may leave the old file early, or jump over files that it has missed. It says nothing. */
  #mayFollowSkip({ time }: LogLine): boolean {
    return this.#reading.cursor.pace.isUnusualPause(time) && this.#reading.isBusy();
  }

  *#checkSkip(line: LogLine): Steps<Ending | undefined> {
    const fileStart = yield* this.#fileStart();
    const isSameFile = fileStart !== undefined && fileStart <= (this.#reading.cursor.last?.time ?? "");
    if (isSameFile) {
      this.#reading.outbox.holdsUntil = undefined;
      return this.#take(line);
    }
    yield* this.#reading.placeLost();
    // A repeat that begins inside a line passes for the rest of it, so the file is read afresh if it can be.
    return fileStart === undefined ? this.#take(line, true) : "left";
  }

  /** It then sends the current file again, once for each rotation that it missed. */
  *#checkRepeat(line: LogLine): Steps<Ending | undefined> {
    const { cursor, outbox } = this.#reading;
    if (line.time === this.#clearedTime) return this.#take(line);
    const fileStart = yield* this.#fileStart();
    if (fileStart === undefined) return "left";
    if (fileStart === line.time) {
      // The skip was not noticed when it came, and a late mark is better than none.
      if (!cursor.beganAt(line.time)) outbox.marks.gap = true;
      return "left";
    }
    const holdsLastLine = msBetween(fileStart, cursor.last?.time ?? "") > DISORDER_MS;
    if ((fileStart > line.time && !holdsLastLine) || cursor.isCopyOfEarlier(line)) return "left";
    this.#clearedTime = line.time;
    return this.#take(line);
  }

  /** The time of the current file's first line. A damaged file is older than any line that was read. */
  *#fileStart(): Steps<string | undefined> {
    try {
      return yield* unless(["no-log", "node-error"], recordTime(this.#query));
    } catch (thrown) {
      if (hasCause(thrown, ["log-damaged"])) return new Date(0).toISOString();
      throw thrown;
    }
  }

  #found(): void {
    this.#isSearching = false;
    this.#reading.outbox.holdsUntil = undefined;
    this.#reading.foundPlace();
  }

  /** Only a file that holds an earlier part of a line gives the rest of it with no timestamp. */
  #notePlaceInsideLine(): void {
    if (this.#isSearching && this.#reading.cursor.isInsideLine && this.#parser.beganInsideLine) this.#found();
  }

  #notePending(): void {
    const [{ cursor, outbox }, line] = [this.#reading, this.#parser.unfinished];
    if (!line) return;
    const isNew = this.#isSearching
      ? !cursor.last || (cursor.isLoose && cursor.isLater(line))
      : this.#isPlain(line);
    if (isNew) outbox.setPending(line);
  }

  *#end(): Steps<Ending> {
    const { cursor, outbox } = this.#reading;
    this.#parser.end(cursor.isInsideLine || outbox.tail !== undefined);
    this.#notePlaceInsideLine();
    // The last line read may itself have no line break.
    const { unfinished } = this.#parser;
    const isLastRead =
      unfinished && unfinished.time === cursor.last?.time && unfinished.text === cursor.last.text;
    if (this.#isSearching && isLastRead && !this.#isGuess) return "end";
    this.#notePending();
    if (this.#query.follow) outbox.holdsUntil = undefined;
    yield* outbox.flush();
    return this.#isSearching && cursor.last && !cursor.isLoose ? "no-place" : "end";
  }
}
