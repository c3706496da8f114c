// Arithmetic on lines' times, which are text with nine decimals.

/** stdout and stderr are stamped apart, so a line may bear an earlier time than the one before it. */
export const DISORDER_MS = 1000;

/** A busy log has many lines in each second, and parsing a date for each would be slow. */
const latest = { second: "1970-01-01T00:00:00", epochMs: 0 };

/** For a time in UTC with at least three decimals. NaN if there is no such date. */
export function epochMsOf(time: string): number {
  if (!time.startsWith(latest.second)) {
    latest.second = time.slice(0, 19);
    latest.epochMs = Date.parse(`${latest.second}Z`);
  }
  return latest.epochMs + Number(time.slice(20, 23));
}

export function msBetween(earlier: string, later: string): number {
  return Date.parse(later) - Date.parse(earlier);
}

/** The whole second from which a request gets the line of this time, and all that were written after it. */
export function secondBefore(time: string): string {
  const epochMs = Math.max(0, Date.parse(`${time.slice(0, 19)}Z`) - DISORDER_MS);
  return `${new Date(epochMs).toISOString().slice(0, 19)}.000000000Z`;
}
