export interface FieldChange {
  /** Keys from the top down. An item of a list is `[name]` or `[index]`. */
  readonly path: readonly string[];
  /** `undefined` where the field was added. */
  readonly from: unknown;
  /** `undefined` where the field was removed. */
  readonly to: unknown;
}

/** The fields by which Kubernetes tells the items of a list apart. */
const LIST_KEYS = ["name", "type", "key", "ip"];
/** How much of a long value is shown, and how much of that comes before the first difference. */
const EXCERPT = 96;
const LEAD = 24;

const isTree = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** The field that names each item in both lists, so that an insertion does not look like a change to the rest. */
function listKey(lists: readonly unknown[]): string | undefined {
  const identifies = (key: string, list: unknown): boolean => {
    if (!Array.isArray(list)) return true;
    const names = list.map((item) => (isTree(item) ? item[key] : undefined));
    return names.every((name) => typeof name === "string") && new Set(names).size === names.length;
  };
  return LIST_KEYS.find((key) => lists.every((list) => identifies(key, list)));
}

function children(value: unknown, key: string | undefined): Map<string, unknown> {
  if (Array.isArray(value)) return new Map(value.map((item, i) => [`[${key ? item[key] : i}]`, item]));
  return new Map(isTree(value) ? Object.entries(value) : []);
}

function walk(from: unknown, to: unknown, path: readonly string[], changes: FieldChange[]): void {
  if (from === to) return;
  const sameShape = isTree(from) && isTree(to) && Array.isArray(from) === Array.isArray(to);
  const tree = from === undefined ? to : to === undefined ? from : undefined;
  if (!sameShape && !(isTree(tree) && Object.keys(tree).length > 0)) {
    changes.push({ path, from, to });
    return;
  }
  const key = Array.isArray(from ?? to) ? listKey([from, to]) : undefined;
  const [before, after] = [children(from, key), children(to, key)];
  const count = changes.length;
  for (const name of new Set([...after.keys(), ...before.keys()])) {
    // The path already says what a named item is called.
    const [a, b] = [before, after].map((side) => withoutKey(side.get(name), key));
    walk(a, b, [...path, name], changes);
  }
  if (key && count === changes.length && String([...before.keys()]) !== String([...after.keys()])) {
    changes.push({ path, from: [...before.keys()].join(""), to: [...after.keys()].join("") });
  }
}

function withoutKey(item: unknown, key: string | undefined): unknown {
  if (!key || !isTree(item)) return item;
  const { [key]: _name, ...rest } = item;
  return rest;
}

/** Every field that differs, down to single values. The resourceVersion, which always does, is left out. */
export function diff(from: unknown, to: unknown): FieldChange[] {
  const changes: FieldChange[] = [];
  walk(from, to, [], changes);
  return changes.filter(({ path }) => path.length !== 2 || path.join(".") !== "metadata.resourceVersion");
}

export const formatPath = (path: readonly string[]): string =>
  path.map((key, i) => (i === 0 || key.startsWith("[") ? key : `.${key}`)).join("");

/** Both values as one line each. Long ones are cut to where they begin to differ. */
export function excerpts({ from, to }: FieldChange): [string | undefined, string | undefined] {
  const print = (value: unknown): string | undefined =>
    typeof value === "string" && value && typeof (from ?? value) === typeof (to ?? value)
      ? value
      : JSON.stringify(value);
  const [a, b] = [print(from), print(to)];
  let same = 0;
  while (a && b && same < a.length && a[same] === b[same]) same++;
  const start = same > EXCERPT - LEAD ? same - LEAD : 0;
  const cut = (text: string | undefined): string | undefined =>
    text &&
    `${start ? "…" : ""}${text.slice(start, start + EXCERPT)}${text.length > start + EXCERPT ? "…" : ""}`.replaceAll(
      "\n",
      "↵",
    );
  return [cut(a), cut(b)];
}
