import type { Config } from "../../../build/core/kubetide.js";
import type { StoreOptions } from "../store/store.js";
import type { Resource, WatchOptions } from "../types.js";
import {
  callback,
  choice,
  duration,
  expect,
  fields,
  flag,
  isName,
  isRecord,
  isSegment,
  readSignal,
} from "./check.js";
import { parsePath } from "./path.js";
import { labelSelectorText, nameTerm } from "./selector.js";

export type Filter = (object: never) => boolean;

/** The options that decide what a cache holds. */
export interface Selection
  extends Pick<Config, "labelSelector" | "fieldSelector" | "form" | "managedFields">,
    StoreOptions {
  select: readonly (readonly string[])[] | undefined;
}

/** The options of `watch`, checked and with their defaults. */
export interface WatchPlan {
  resource: Resource;
  /** The resource, for errors and logs. */
  label: string;
  /** `[""]` for all. */
  namespaces: readonly string[];
  /** `namespace` was a list. */
  isList: boolean;
  selection: Selection;
  resyncMs: number | undefined;
  pollMs: number | undefined;
  optional: boolean;
  requireAll: boolean;
  initial: boolean;
  filter: Filter | undefined;
  from?: Uint8Array | undefined;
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
  "pollMs",
  "optional",
  "signal",
];

export function readWatchOptions(resource: unknown, options: unknown): WatchPlan {
  const given = fields(options, "options", KNOWN);
  const [exact, name = given.name] = readResource(resource);
  expect(given.name === undefined || given.name === name, "name", "left out, as `resource` names an object");
  return {
    resource: exact,
    label: typeof exact === "string" ? exact : [exact.plural, exact.group].filter(Boolean).join("."),
    namespaces: readNamespaces(given.namespace),
    isList: Array.isArray(given.namespace),
    selection: readSelection({ ...given, name }),
    resyncMs: given.resyncMs === Infinity ? undefined : duration(given.resyncMs, "resyncMs"),
    pollMs: duration(given.pollMs, "pollMs"),
    optional: flag(given.optional, "optional") ?? false,
    requireAll: flag(given.requireAll, "requireAll") ?? false,
    initial: flag(given.initial, "initial") ?? true,
    filter: callback(given.filter, "filter"),
    from: readBytes(given.from),
    signal: readSignal(given.signal),
  };
}

/** As in kubectl, "pods/web" is the pod named web. */
function readResource(resource: unknown): [resource: Resource, name?: string | undefined] {
  if (isName(resource)) {
    const [, kind, name] = /^([^\s,/]+)\/([^\s,/]+)$/.exec(resource.trim()) ?? [];
    return [kind ?? resource.trim(), name];
  }
  expect(isRecord(resource), "resource", 'a name such as "pods", or { group, version, plural }');
  // Other keys are let through, so that an element of `cluster.resources()` will do.
  const { group = "", version, plural, kind, namespaced } = resource;
  expect(group === "" || isSegment(group), "resource.group", 'a name such as "apps", or ""');
  expect(isSegment(version), "resource.version", 'a name such as "v1"');
  expect(isSegment(plural), "resource.plural", 'a name such as "pods"');
  return [
    {
      group,
      version,
      plural,
      ...(isName(kind) && { kind }),
      ...(typeof namespaced === "boolean" && { namespaced }),
    },
  ];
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
  const inMetadata = (path: readonly string[]): boolean => path[0] === "metadata";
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
    isTable: as === "table",
    ignoresVersion: paths !== undefined,
  };
}

function readPaths(select: unknown): (readonly string[])[] | undefined {
  if (select === undefined) return undefined;
  const wanted = 'a list of paths, such as ["status.phase", ["metadata", "labels", "app"]]';
  expect(Array.isArray(select), "select", wanted);
  return Array.from(select, (path: unknown) => parsePath(path, "select")).sort();
}

function readBytes(from: unknown): Uint8Array | undefined {
  if (from === undefined || from === null) return undefined;
  if (ArrayBuffer.isView(from)) return new Uint8Array(from.buffer, from.byteOffset, from.byteLength);
  expect(from instanceof ArrayBuffer, "from", "the bytes that `snapshot()` gave");
  return new Uint8Array(from);
}
