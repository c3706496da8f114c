import { nearest } from "../nearest.js";

/** The value is never quoted: it could be a token. */
export function expect(holds: boolean, option: string, wanted: string): asserts holds {
  if (!holds) throw new TypeError(`kubetide: \`${option}\` must be ${wanted}`);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

export function isName(value: unknown): value is string {
  return typeof value === "string" && value.trim() !== "";
}

/** Text that stays one segment of a URL's path. */
export function isSegment(text: unknown): text is string {
  return typeof text === "string" && /^\w[\w.-]*$/.test(text);
}

/** An object with no keys but `known`. */
export function fields(value: unknown, option: string, known: readonly string[]): Record<string, unknown> {
  if (value === undefined) return {};
  expect(isRecord(value), option, "an object");
  for (const key of Object.keys(value)) {
    if (known.includes(key)) continue;
    const [guess] = nearest(key, known);
    const hint = guess ? `Did you mean \`${guess}\`?` : `Use one of: ${known.join(", ")}.`;
    throw new TypeError(`kubetide: \`${key}\` is unknown in \`${option}\`. ${hint}`);
  }
  return value;
}

/** `Infinity` stands for the largest value. */
export function amount(value: unknown, option: string, least: number, most: number): number | undefined {
  if (value === undefined) return undefined;
  const fits = typeof value === "number" && value >= least && (value <= most || value === Infinity);
  expect(fits, option, `a number from ${least} to ${most}`);
  return Math.min(Math.ceil(value), most);
}

export function duration(value: unknown, option: string): number | undefined {
  return amount(value, option, 1, 2 ** 31 - 1);
}

export function flag(value: unknown, option: string): boolean | undefined {
  expect(value === undefined || typeof value === "boolean", option, "true or false");
  return value;
}

export function choice<T extends string>(
  value: unknown,
  option: string,
  choices: readonly T[],
): T | undefined {
  const known = value === undefined || choices.includes(value as T);
  expect(known, option, `one of ${choices.map((name) => `"${name}"`).join(", ")}`);
  return value as T | undefined;
}

export function callback<T>(value: unknown, option: string): T | undefined {
  expect(value === undefined || typeof value === "function", option, "a function");
  return value as T | undefined;
}

export function readSignal(value: unknown): AbortSignal | undefined {
  const signal = value as AbortSignal | undefined;
  expect(signal === undefined || typeof signal?.addEventListener === "function", "signal", "an AbortSignal");
  return signal;
}
