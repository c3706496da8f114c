// From the text of a log reply to lines with times.
import { Fault, quotable } from "../lib/errors/fault.js";
import type { LogLine } from "./types.js";

const MOST_LINE_CHARACTERS = 65_536;
/** More than the longest timestamp and the space after it. */
export const TIMESTAMP_ROOM = 64;

/** A kubelet writes the node's local time, and older ones leave out trailing zeros. */
const TIMESTAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d) /;
const PART_OF_TIMESTAMP = /^\d[\d:.TZ+-]{0,35}$/;

/** Splits text at line breaks, and keeps only the start of a line that is too long. */
export class LineSplitter {
  /** What has come after the last line break. */
  rest = "";
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  push(text: string): string[] {
    const lines = text.split("\n").map((piece, index) => {
      const start = index === 0 ? this.rest : "";
      return start + piece.slice(0, this.#limit - start.length);
    });
    this.rest = lines.pop() ?? "";
    return lines;
  }
}

/** Parses one reply. */
export class LineParser {
  readonly #splitter = new LineSplitter(MOST_LINE_CHARACTERS + TIMESTAMP_ROOM);
  #lastTime: string | undefined;
  /** A first line with no timestamp: the end of a long line that began before `sinceTime`, or an error. */
  #untimed: string | undefined;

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

  /** Takes the end of the reply. Returns its last line if that has no line break, and so may be cut short. */
  end(): LogLine | undefined {
    const { rest } = this.#splitter;
    const line = parseLine(rest);
    if (line) return line;
    if (this.#untimed !== undefined && !this.#lastTime) throw untimedFault(this.#untimed);
    if (rest && !PART_OF_TIMESTAMP.test(rest)) throw untimedFault(rest);
    return undefined;
  }
}

function parseLine(raw: string): LogLine | undefined {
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
  return text.trimStart().startsWith("<")
    ? new Fault("web-page", 200)
    : new Fault("node-error", 0, quotable(text));
}
