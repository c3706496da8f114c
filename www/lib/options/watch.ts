import type { Config } from "../source/source.js";
import type { Resource, WatchOptions } from "../types.js";
import { callback, choice, duration, expect, fields, flag, isName, isRecord, isSegment } from "./check.js";
import { labelSelectorText, nameTerm } from "./selector.js";

export type Filter = (object: never) => boolean;

/** The options that decide what a cache holds. */
export interface Selection
  extends Pick<Config, "labelSelector" | "fieldSelector" | "form" | "managedFields"> {
  select: readonly (readonly string[])[] | undefined;
  /** A new version with the same content is no change. */
  ignoresVersion: boolean;
}

/** The options of `watch`, checked and with their defaults. */
export interface WatchPlan {
  resource: Resource;
  /** The resource, for errors and logs. */
  label: string;
  /** `[""]` for all. */
  namespaces: readonly string[];
  /** `namespace` was a list. */
  several: boolean;
  selection: Selection;
  resyncMs: number | undefined;
  requireAll: boolean;
  initial: boolean;
  filter: Filter | undefined;
  from: Uint8Array | undefined;
  signal: AbortSignal | undefined;
}

const KNOWN: readonly (keyof WatchOptions)[] = [
  "namespace",
  "requireAll",
  "name",
  "labelSelector",
  "fieldSelector",
  "filter",
  "select",
  "managedFields",
  "as",
  "initial",
  "from",
  "resyncMs",
  "signal",
];

export function readWatchOptions(resource: unknown, options: unknown): WatchPlan {
  const given = fields(options, "options", KNOWN);
  const signal = given.signal as AbortSignal | undefined;
  expect(signal === undefined || typeof signal?.addEventListener === "function", "signal", "an AbortSignal");
  const exact = readResource(resource);
  return {
    resource: exact,
    label: typeof exact === "string" ? exact : [exact.plural, exact.group].filter(Boolean).join("."),
    namespaces: readNamespaces(given.namespace),
    several: Array.isArray(given.namespace),
    selection: readSelection(given),
    resyncMs: given.resyncMs === Infinity ? undefined : duration(given.resyncMs, "resyncMs"),
    requireAll: flag(given.requireAll, "requireAll") ?? false,
    initial: flag(given.initial, "initial") ?? true,
    filter: callback(given.filter, "filter"),
    from: readBytes(given.from),
    signal,
  };
}

function readResource(resource: unknown): Resource {
  if (isName(resource)) return resource.trim();
  expect(isRecord(resource), "resource", 'a name such as "pods", or { group, version, plural }');
  // Other keys are let through, so that an element of `cluster.resources()` will do.
  const { group = "", version, plural } = resource;
  expect(group === "" || isSegment(group), "resource.group", 'a name such as "apps", or ""');
  expect(isSegment(version), "resource.version", 'a name such as "v1"');
  expect(isSegment(plural), "resource.plural", 'a name such as "pods"');
  return { group, version, plural };
}

function readNamespaces(namespace: unknown): string[] {
  if (namespace === undefined) return [""];
  const names: unknown[] = Array.isArray(namespace) ? [...namespace] : [namespace];
  expect(names.every(isSegment), "namespace", "a namespace's name, or a list of them; leave it out for all");
  return [...new Set(names)].sort();
}

function readSelection(given: Record<string, unknown>): Selection {
  const { name, fieldSelector = "" } = given;
  expect(name === undefined || isName(name), "name", "an object's name; leave it out for all");
  expect(typeof fieldSelector === "string", "fieldSelector", 'a string such as "status.phase=Running"');
  const as = choice(given.as, "as", ["object", "metadata", "table"]) ?? "object";
  const paths = readPaths(given.select);
  const inMetadata = (path: string[]): boolean => path[0] === "metadata";
  expect(
    as !== "metadata" || !paths || paths.every(inMetadata),
    "select",
    'within metadata for `as: "metadata"`',
  );
  const managedFields = flag(given.managedFields, "managedFields") ?? false;
  return {
    labelSelector: labelSelectorText(given.labelSelector),
    fieldSelector: [name && nameTerm(name), fieldSelector.trim()].filter(Boolean).join(),
    form: as === "table" && paths?.every(inMetadata) ? "metadata-table" : as,
    // A server that has no metadata form sends whole objects.
    select: paths ?? (as === "metadata" ? [["metadata"]] : undefined),
    managedFields: managedFields || !!paths?.some((path) => inMetadata(path) && path[1] === "managedFields"),
    ignoresVersion: paths !== undefined,
  };
}

function readPaths(select: unknown): string[][] | undefined {
  if (select === undefined) return undefined;
  const wanted = 'a list of paths, such as ["status.phase", ["metadata", "labels", "app"]]';
  expect(Array.isArray(select), "select", wanted);
  const paths = Array.from(select, (path: unknown) => (typeof path === "string" ? path.split(".") : path));
  const isPath = (path: unknown): path is string[] =>
    Array.isArray(path) && path.length > 0 && path.every(isName);
  expect(paths.every(isPath), "select", wanted);
  return paths.map((path) => [...path]).sort();
}

function readBytes(from: unknown): Uint8Array | undefined {
  if (from === undefined || from === null) return undefined;
  if (ArrayBuffer.isView(from)) return new Uint8Array(from.buffer, from.byteOffset, from.byteLength);
  expect(from instanceof ArrayBuffer, "from", "the bytes that `snapshot()` gave");
  return new Uint8Array(from);
}
