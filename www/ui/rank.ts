import { parseDuration } from "../ui/duration.js";

/** What a cell sorts by. Numbers come before text; `undefined` is a missing value, which always comes last. */
export type Rank = number | string | undefined;

const QUANTITY = /^([+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?)(?:([KMGTPE])i|([numkMGTPE])|%)?(?: \(.*\))?$/;
const POWERS_OF_1000 = "num kMGTPE";

/** Text in which runs of digits compare as numbers: `web-2` before `web-10`, and likewise IPs and versions. */
export function rankText(text: string): Rank {
  if (/^(<\w+>)?$/.test(text)) return undefined;
  const counted = text.toLowerCase().replace(/0*(\d+)/g, (_, digits: string) => {
    return `0${String.fromCharCode(digits.length)}${digits}`;
  });
  // The text itself breaks ties, so that equal ranks mean equal text.
  return `${counted}\0${text}`;
}

/** Ranks numbers, quantities (`500m`, `2Gi`), ratios (`2/3`), restarts (`3 (2m ago)`), spans and dates. */
export function rankValue(text: string): Rank {
  const quantity = QUANTITY.exec(text);
  if (quantity) {
    const [, amount, binary, decimal] = quantity;
    if (binary) return Number(amount) * 1024 ** ("KMGTPE".indexOf(binary) + 1);
    return Number(amount) * 1000 ** (POWERS_OF_1000.indexOf(decimal ?? " ") - 3);
  }
  const ratio = /^(\d+)\/(\d+)$/.exec(text);
  if (ratio) {
    const whole = Number(ratio[2]);
    return (whole ? Number(ratio[1]) / whole : 1) + whole * 1e-12;
  }
  if (/^\d{4}-\d\d-\d\dT/.test(text)) return Date.parse(text) || rankText(text);
  return parseDuration(text) ?? rankText(text);
}

export function compareRanks(a: Rank, b: Rank, direction: 1 | -1): number {
  if (a === b) return 0;
  if (a === undefined) return 1;
  if (b === undefined) return -1;
  if (typeof a !== typeof b) return typeof a === "number" ? -direction : direction;
  return a < b ? -direction : direction;
}
