import type { Column, Entry, KubeObject } from "../types.js";
import { expand } from "./delta.js";

/** An object's content: a delta against a shared template, or its whole text. */
export interface EntryContent {
  template: string | undefined;
  text: string;
  /** A table row's cells as JSON, and when they arrived. */
  row?: [cells: string, printedAt: number] | undefined;
  /** The `columnsKey` of the columns that they were printed for. */
  columns: string;
}

export function columnsKey(columns: readonly Column[] | undefined): string {
  return JSON.stringify(columns ?? []);
}

/** Such as "5m", or "3 (2d ago)". */
const HOLDS_AGE = /\d[smhdy]\b|^<invalid>$/;

function areSameCells({ cells: a = [] }: Entry, { cells: b = [] }: Entry, ignoreAges: boolean): boolean {
  const isAge = (cell: unknown): boolean => ignoreAges && typeof cell === "string" && HOLDS_AGE.test(cell);
  const isSame = (cell: unknown, index: number): boolean =>
    JSON.stringify(cell) === JSON.stringify(b[index]) || (isAge(cell) && isAge(b[index]));
  return a.length === b.length && a.every(isSame);
}

/**
 * One version of one object, kept as one-byte text and parsed on first read.
 *
 * The lazy fields are own and enumerable, so that spreading, cloning and logging see them. The
 * entry is frozen, which also keeps Vue from wrapping it in a proxy that has no private fields.
 */
export class CacheEntry implements Entry {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly uid: string;
  readonly resourceVersion: string;
  declare readonly object: KubeObject;
  declare readonly cells?: readonly unknown[];
  declare readonly printedAt?: number;
  readonly #template: string | undefined;
  readonly #text: string;
  readonly #columns: string;
  #object: KubeObject | undefined;
  #cells: string | unknown[] | undefined;

  static readonly #objectField: PropertyDescriptor = {
    enumerable: true,
    get(this: CacheEntry) {
      this.#object ??= CacheEntry.build(this);
      return this.#object;
    },
  };

  static readonly #cellsField: PropertyDescriptor = {
    enumerable: true,
    get(this: CacheEntry) {
      if (typeof this.#cells === "string") this.#cells = JSON.parse(this.#cells || "[]");
      return this.#cells;
    },
  };

  constructor(namespace: string, name: string, uid: string, resourceVersion: string, packed: EntryContent) {
    this.name = name;
    this.namespace = namespace || undefined;
    this.uid = uid;
    this.resourceVersion = resourceVersion;
    this.#template = packed.template;
    this.#text = packed.text;
    this.#columns = packed.columns;
    Object.defineProperty(this, "object", CacheEntry.#objectField);
    if (packed.row) {
      [this.#cells, this.printedAt] = packed.row;
      Object.defineProperty(this, "cells", CacheEntry.#cellsField);
    }
    Object.freeze(this);
  }

  static packed(entry: CacheEntry): Omit<EntryContent, "columns"> {
    const { printedAt } = entry;
    const cells = entry.#cells;
    const text = typeof cells === "string" ? cells : JSON.stringify(cells);
    return {
      template: entry.#template,
      text: entry.#text,
      row: printedAt === undefined ? undefined : [text, printedAt],
    };
  }

  /** About what it holds once its object has been read. */
  static mostBytes(entry: CacheEntry): number {
    return entry.#text.length + (entry.#template ?? entry.#text).length;
  }

  static isBuilt(entry: CacheEntry): boolean {
    return entry.#object !== undefined;
  }

  /** The object's JSON. Its identity strings are empty, so that each is held once. */
  static text(entry: CacheEntry): string {
    return entry.#template === undefined ? entry.#text : expand(entry.#template, entry.#text);
  }

  /** Parses the object, and does not keep it. */
  static build(entry: CacheEntry, text = CacheEntry.text(entry)): KubeObject {
    const object: KubeObject = JSON.parse(text);
    const { metadata } = object;
    metadata.name = entry.name;
    if (entry.namespace) metadata.namespace = entry.namespace;
    if (entry.uid) metadata.uid = entry.uid;
    if (entry.resourceVersion) metadata.resourceVersion = entry.resourceVersion;
    return object;
  }

  static printedFor(entry: CacheEntry, columns: string): boolean {
    return entry.#columns === columns;
  }

  /** Whether `b` has nothing new. While the version stays the same, a cell that holds an age does not count. */
  static same(a: CacheEntry, b: CacheEntry, ignoreVersion: boolean): boolean {
    if (a === b) return true;
    const sameVersion = a.resourceVersion === b.resourceVersion;
    if (a.uid !== b.uid || a.#columns !== b.#columns || !(sameVersion || ignoreVersion)) return false;
    if (a.#cells !== b.#cells && !areSameCells(a, b, sameVersion && a.resourceVersion !== "")) return false;
    return (a.#template === b.#template && a.#text === b.#text) || CacheEntry.text(a) === CacheEntry.text(b);
  }
}
