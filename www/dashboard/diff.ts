import { diffArrays } from "diff";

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
/** Lists that differ by more items than this are compared by position, which takes linear time. */
const MAX_LIST_EDITS = 200;
/** Bookkeeping that comes with most changes. */
const ROUTINE = /(Time|Timestamp|At|ID|[gG]eneration)$/;
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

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
  if (!key && Array.isArray(from) && Array.isArray(to)) {
    walkUnnamed(from, to, path, changes);
    return;
  }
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

/** Lines up the items that both lists have. Those between them are compared in pairs. */
function walkUnnamed(from: unknown[], to: unknown[], path: readonly string[], changes: FieldChange[]): void {
  const texts = (list: unknown[]): string[] => list.map((item) => JSON.stringify(item));
  const runs = diffArrays(texts(from), texts(to), { maxEditLength: MAX_LIST_EDITS }) ?? [];
  let [fromAt, toAt, fromEnd, toEnd] = [0, 0, 0, 0];
  const compareGap = (): void => {
    const [removed, added] = [from.slice(fromAt, fromEnd), to.slice(toAt, toEnd)];
    for (let i = 0; i < Math.max(removed.length, added.length); i++) {
      walk(removed[i], added[i], [...path, `[${i < added.length ? toAt + i : fromAt + i}]`], changes);
    }
  };
  for (const { added, removed, count } of runs) {
    if (!added && !removed) {
      compareGap();
      [fromAt, toAt] = [fromEnd + count, toEnd + count];
    }
    if (!added) fromEnd += count;
    if (!removed) toEnd += count;
  }
  [fromEnd, toEnd] = [from.length, to.length];
  compareGap();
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

function rank({ path }: FieldChange): number {
  const field = path.at(-1) ?? "";
  if (field === LAST_APPLIED) return 4;
  if (ROUTINE.test(field)) return 3;
  if (path.includes("metadata")) return 2;
  return field === "image" && path[0] === "spec" ? 0 : 1;
}

/** Images first, then other fields, labels and annotations, and bookkeeping. Edits precede additions and removals. */
export function byImportance(a: FieldChange, b: FieldChange): number {
  const oneSided = ({ from, to }: FieldChange): number => Number(from === undefined || to === undefined);
  return rank(a) - rank(b) || oneSided(a) - oneSided(b);
}

export const formatPath = (path: readonly string[]): string =>
  path.map((key, i) => (i === 0 || key.startsWith("[") ? key : `.${key}`)).join("");
