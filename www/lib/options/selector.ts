import { expect, fields, isRecord } from "./check.js";

/** What a label's key or value may hold. Anything else could add terms to the selector. */
const LABEL_TEXT = /^[\w./-]*$/;

/** Any form of `labelSelector`, in kubectl's syntax. Equal objects give equal text. */
export function labelSelectorText(selector: unknown): string {
  if (selector === undefined || typeof selector === "string") return selector?.trim() ?? "";
  expect(isRecord(selector), "labelSelector", "a string, an object of labels, or a workload's selector");
  const structured = ["matchLabels", "matchExpressions"].some(
    (key) => key in selector && typeof selector[key] !== "string",
  );
  if (!structured) return equalities(selector).join();
  const { matchLabels, matchExpressions } = fields(selector, "labelSelector", [
    "matchLabels",
    "matchExpressions",
  ]);
  const expressions = matchExpressions ?? [];
  expect(Array.isArray(expressions), "labelSelector.matchExpressions", "an array");
  return [...equalities(matchLabels ?? {}), ...expressions.map(requirement)].join();
}

/** `name` as a term of a field selector. */
export function nameTerm(name: string): string {
  return `metadata.name=${name.replace(/[\\,=]/g, "\\$&")}`;
}

function equalities(labels: unknown): string[] {
  expect(isRecord(labels), "labelSelector.matchLabels", "an object of labels");
  return Object.entries(labels)
    .map(([key, value]) => `${label(key)}=${label(value)}`)
    .sort();
}

function requirement(expression: unknown): string {
  const option = "labelSelector.matchExpressions";
  const { key, operator, values } = fields(expression, option, ["key", "operator", "values"]);
  expect(key !== "", option, "given a key");
  if (operator === "Exists") return label(key);
  if (operator === "DoesNotExist") return `!${label(key)}`;
  expect(operator === "In" || operator === "NotIn", option, "made of In, NotIn, Exists and DoesNotExist");
  expect(Array.isArray(values) && values.length > 0, option, `given values for ${operator}`);
  return `${label(key)} ${operator.toLowerCase()} (${values.map(label).join()})`;
}

function label(text: unknown): string {
  const wanted = "made of strings with only letters, digits and - _ . /";
  expect(typeof text === "string" && LABEL_TEXT.test(text), "labelSelector", wanted);
  return text;
}
