import { expect, isName } from "./check.js";

/** One step: `.name`, in which `\.` is a dot; `['name']`; or `[*]`, which every array gets anyway. */
const STEP = /(?:^|\.)((?:\\.|[^.[\]\\])+)|\.?\[(?:'([^']*)'|"([^"]*)"|\*)\]/gy;
const WANTED = 'a path such as "status.phase", "spec.containers[*].image" or ["metadata", "labels", "app"]';

/**
 * The names along a path, which is written as in kubectl's JSONPath, or as a list of names.
 * `option` names the argument in the `TypeError` for a path that cannot be used.
 */
export function parsePath(path: unknown, option = "path"): readonly string[] {
  if (typeof path !== "string") {
    expect(Array.isArray(path) && path.length > 0 && [...path].every(isName), option, WANTED);
    return [...path];
  }
  const text = path
    .trim()
    .replace(/^\{(.*)\}$/, "$1")
    .trim()
    .replace(/^\$(?=[.[])/, "");
  const steps = [...text.matchAll(STEP)];
  const rest = text.slice(steps.reduce((length, [step]) => length + step.length, 0));
  expect(
    !/^\.?\[/.test(rest),
    option,
    `a path through every element of an array: in "${path}", write [*] or nothing in place of an index or a filter, and pick the element yourself`,
  );
  const names = steps.flatMap(
    ([, bare, single, double]) => bare?.replace(/\\(.)/g, "$1") ?? single ?? double ?? [],
  );
  const hasWildcard = steps.some(([, bare]) => bare === "*");
  expect(
    rest === "" && names.length > 0 && names.every(isName) && !hasWildcard,
    option,
    `${WANTED}, with no ".." or "*" for a name`,
  );
  return joinLabelKey(names);
}

/** A label's value is a string, so all that follows `metadata.labels` is its key, dots and all. */
function joinLabelKey(names: string[]): string[] {
  const map = names.findIndex(
    (name, i) => names[i - 1] === "metadata" && (name === "labels" || name === "annotations"),
  );
  return map < 0 || map + 1 === names.length
    ? names
    : [...names.slice(0, map + 1), names.slice(map + 1).join(".")];
}
