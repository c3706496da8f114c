import type { Config } from "../../../build/core/kubetide.js";
import { groupOf } from "../discovery/names.js";
import type { StoreOptions } from "../store/store.js";
import type { WatchOptions } from "../types.js";
import {
  amount,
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

/** A name as kubectl takes it, or a resource that needs no discovery. */
export type Wanted =
  string | { group: string; version: string; plural: string; kind?: string; namespaced?: boolean };

/** The options of `watch`, checked and with their defaults. */
export interface WatchPlan {
  resource: Wanted;
  /** The resource, for errors and logs. */
  label: string;
  /** `[""]` for all. */
  namespaces: readonly string[];
  /** `namespace` was a list. */
  isList: boolean;
  selection: Selection;
  resyncMs: number | undefined;
  pollMs: number | undefined;
  /** `watch: false`. */
  onlyLists: boolean;
  limit: number | undefined;
  batchMs: number;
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
  "watch",
  "pollMs",
  "limit",
  "batchMs",
  "optional",
  "signal",
];

export function readWatchOptions(resource: unknown, options: unknown, staleAfterMs: number): WatchPlan {
  const given = fields(options, "options", KNOWN);
  const [exact, name = given.name] = readResource(resource);
  expect(given.name === undefined || given.name === name, "name", "left out, as `resource` names an object");
  const onlyLists = flag(given.watch, "watch") === false;
  const limit = given.limit === Infinity ? undefined : amount(given.limit, "limit", 1, 10_000_000);
  expect(
    onlyLists || limit === undefined,
    "limit",
    "given with `watch: false`, since a watch brings every object",
  );
  return {
    resource: exact,
    label:
      typeof exact === "string"
        ? exact.replace(/\.$/, "")
        : [exact.plural, exact.group].filter(Boolean).join("."),
    namespaces: readNamespaces(given.namespace),
    isList: Array.isArray(given.namespace),
    selection: readSelection({ ...given, name }),
    resyncMs: given.resyncMs === Infinity ? undefined : duration(given.resyncMs, "resyncMs"),
    pollMs: duration(given.pollMs, "pollMs") ?? (onlyLists ? Math.floor(staleAfterMs / 2) : undefined),
    onlyLists,
    limit,
    batchMs: amount(given.batchMs, "batchMs", 0, 2 ** 31 - 1) ?? 0,
    optional: flag(given.optional, "optional") ?? false,
    requireAll: flag(given.requireAll, "requireAll") ?? false,
    initial: flag(given.initial, "initial") ?? true,
    filter: callback(given.filter, "filter"),
    from: readBytes(given.from),
    signal: readSignal(given.signal),
  };
}

/** As in kubectl, "pods/web" is the pod named web. */
function readResource(resource: unknown): [resource: Wanted, name?: string | undefined] {
  if (isName(resource)) {
    const [, kind, name] = /^([^\s,/]+)\/([^\s,/]+)$/.exec(resource.trim()) ?? [];
    return [kind ?? resource.trim(), name];
  }
  expect(
    isRecord(resource),
    "resource",
    'a name such as "pods", { apiVersion, kind } or { group, version, plural }',
  );
  // Other keys are let through, so that an element of `cluster.resources()` or an owner reference will do.
  const { group = "", version, plural, kind, namespaced } = withGroupAndVersion(resource);
  expect(group === "" || isSegment(group), "resource.group", 'a name such as "apps", or ""');
  expect(isSegment(version), "resource.version", 'a name such as "v1", unless there is an `apiVersion`');
  if (plural === undefined && kind !== undefined) {
    expect(isSegment(kind) && !kind.includes("."), "resource.kind", 'a name such as "Deployment"');
    // kubectl's spelling, which discovery resolves.
    return [`${kind}.${version}.${group}`];
  }
  expect(isSegment(plural), "resource.plural", 'a name such as "pods", unless there is a `kind`');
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

function withGroupAndVersion(resource: Record<string, unknown>): Record<string, unknown> {
  const { apiVersion } = resource;
  if (apiVersion === undefined || resource.version !== undefined) return resource;
  const isValid = typeof apiVersion === "string" && /^([^/]+\/)?[^/]+$/.test(apiVersion);
  expect(isValid, "resource.apiVersion", 'a name such as "v1" or "apps/v1"');
  return { ...resource, group: groupOf(apiVersion) || resource.group, version: apiVersion.split("/").at(-1) };
}

export function readNamespaces(namespace: unknown): string[] {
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
