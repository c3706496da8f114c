const QUANTITY = /^([+-]?)(\d+(?:\.\d*)?|\.\d+)(?:([KMGTPE])i|[eE]([+-]?\d{1,9})|([numkMGTPE]))?$/;
/** Each is a thousand times the one before. The space stands for no suffix. */
const DECIMAL_SUFFIXES = "num kMGTPE";
const BINARY_SUFFIXES = "KMGTPE";
/** The server caps a quantity that has a binary suffix. */
const MAX_BINARY = 2 ** 63;

/** As `quantity`, but it gives `undefined` for what is not one. */
export function parseQuantity(given: unknown): number | undefined {
  const match = (typeof given === "string" || typeof given === "number") && QUANTITY.exec(`${given}`.trim());
  if (!match) return undefined;
  const [, sign, digits, binary, exponent, decimal = " "] = match;
  const power = exponent ? Number(exponent) : 3 * DECIMAL_SUFFIXES.indexOf(decimal) - 9;
  const factor = binary ? 1024 ** (BINARY_SUFFIXES.indexOf(binary) + 1) : 1;
  // The parser scales the digits, since 9 * 0.001 is not 0.009.
  const scaled = (shift: number): number => Number(`${digits}e${power + shift}`) * factor;
  // The server rounds up to a billionth.
  const billionths = scaled(9);
  const exact = billionths % 1 > 0 ? Math.ceil(billionths) / 1e9 : scaled(0);
  const size = binary ? Math.min(exact, MAX_BINARY) : exact;
  if (!Number.isFinite(size)) return undefined;
  return sign === "-" && size > 0 ? -size : size;
}

/**
 * A Kubernetes quantity as a number: cores for CPU, and bytes for memory.
 *
 *     quantity("250m"); // 0.25
 *     quantity("1Ki"); // 1024
 */
export function quantity(text: string | number): number {
  const value = parseQuantity(text);
  if (value !== undefined) return value;
  const given =
    typeof text === "string" ? JSON.stringify(text.slice(0, 40)) : `a value of type ${typeof text}`;
  throw new TypeError(
    `kubetide: ${given} is not a quantity. Write a number, alone or with one of the suffixes ` +
      'n, u, m, k, M, G, T, P, E, Ki, Mi, Gi, Ti, Pi and Ei, as in "250m" or "1.5Gi".',
  );
}
