import { Document, type ScalarTag, visit } from "yaml";

/** Characters that kubectl refuses in YAML, or takes for line breaks, and that JSON leaves as they are. */
const UNPRINTABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** What Go reads as a number once the underscores are gone, such as `0o644` and `0X1F`. */
const GO_NUMBER = /^[-+]?(0[box][-+\da-f]+|[\d.]+(e[-+]?\d+)?)$/i;

/** Whether kubectl would misread this text in the style that the `yaml` library chooses for it. */
const needsQuotes = (text: string): boolean =>
  text === "<<" ||
  text.search(UNPRINTABLE) >= 0 ||
  GO_NUMBER.test(text.replaceAll("_", "")) ||
  (/^\s/.test(text) && text.includes("\n"));

const unicodeEscape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;

const QUOTED_STRING: ScalarTag = {
  tag: "tag:yaml.org,2002:str",
  default: true,
  // Of two tags that fit a value, the library prefers one that has a `test`.
  test: /^/,
  identify: (value) => typeof value === "string" && needsQuotes(value),
  resolve: (text) => text,
  stringify: ({ value }) => JSON.stringify(value).replace(UNPRINTABLE, unicodeEscape),
};

/** Whether `JSON.parse` may have changed this number's last digits. */
export const mayBeRounded = (value: unknown): boolean =>
  Number.isInteger(value) && !Number.isSafeInteger(value) && Math.abs(Number(value)) <= 2 ** 63;

/** YAML that kubectl reads back as `value`. A number that may be rounded gets a comment that says so. */
export function toYaml(value: unknown): { text: string; rounded: boolean } {
  const document = new Document(value, {
    version: "1.1",
    customTags: (tags) => [QUOTED_STRING, ...tags],
    sortMapEntries: true,
    aliasDuplicateObjects: false,
  });
  let rounded = false;
  visit(document, {
    Scalar(_key, node) {
      if (!mayBeRounded(node.value)) return;
      node.comment = " rounded: kubectl get shows the exact number";
      rounded = true;
    },
  });
  return { text: document.toString({ indentSeq: false, lineWidth: 0, doubleQuotedAsJSON: true }), rounded };
}

/** Parses JSON, with large integers as exact bigints in a browser that tells a reviver the source text. */
export function parseExactly(json: string): unknown {
  return JSON.parse(json, (_key, value, context?: { source?: string }) =>
    mayBeRounded(value) && context?.source?.match(/^-?\d+$/) ? BigInt(context.source) : value,
  );
}
