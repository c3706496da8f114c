import { groupOf, pathOf } from "../lib/discovery/names.js";
import type { Entry, KubeObject } from "../lib/index.js";
import { nameTerm } from "../lib/options/selector.js";
import type { WatchQuery } from "./kept-watch.js";

const AS_TABLE = "application/json;as=Table;v=v1;g=meta.k8s.io";
const TIMEOUT_MS = 30_000;

export interface PrintedRow {
  readonly cells: readonly unknown[];
  readonly object: KubeObject;
}

/**
 * The row that the server prints for this object now, whatever the query's selectors, or `undefined` if the
 * object is gone. It lists by name, since a user who may watch need not be allowed to get.
 */
export async function lookUp({ cluster }: WatchQuery, entry: Entry): Promise<PrintedRow | undefined> {
  const { apiVersion, kind } = entry.object;
  const group = groupOf(apiVersion);
  const info = (await cluster.resources()).find((one) => one.kind === kind && one.group === group);
  if (!info) throw new Error(`the cluster has no kind ${kind}`);
  const search = new URLSearchParams({ fieldSelector: nameTerm(entry.name) });
  const version = apiVersion.slice(apiVersion.indexOf("/") + 1);
  const path = `${pathOf({ ...info, version }, { namespace: entry.namespace })}?${search}`;
  const init = { headers: { accept: AS_TABLE }, signal: AbortSignal.timeout(TIMEOUT_MS) };
  const response = await cluster.fetch(path, init);
  const { rows }: { rows?: PrintedRow[] | null } = await response.json();
  if (!response.ok || rows === undefined) throw new Error(`the server printed no table for ${entry.name}`);
  return rows?.find(({ object }) => object.metadata.name === entry.name && object.metadata.uid === entry.uid);
}

/** Whether the object is known to be gone. If the server cannot say, one that was being deleted counts. */
export const isGone = (query: WatchQuery, entry: Entry): Promise<boolean> =>
  lookUp(query, entry).then(
    (row) => row === undefined,
    () => Boolean(entry.object.metadata.deletionTimestamp || entry.cells?.includes("Terminating")),
  );
