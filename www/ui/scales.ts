import type { Rank } from "../query/rank.js";
import { memoised } from "./memo.js";
import { isMissing, naturalOrder, rankText } from "./rank.js";

/** One way to read a column's text as values in order. It gives `undefined` for text of another form. */
export type Scale = (text: string) => Rank;

/** Text that is longer than this is no number, time or version. */
const MAX_VALUE_LENGTH = 200;
/** Starts a rank that must come before that of any plain text. */
const BEFORE_TEXT = "\0";

const AMOUNT = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?) ?(?:([numkMGTPEK])(i?))?[B%]?$/i;

/** `3`, `1e3`, `500m`, `2Gi`, `1.5 GB`, `40%`. */
const amount: Scale = (text) => {
  const [, digits, unit = " ", binary] = AMOUNT.exec(text) ?? [];
  const power = "num kMGTPE".indexOf(unit === "K" ? "k" : unit) - 3;
  if (!digits || power < -3) return undefined;
  return Number(digits) * (binary ? 1024 : 1000) ** power;
};

const DAY = 86_400;
const SECONDS = new Map(
  Object.entries({ ns: 1e-9, us: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600, d: DAY, w: 7 * DAY, y: 365 * DAY }),
);

/** `1m30s`, `1.5h`, `500ms`, `2d4h`, `PT5M`, or a bare number of seconds. */
const span: Scale = (text) => {
  const isIso = /^P(\d+[YWD])*(T[\d.HMS]+)?$/.test(text);
  let rest = isIso ? text.replace(/[PT]/g, "").toLowerCase() : text.replace(/^[+-]/, "");
  if (/^\d+(\.\d+)?$/.test(rest)) rest += "s";
  let seconds = 0;
  do {
    // Go accepts both the micro sign and the Greek letter.
    const [part = "", count, unit = ""] = /^(\d+(?:\.\d*)?|\.\d+)([a-zµμ]+) ?/.exec(rest) ?? [];
    const length = SECONDS.get(unit.replace(/[µμ]/, "u"));
    if (length === undefined) return undefined;
    seconds += Number(count) * length;
    rest = rest.slice(part.length);
  } while (rest);
  return text[0] === "-" ? -seconds : seconds;
};

/** `2/3`, by its share, and then by its size. */
const ratio: Scale = (text) => {
  const [, part, whole] = (/^(\d+) ?\/ ?(\d+)$/.exec(text) ?? []).map(Number);
  if (part === undefined || whole === undefined) return undefined;
  return (whole ? part / whole : 1) + whole * 1e-12;
};

const time: Scale = (text) => {
  const parsed = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : Number.NaN;
  return Number.isNaN(parsed) ? undefined : parsed;
};

/** IPv4 before IPv6, each with or without a prefix length. */
const address: Scale = (text) => {
  const [host = "", prefix = ""] = text.split("/");
  if (/^\d+(\.\d+){3}$/.test(host)) return `${BEFORE_TEXT}4${naturalOrder(text)}`;
  if (!/^[\da-f:]+$/i.test(host)) return undefined;
  const [head = [], tail] = host.split("::").map((half) => half.split(":").filter(Boolean));
  const zeros = 8 - head.length - (tail?.length ?? 0);
  if (tail ? zeros < 1 : zeros !== 0) return undefined;
  const groups = [...head, ...Array<string>(zeros).fill("0"), ...(tail ?? [])];
  const digits = groups.map((group) => group.toLowerCase().padStart(4, "0")).join("");
  return `${BEFORE_TEXT}6${digits}${naturalOrder(prefix)}`;
};

/** `1.9`, `v1.10.2+k3s1`, and before their releases, `2.0.0-rc.1` and `v1beta1`. */
const version: Scale = (text) => {
  const match = /^v?(\d+(?:\.\d+)*)(?:(?:-|(?=alpha|beta|rc))([\w.-]+))?(?:\+.*)?$/i.exec(text);
  if (!match) return undefined;
  const [, numbers = "", preRelease] = match;
  const release = naturalOrder(numbers.replace(/(\.0+)+$/, ""));
  return `${BEFORE_TEXT}${release}${preRelease ? `\x01${naturalOrder(preRelease)}` : "\x02"}`;
};

/** Of two scales that read as many of a column's values, the earlier is taken. */
const SCALES: readonly Scale[] = [amount, span, ratio, time, address, version];

/** A column's name decides where its values cannot: `5m` may be a span or an amount, `1.10` a version or not. */
function scalesFor(name: string): readonly Scale[] {
  if (/version|release|chart/i.test(name)) return [...new Set([version, ...SCALES])];
  if (/duration|interval|period|timeout|ttl|refresh/i.test(name)) return [...new Set([span, ...SCALES])];
  return SCALES;
}

/** The first of a list, without a remark such as the ` (2m ago)` of a restart count. */
const firstValue = (text: string): string => text.split(/,| \(/, 1)[0]?.trim() ?? "";

/** Counts how many of one column's values each scale reads, so that one scale can rank them all. */
export class ScaleVotes {
  readonly #scales: readonly Scale[];
  readonly #counts: number[];
  /** A text's rank on each scale. */
  readonly #ranks: (text: string) => readonly Rank[];

  constructor(columnName: string) {
    const scales = scalesFor(columnName);
    this.#scales = scales;
    this.#counts = scales.map(() => 0);
    this.#ranks = memoised((text) => {
      const value = firstValue(text);
      return isMissing(value) || value.length > MAX_VALUE_LENGTH ? [] : scales.map((scale) => scale(value));
    });
  }

  /** The scale that reads the most values. */
  get winner(): Scale | undefined {
    return this.#scales[this.#counts.indexOf(Math.max(...this.#counts))];
  }

  /** `by` is 1 for a value that has come, and -1 for one that has gone. */
  count(text: string, by: 1 | -1): void {
    this.#ranks(text).forEach((rank, i) => {
      if (rank !== undefined) this.#counts[i] = (this.#counts[i] ?? 0) + by;
    });
  }

  /** Text that the scale cannot read comes after all that it can. */
  rank(text: string, scale: Scale | undefined): Rank {
    return (scale && this.#ranks(text)[this.#scales.indexOf(scale)]) ?? rankText(text);
  }
}
