const SECONDS: Readonly<Record<string, number>> = { y: 365 * 86400, d: 86400, h: 3600, m: 60, s: 1 };

export const DURATION = /^(\d+[ydhms]){1,5}$/;

/** Where kubectl changes its units: up to this many seconds, it prints these. */
const STEPS: readonly (readonly [limit: number, major: string, minor?: string])[] = [
  [120, "s"],
  [600, "m", "s"],
  [3 * 3600, "m"],
  [8 * 3600, "h", "m"],
  [48 * 3600, "h"],
  [8 * 86400, "d", "h"],
  [2 * 365 * 86400, "d"],
  [8 * 365 * 86400, "y", "d"],
];

function units(seconds: number): readonly [major: string, minor: string | undefined] {
  const step = STEPS.find(([limit]) => seconds < limit);
  return [step?.[1] ?? "y", step?.[2]];
}

const length = (unit: string): number => SECONDS[unit] ?? 1;

/** A span of milliseconds as kubectl prints an age: `45s`, `3m20s`, `5h`, `2d4h`. */
export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [major, minor] = units(seconds);
  const rest = minor ? Math.floor((seconds % length(major)) / length(minor)) : 0;
  return `${Math.floor(seconds / length(major))}${major}${rest ? `${rest}${minor}` : ""}`;
}

/** How many milliseconds `formatDuration` may have cut from a span of this length. */
export function precision(ms: number): number {
  const [major, minor] = units(ms / 1000);
  return length(minor ?? major) * 1000;
}

/** The milliseconds in text such as `3m20s`, or `undefined` for any other text. */
export function parseDuration(text: string): number | undefined {
  if (!DURATION.test(text)) return undefined;
  let seconds = 0;
  for (const part of text.match(/\d+\D/g) ?? [])
    seconds += Number.parseInt(part, 10) * length(part.slice(-1));
  return seconds * 1000;
}
