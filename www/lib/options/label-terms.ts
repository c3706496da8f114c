// What a label selector means, as an API server reads it.

export type Labels = Readonly<Record<string, string | undefined>>;

/** One term of a selector. `test` gets the label's value, or `undefined` if there is no such label. */
export interface Term {
  /** The same for two terms that say the same. */
  id: string;
  key: string;
  test: (value: string | undefined) => boolean;
}

const NAME = /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;
const DOMAIN_PART = /^[a-z\d]([a-z\d-]*[a-z\d])?$/;
const INTEGER = /^[+-]?\d+$/;
/** A term and the comma after it: `!key`, or a key with perhaps an operator and a value or a set. */
const TERM =
  /\s*(?:(!)\s*)?([^\s,()=!<>]+)(?:\s*(==?|!=|<|>)\s*([^\s,()=!<>]*)|\s+(in|notin)\s*\(([^()]*)\))?\s*(?:,(?!\s*$)|$)/y;

export function expect(holds: boolean, problem: string): asserts holds {
  if (!holds) throw new TypeError(`kubetide: ${problem}`);
}

export const shown = (value: unknown): string =>
  typeof value === "string" ? JSON.stringify(value.slice(0, 80)) : `a value of type ${typeof value}`;

function isKey(key: unknown): key is string {
  if (typeof key !== "string") return false;
  const slash = key.indexOf("/");
  const isDomain = (prefix: string): boolean => prefix.split(".").every((part) => DOMAIN_PART.test(part));
  return NAME.test(key.slice(slash + 1)) && (slash < 0 || (slash <= 253 && isDomain(key.slice(0, slash))));
}

export function term(key: unknown, operator: unknown, values: readonly unknown[]): Term {
  const form = "up to 63 letters, digits and - _ . with a letter or digit at each end";
  expect(
    isKey(key),
    `${shown(key)} is not a label's key. Use ${form}, perhaps after a prefix such as "example.com/".`,
  );
  for (const value of values) {
    const isValue = value === "" || (typeof value === "string" && NAME.test(value));
    expect(isValue, `${shown(value)} is not a value for the label ${key}. Use a string of ${form}.`);
  }
  const id = JSON.stringify([key, operator, values]);
  if (operator === "Exists" || operator === "DoesNotExist") {
    expect(values.length === 0, `the operator ${operator} takes no values. Remove those of ${key}.`);
    return { id, key, test: (value) => (value !== undefined) === (operator === "Exists") };
  }
  const isKnown = operator === "In" || operator === "NotIn";
  expect(isKnown, `${shown(operator)} is not an operator. Use In, NotIn, Exists or DoesNotExist.`);
  expect(values.length > 0, `the operator ${operator} needs values. Give some for ${key}.`);
  return { id, key, test: (value) => values.includes(value) === (operator === "In") };
}

function comparison(key: string, sign: string, bound: string): Term {
  expect(INTEGER.test(bound), `${shown(bound)} cannot follow ${sign} in a selector. Use a whole number.`);
  const isBeyond = (value: bigint): boolean => (sign === ">" ? value > BigInt(bound) : value < BigInt(bound));
  return {
    ...term(key, "In", [bound]),
    id: key + sign + bound,
    test: (value = "") => INTEGER.test(value) && isBeyond(BigInt(value)),
  };
}

/** Throws a `TypeError` for a selector that a server would refuse. */
export function termsOfText(selector: string): Term[] {
  const text = selector.trim().replace(/\s+/g, " ");
  const terms: Term[] = [];
  for (TERM.lastIndex = 0; TERM.lastIndex < text.length; ) {
    const rest = text.slice(TERM.lastIndex, TERM.lastIndex + 80);
    const [, not, key, sign, value = "", word, set = ""] = TERM.exec(text) ?? [];
    expect(
      key !== undefined && !(not && (sign || word)),
      `the selector cannot be read from ${shown(rest)}. Join terms such as a=b, a!=b, a in (b,c), a and !a with commas.`,
    );
    if (sign === "<" || sign === ">") terms.push(comparison(key, sign, value));
    else if (sign) terms.push(term(key, sign === "!=" ? "NotIn" : "In", [value]));
    else if (word)
      terms.push(
        term(
          key,
          word === "in" ? "In" : "NotIn",
          set.split(",").map((one) => one.trim()),
        ),
      );
    else terms.push(term(key, not ? "DoesNotExist" : "Exists", []));
  }
  return terms;
}

export function satisfies(terms: readonly Term[], labels: Labels): boolean {
  return terms.every(({ key, test }) => test(Object.hasOwn(labels, key) ? labels[key] : undefined));
}
