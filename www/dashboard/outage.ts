// An outage is trouble with the connection, which every pane has at once, so one banner tells of it. Any other
// error is about one query, and is told by the pane that made it.
import { nothing, type TemplateResult } from "lit";
import { isDenial } from "../lib/errors/error.js";
import type { Cluster, KubetideError, WatchStatus } from "../lib/index.js";
import { worstStatus } from "../lib/live/status.js";
import { whyUnread, wordsFor } from "../ui/error-words.js";
import { freshnessBanner } from "../ui/freshness.js";
import { notice } from "../ui/notice.js";
import { PATHS } from "./icons.js";

const CATCHING_UP = { headline: "Catching up with the cluster.", advice: "" };

export function inOutage({ state, error, reason }: WatchStatus): boolean {
  if (state !== "stale" && state !== "connecting") return false;
  return error ? !isDenial(error) && error.code !== "limit" : state === "stale" && reason !== "restoring";
}

/** The status of each watch that is in an outage. */
export const outagesOf = (cluster: Cluster): WatchStatus[] =>
  cluster.status.behind.map(({ status }) => status).filter(inOutage);

/** The banner's words for these watches, and the error that they are about. */
export function describeOutage(statuses: readonly WatchStatus[]) {
  // A watch that only lags says less than one whose requests fail.
  const failing = statuses.filter(({ error, reason }) => error && reason !== "behind");
  const { error, reason } = worstStatus(failing.length ? failing : statuses);
  const hasOnlyAged = reason === "behind" && error?.fault?.cause === "silence";
  return { ...(error && !hasOnlyAged ? wordsFor(error) : CATCHING_UP), error };
}

/** The banner of a pane that shows old data because its watch is refused. */
export const refusalBanner = (status: WatchStatus, retry: () => void): unknown =>
  inOutage(status) ? nothing : freshnessBanner(status, retry);

/** For a pane that has nothing to show because of an outage. */
export const outageNotice = (): TemplateResult => notice(PATHS.clock, "Waiting for the cluster", "");

/** Text such as "pods (no access), services (no access)". */
export const unreadKinds = (errors: readonly KubetideError[]): string =>
  [...new Set(errors.map((error) => `${error.resource} (${whyUnread(error)})`))].join(", ");
