// The place in a log up to which lines have been read.
//
// No request can name a place, so each reply repeats lines. Times are neither unique nor quite in order, so
// the place is the last line read: its time, and which line of that time it is. A reply is new from there on.
import type { LogLine } from "../types.js";
import { Pace } from "./pace.js";
import { DISORDER_MS, msBetween, secondBefore } from "./time.js";

/** How many different times are remembered, at least. More would lengthen a page's garbage collections. */
const REMEMBERED_TIMES = 1024;
/** containerd's longest record. */
const RECORD_BYTES = 16 << 10;
/** Past this many lines with one time, finding them from the end is no cheaper than asking by time. */
const MOST_TIES = 500;

/** The lines that bear one time. */
interface Tie {
  count: number;
  first: LogLine;
  /** The line before the first. */
  before: LogLine | undefined;
}

/** The latest lines of a file, by their time. */
class Recent {
  last: LogLine | undefined;
  /** The time of the first line that was added. */
  startTime: string | undefined;
  #ties = new Map<string, Tie>();
  #olderTies = new Map<string, Tie>();
  #characters = 0;
  #latestTime = "";
  /** The times of the lines with which `#ties` and `#olderTies` began. */
  #tiesFrom = "";
  #olderTiesFrom = "";

  /** Whether lines of this time may have been added, and are no longer remembered. */
  hasForgotten(time: string): boolean {
    return time <= this.#olderTiesFrom;
  }

  get(time: string): Tie | undefined {
    return this.#ties.get(time) ?? this.#olderTies.get(time);
  }

  add(line: LogLine): Tie {
    const isLatest = line.time > this.#latestTime;
    if (isLatest) this.#latestTime = line.time;
    const tie = (isLatest ? undefined : this.get(line.time)) ?? { count: 0, first: line, before: this.last };
    tie.count++;
    this.#characters += line.text.length;
    if (this.#ties.size >= REMEMBERED_TIMES || this.#characters > 64 * RECORD_BYTES) {
      [this.#olderTies, this.#olderTiesFrom] = [this.#ties, this.#tiesFrom];
      [this.#ties, this.#tiesFrom, this.#characters] = [new Map(), line.time, 0];
    }
    this.#ties.set(line.time, tie);
    this.last = line;
    this.startTime ??= line.time;
    return tie;
  }
}

/** What a line of a reply is, while the place has not been found. "beyond" says that the reply lacks the place. */
export type Sighting = "earlier" | "place" | "beyond";

export class Cursor {
  /** Whether a reply may lack the last line read, as a new run's does. Later times then count as new. */
  isLoose = false;
  readonly pace = new Pace();
  /** The time of a record far inside the last line, which was cut. Reading goes on from there. */
  #timeInsideLine: string | undefined;
  #recent = new Recent();
  /** What the reply being searched has shown so far. */
  #searched = new Recent();
  #latestTime = "";
  readonly #startTime: string | undefined;

  /** With `startTime`, the lines well before it are never asked for. */
  constructor(startTime?: string) {
    this.#startTime = startTime;
  }

  get last(): LogLine | undefined {
    return this.#recent.last;
  }

  /** The `sinceTime` for the next request, in the form of a line's time. */
  get since(): string | undefined {
    const time = this.#timeInsideLine ?? this.last?.time ?? this.#startTime;
    return time && secondBefore(time);
  }

  /** Whether a reply from `since` begins inside the last line, and so shows no timestamp for it. */
  get isInsideLine(): boolean {
    return this.#timeInsideLine !== undefined;
  }

  /** How many records at the file's end show the place, if none has been added. Not every place can be shown so. */
  get recordsToPlace(): number | undefined {
    const { last } = this;
    const tie = last && this.#recent.get(last.time);
    if (!tie?.before || tie.count > MOST_TIES || last?.truncated || this.isLoose) return undefined;
    return 1 + tie.count * recordsOf(last);
  }

  /** Takes the time of the record that was the file's last before the latest read. */
  skipInsideLine(time: string): void {
    if (this.last?.truncated && secondBefore(time) > this.last.time) this.#timeInsideLine = time;
  }

  beginSearch(): void {
    this.#searched = new Recent();
  }

  /** Takes each line of a reply in turn, until it is not "earlier". With `isFromEnd`, it may begin at any record. */
  search(line: LogLine, isFromEnd: boolean): Sighting {
    const { last } = this;
    if (!last || this.isLater(line)) return "beyond";
    const [found, wanted] = [this.#searched.add(line), this.#recent.get(last.time)];
    const isAlike = line.time === last.time && (last.truncated || line.text === last.text);
    if (!isAlike || !wanted || found.count < wanted.count) return "earlier";
    if (isFromEnd && (found.count > wanted.count || !isSameLine(found.before, wanted.before)))
      return "beyond";
    // Such a reply has every line of each recent time, which one from the end may not.
    found.before ??= wanted.before;
    if (!isFromEnd) this.#recent = this.#searched;
    this.#searched = new Recent();
    return "place";
  }

  /** Whether the line bears a later time than all that were read. */
  isLater({ time }: LogLine): boolean {
    const lastTime = this.last?.time ?? "";
    if (time > this.#latestTime) return true;
    // After a node's clock was set back, a new file has none of the later times from before.
    return this.isLoose && time > lastTime && msBetween(lastTime, this.#latestTime) > DISORDER_MS;
  }

  /** Whether the line could be the start of a file that is being sent again. */
  mayBeRepeat({ time, text }: LogLine): boolean {
    const { last } = this;
    if (!last || time > this.#latestTime) return false;
    const tie = this.#recent.get(time);
    if (tie) return time !== last.time || text === tie.first.text;
    return this.#recent.hasForgotten(time) || msBetween(time, last.time) > DISORDER_MS;
  }

  isCopyOfEarlier({ time, text }: LogLine): boolean {
    return time !== this.last?.time && text === this.#recent.get(time)?.first.text;
  }

  /** Whether reading began, or went on after a mark, at the line of this time. */
  beganAt(time: string): boolean {
    return time === this.#recent.startTime;
  }

  /** Moves past a new line. With `beginsFile`, it does not follow the last one in a file. */
  advance(line: LogLine, beginsFile: boolean): void {
    if (beginsFile) [this.#recent, this.#searched] = [this.#searched, new Recent()];
    this.#recent.add(line);
    this.pace.note(line.time);
    if (line.time > this.#latestTime) this.#latestTime = line.time;
    [this.isLoose, this.#timeInsideLine] = [false, undefined];
  }

  /** Whether the line is only the end of the last one, which a rotation has split. */
  isEndOfLast({ text }: LogLine): boolean {
    const whole = this.last?.text ?? "";
    return text !== "" && whole.length - text.length >= RECORD_BYTES / 3 && whole.endsWith(text);
  }
}

/** In how many records containerd keeps a line, if it is ASCII. */
export function recordsOf(line: LogLine | undefined): number {
  return line ? 1 + Math.floor(line.text.length / RECORD_BYTES) : 0;
}

/** A reply from the end may show only the last record of a long line, under that record's time. */
function isSameLine(found: LogLine | undefined, wanted: LogLine | undefined): boolean {
  return !!found && !!wanted && (found.time === wanted.time || recordsOf(wanted) > 1);
}
