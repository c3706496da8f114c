// Owns one invariant: a query is answered from a wider one only if the server would give the same answer.
import { targetKey } from "../discovery/resolve.js";
import { satisfies, type Term, termsOfText } from "../options/label-terms.js";
import type { Selection } from "../options/watch.js";
import { CacheEntry } from "../store/entry.js";
import { valuesAt } from "../values.js";
import type { PackedObject } from "./change.js";
import { keepFields } from "./instance.js";
import { type Lens, packedObject } from "./retell.js";
import type { SourceQuery } from "./source.js";

const LABELS = ["metadata", "labels"];
/** The only field that every kind can be selected by. A name that needs an escape is left to the server. */
const NAME_TERM = /^metadata\.name=([\w.:@-]+)(?:,(.+))?$/;

/** How the changes of `wide` look to `narrow`, or nothing if that is not certain. */
export function narrowing(wide: SourceQuery, narrow: SourceQuery): Lens | undefined {
  const [from, to] = [wide.selection, narrow.selection];
  const { namespace, target } = narrow;
  const isSameStream =
    targetKey(wide.target) === targetKey(target) &&
    wide.target.kind === target.kind &&
    wide.resyncMs === narrow.resyncMs &&
    !narrow.onlyLists;
  // A kind that may be cluster-wide may have no such path.
  const isInScope = wide.namespace === namespace || (wide.namespace === "" && target.namespaced);
  if (!isSameStream || !isInScope || !holdsContent(from, to, target.kind)) return undefined;

  const [, name, otherFields = ""] = NAME_TERM.exec(to.fieldSelector) ?? [];
  const hasFields = from.fieldSelector === to.fieldSelector || (name && from.fieldSelector === otherFields);
  const terms = addedTerms(from.labelSelector, to.labelSelector);
  if (!hasFields || !terms || (terms.length > 0 && !holdsPath(from, LABELS))) return undefined;

  const passes = (entry: CacheEntry): boolean =>
    (!namespace || entry.namespace === namespace) &&
    (!name || entry.name === name) &&
    (terms.length === 0 || satisfies(terms, Object(valuesAt(entry, LABELS)[0])));
  const pack = packer(from, to);
  return ({ before, after, last }) => {
    if (after && passes(after)) return { type: "put", object: pack(after) };
    if (!before || !passes(before)) return undefined;
    // Of an object that leaves a selector, a server gives the last state that passed, under the new version.
    const final =
      after?.uid === before.uid
        ? { ...pack(before), resourceVersion: after.resourceVersion }
        : last && pack(last);
    return { type: "delete", namespace: before.namespace ?? "", name: before.name, last: final };
  };
}

/** Whether the wider cache has every field and cell that is wanted, and hears of every change that counts. */
function holdsContent(from: Selection, to: Selection, kind: string | undefined): boolean {
  return (
    // Without a kind from the target, the forms differ in what they call an object.
    (from.form === to.form || kind !== undefined) &&
    (from.isTable || !to.isTable) &&
    (from.managedFields || !to.managedFields) &&
    (to.ignoresVersion || !from.ignoresVersion) &&
    (to.select ?? [[]]).every((path) => holdsPath(from, path))
  );
}

function holdsPath({ select = [[]] }: Selection, path: readonly string[]): boolean {
  return select.some((kept) => kept.every((name, index) => name === path[index]));
}

/** The terms that `narrow` adds to `wide`. Nothing if it lacks one of those, or if the server may refuse it. */
function addedTerms(wide: string, narrow: string): Term[] | undefined {
  if (wide === narrow) return [];
  try {
    const [held, wanted] = [termsOfText(wide), termsOfText(narrow)];
    const isAmong = (terms: readonly Term[], term: Term): boolean => terms.some(({ id }) => id === term.id);
    return held.every((term) => isAmong(wanted, term))
      ? wanted.filter((term) => !isAmong(held, term))
      : undefined;
  } catch {
    return undefined;
  }
}

function packer(from: Selection, to: Selection): (entry: CacheEntry) => PackedObject {
  const selectJson = JSON.stringify(to.select);
  const keepsAll = selectJson === JSON.stringify(from.select) && from.managedFields === to.managedFields;
  return (entry) => {
    const object = packedObject(entry);
    if (!to.isTable) object.row = undefined;
    if (keepsAll) return object;
    return {
      ...object,
      template: undefined,
      text: keepFields(CacheEntry.text(entry), selectJson, to.managedFields),
    };
  };
}
