// From the text of a log reply to lines with times.
import { Fault, quotable } from "../../lib/errors/fault.js";
import type { LogLine } from "../types.js";
import { epochMsOf } from "./time.js";

const MOST_LINE_CHARACTERS = 65_536;
/** More than the longest timestamp and the space after it. */
export const TIMESTAMP_ROOM = 64;
const MOST_RAW_CHARACTERS = MOST_LINE_CHARACTERS + TIMESTAMP_ROOM;

/** A kubelet writes the node's local time, and older ones leave out trailing zeros. */
const TIMESTAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d) /;
/** The form that nearly every kubelet writes, which is that of a line's time. */
const USUAL_TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{9}Z /;
const USUAL_LENGTH = 30;
const PART_OF_TIMESTAMP = /^\d[\d:.TZ+-]{0,35}$/;
/** How a kubelet's errors begin. It sends them as the text of a 200, with no line break. */
const KUBELET_ERROR = /^(failed to|unable to retrieve) /;

/** Splits text at line breaks. A line that reaches the limit is given at once, and the rest of it is dropped. */
export class LineSplitter {
  /** What has come after the last line break. */
  rest = "";
  #isDropping = false;
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  push(text: string): string[] {
    const lines: string[] = [];
    const pieces = text.split("\n");
    for (const [index, piece] of pieces.entries()) {
      const hasBreak = index < pieces.length - 1;
      if (!this.#isDropping) {
        this.rest += piece.slice(0, this.#limit - this.rest.length);
        this.#isDropping = this.rest.length === this.#limit;
        if (hasBreak || this.#isDropping) {
          lines.push(this.rest);
          this.rest = "";
        }
      }
      if (hasBreak) this.#isDropping = false;
    }
    return lines;
  }
}

/** Parses one reply. */
export class LineParser {
  readonly #splitter = new LineSplitter(MOST_RAW_CHARACTERS);
  #lastTime: string | undefined;
  /** A first line with no timestamp: the end of a long line that began before `sinceTime`, or an error. */
  #untimed: string | undefined;

  /** Whether the reply began with the end of an earlier line. */
  get beganInsideLine(): boolean {
    return this.#untimed !== undefined;
  }

  /** What has come of a line that has no line break yet. */
  get unfinished(): LogLine | undefined {
    return parseLine(this.#splitter.rest);
  }

  push(text: string): LogLine[] {
    const lines: LogLine[] = [];
    for (const raw of this.#splitter.push(text)) {
      const line = parseLine(raw) ?? (this.#lastTime && lineOf(this.#lastTime, raw));
      if (line) {
        this.#lastTime = line.time;
        lines.push(line);
      } else if (this.#untimed === undefined) {
        this.#untimed = raw;
      } else {
        throw untimedFault(this.#untimed);
      }
    }
    return lines;
  }

  /** Takes the end of the reply, and throws if it was an error. With `mayBeInsideLine`, it needs no timestamp. */
  end(mayBeInsideLine = false): void {
    const { rest } = this.#splitter;
    if (this.unfinished) return;
    const start = this.#lastTime ? undefined : (this.#untimed ?? (rest || undefined));
    if (start !== undefined && mayBeInsideLine && !KUBELET_ERROR.test(start)) this.#untimed = start;
    else if (start !== undefined && this.#untimed !== undefined) throw untimedFault(start);
    else if (rest && !PART_OF_TIMESTAMP.test(rest)) throw untimedFault(rest);
  }
}

function parseLine(raw: string): LogLine | undefined {
  if (USUAL_TIMESTAMP.test(raw) && !Number.isNaN(epochMsOf(raw)))
    return lineOf(raw.slice(0, USUAL_LENGTH), raw.slice(USUAL_LENGTH + 1));
  const [prefix, seconds = "", decimals = "", zone] = TIMESTAMP.exec(raw) ?? [];
  const epochMs = Date.parse(seconds + zone);
  if (!prefix || Number.isNaN(epochMs)) return undefined;
  const utc = zone === "Z" ? seconds : new Date(epochMs).toISOString().slice(0, 19);
  return lineOf(`${utc}.${decimals.padEnd(9, "0")}Z`, raw.slice(prefix.length));
}

function lineOf(time: string, raw: string): LogLine {
  // A container with a terminal ends its lines with "\r\n".
  const text = raw.endsWith("\r") ? raw.slice(0, -1) : raw;
  if (text.length <= MOST_LINE_CHARACTERS) return { time, text };
  return { time, text: text.slice(0, MOST_LINE_CHARACTERS).replace(/[\ud800-\udbff]$/, ""), truncated: true };
}

/** For text with no timestamp in a reply of 200. That is how a kubelet reports a failure to read a log. */
function untimedFault(text: string): Fault {
  if (text.trimStart().startsWith("<")) return new Fault("web-page", 200);
  const isDamaged = text.startsWith("failed to get parse function");
  return new Fault(isDamaged ? "log-damaged" : "node-error", 0, quotable(text));
}
