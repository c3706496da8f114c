import type { LabelSelector } from "../lib/index.js";
import {
  expect,
  type Labels,
  satisfies,
  shown,
  type Term,
  term,
  termsOfText,
} from "../lib/options/label-terms.js";
import { type Fields, isRecord } from "./fields.js";

const termsOfLabels = (labels: Fields): Term[] =>
  Object.entries(labels).map(([key, value]) => term(key, "In", [value]));

function termsOfObject(selector: Fields): Term[] {
  const isField = (name: string): boolean => name in selector && typeof selector[name] !== "string";
  if (!isField("matchLabels") && !isField("matchExpressions")) return termsOfLabels(selector);
  const { matchLabels, matchExpressions, ...others } = selector;
  const [labels, expressions, [other]] = [matchLabels ?? {}, matchExpressions ?? [], Object.keys(others)];
  expect(
    other === undefined,
    `${shown(other)} is unknown in a selector. Use matchLabels and matchExpressions.`,
  );
  expect(isRecord(labels), "`matchLabels` must be an object of labels");
  const wanted =
    "`matchExpressions` must be an array of { key, operator, values }, where `values` is an array";
  expect(Array.isArray(expressions) && expressions.every(isRecord), wanted);
  const fromExpressions = expressions.map(({ key, operator, values }) => {
    const list = values ?? [];
    expect(Array.isArray(list), wanted);
    return term(key, operator, list);
  });
  return [...termsOfLabels(labels), ...fromExpressions];
}

/**
 * Whether a selector selects an object with these labels. It takes kubectl's syntax, a Service's selector
 * or a workload's. An empty selector selects everything, and a missing one nothing.
 *
 *     matches("tier in (web, api), !canary", pod.metadata.labels);
 */
export function matches(
  selector: string | Labels | LabelSelector | null | undefined,
  labels: Labels | null | undefined,
): boolean {
  if (selector === undefined || selector === null) return false;
  const given: unknown = labels ?? {};
  const isLabels = isRecord(given) && Object.values(given).every((value) => typeof value !== "object");
  expect(isLabels, "`labels` must be an object of strings, such as `pod.metadata.labels`");
  const isText = typeof selector === "string";
  expect(
    isText || isRecord(selector),
    "`selector` must be a string, an object of labels, or a workload's selector",
  );
  const terms = isText ? termsOfText(selector) : termsOfObject(selector as Fields);
  return satisfies(terms, given as Labels);
}
