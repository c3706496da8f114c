// Questions about a log file that cost a few bytes each. A file holds records: a long line is several.
import { Fault, type LogCause } from "../../lib/errors/fault.js";
import { LineParser, TIMESTAMP_ROOM } from "./lines.js";
import { type LogFile, type LogQuery, read, type Steps } from "./steps.js";
import { DISORDER_MS, msBetween } from "./time.js";

/** More than a file of 1 GiB holds. */
const MOST_RECORDS = 1 << 25;
/** A count of a fast log's records allows for this much more writing than one request's time would see. */
const SPARE_MS = 100;
const MOST_ESTIMATES = 3;

/** The time of the record that is so many from the end, or else of the first. An empty file has none. */
export function* recordTime(file: LogFile, fromEnd?: number): Steps<string | undefined> {
  const { container, previous } = file;
  const query: LogQuery = { container, previous, tailLines: fromEnd, limitBytes: TIMESTAMP_ROOM };
  const parser = new LineParser();
  try {
    let hasText = false;
    for (let piece = yield* read(query); typeof piece === "string"; piece = yield* read(query)) {
      const line = parser.push(piece)[0] ?? parser.unfinished;
      if (line) return line.time;
      hasText ||= piece !== "";
    }
    parser.end();
    if (hasText) throw new Fault("unsteady-end");
    return undefined;
  } finally {
    yield { do: "close", query };
  }
}

/**
 * A count of records from the end that will just reach back to `time` in the next request, if one is found. A reply
 * that falls short is wasted whole, so the estimate from `sinceMs` and the rate is first tried and corrected.
 */
export function* recordsSince(
  file: LogFile,
  { time, sinceMs, recordsPerMs }: { time: string; sinceMs: number; recordsPerMs: number },
  now: () => number,
): Steps<number | undefined> {
  let records = Math.ceil(recordsPerMs * (sinceMs + SPARE_MS));
  for (let tries = 1; tries <= MOST_ESTIMATES && records > 0 && records < MOST_RECORDS; tries++) {
    const began = now();
    const reached = yield* recordTime(file, records);
    if (reached === undefined) return undefined;
    const beyondMs = msBetween(reached, time);
    const wantedMs = SPARE_MS + 2 * Math.max(0, now() - began);
    // On the last try, any count will do that repeats less than `sinceTime` would.
    const isClose = beyondMs <= (tries < MOST_ESTIMATES ? wantedMs + SPARE_MS : DISORDER_MS);
    if (beyondMs >= 0 && isClose) return records + Math.ceil(recordsPerMs * Math.max(0, wantedMs - beyondMs));
    records += Math.ceil(recordsPerMs * (wantedMs - beyondMs));
  }
  return undefined;
}

/** What `steps` give, or nothing if they fail with one of these causes. */
export function* unless<T>(causes: readonly LogCause[], steps: Steps<T>): Steps<T | undefined> {
  try {
    return yield* steps;
  } catch (thrown) {
    if (hasCause(thrown, causes)) return undefined;
    throw thrown;
  }
}

export function hasCause(thrown: unknown, causes: readonly Fault["cause"][]): thrown is Fault {
  return thrown instanceof Fault && causes.includes(thrown.cause);
}

/**
 * A kubelet gives up if the first record that it reads is damaged, and only `tailLines` makes it start elsewhere.
 * This finds a count of records that reaches back to before `since`, or else as far as can be read.
 */
export function* reachBack(file: LogFile, since = ""): Steps<{ records: number; isEnough: boolean }> {
  let [readable, unreadable] = [0, MOST_RECORDS];
  while (unreadable - readable > 1) {
    const records = Math.min(8 * readable + 8, (readable + unreadable) >> 1);
    const time = yield* unless(["log-damaged"], recordTime(file, records));
    if (time !== undefined && time < since) return { records, isEnough: true };
    if (time === undefined) unreadable = records;
    else readable = records;
  }
  return { records: readable, isEnough: false };
}
