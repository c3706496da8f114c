// Arithmetic on lines' times, which are text with nine decimals.

/** stdout and stderr are stamped apart, so a line may bear an earlier time than the one before it. */
export const DISORDER_MS = 1000;

export function msBetween(earlier: string, later: string): number {
  return Date.parse(later) - Date.parse(earlier);
}

/** The whole second from which a request gets the line of this time, and all that were written after it. */
export function secondBefore(time: string): string {
  const epochMs = Math.max(0, Date.parse(`${time.slice(0, 19)}Z`) - DISORDER_MS);
  return `${new Date(epochMs).toISOString().slice(0, 19)}.000000000Z`;
}
