// An outage is trouble with the connection, which every pane has at once, so one banner tells of it. A refusal
// is about one query, and is told by the pane that made it.
import { nothing, type TemplateResult } from "lit";
import type { ErrorCode, KubetideError, WatchStatus } from "../lib/index.js";
import { freshnessBanner } from "../ui/freshness.js";
import { notice } from "../ui/notice.js";
import { PATHS } from "./icons.js";

const CAUSES: Partial<Record<ErrorCode, readonly [headline: string, advice: string]>> = {
  network: ["The cluster cannot be reached.", "Check that kubetide or your proxy still runs, and your VPN."],
  timeout: ["The cluster does not answer.", "Check your network and your VPN."],
  server: ["The cluster, or the proxy to it, is failing.", "Check your VPN, and whether kubectl works."],
  throttled: ["The cluster is too busy.", "It has asked this page to wait."],
  unauthorized: ["The cluster does not accept your login.", "Log in again, as you would for kubectl."],
  protocol: ["The answers are not from Kubernetes.", "A proxy or a login page may be in the way."],
};
const CATCHING_UP = ["Catching up with the cluster.", ""] as const;
const TOO_SLOW = [
  "This page cannot keep up with the cluster.",
  "Choose fewer namespaces, or a selector.",
] as const;

export function inOutage({ state, error, reason }: WatchStatus): boolean {
  if (state !== "stale" && state !== "connecting") return false;
  return error ? error.code in CAUSES : state === "stale" && reason !== "restoring";
}

/** The banner's words for the watches that are in an outage, and the error that they are about. */
export function describeOutage(statuses: readonly WatchStatus[]) {
  // A watch that only lags says less than one whose requests fail.
  const error = statuses.find((status) => status.error && status.reason !== "behind")?.error;
  const lags = statuses.some((status) => status.error);
  const [headline, advice] = (error && CAUSES[error.code]) ?? (lags ? TOO_SLOW : CATCHING_UP);
  return { headline, advice, error };
}

/** The banner of a pane that shows old data because its watch is refused. */
export const refusalBanner = (status: WatchStatus, retry: () => void): unknown =>
  inOutage(status) ? nothing : freshnessBanner(status, retry);

/** For a pane that has nothing to show because of an outage. */
export const outageNotice = (): TemplateResult => notice(PATHS.clock, "Waiting for the cluster", "");

/** Why something could not be read, in a few words. */
export function whyUnread({ error }: Pick<WatchStatus, "error">): string {
  if (error?.code === "forbidden") return "no access";
  if (error?.code === "not-found") return "not served";
  return error && !(error.code in CAUSES) ? "refused" : "not connected";
}

/** Text such as "pods (no access), services (no access)". */
export const unreadKinds = (errors: readonly KubetideError[]): string =>
  [...new Set(errors.map((error) => `${error.resource} (${whyUnread({ error })})`))].join(", ");
