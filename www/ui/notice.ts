import { html, nothing, type TemplateResult } from "lit";
import type { ErrorCode, WatchStatus } from "../lib/index.js";
import {
  formatCount,
  formatNamespaces,
  inTrouble,
  retryControls,
  troubledNamespaces,
} from "../ui/freshness.js";
import { icon, PATHS } from "../ui/icons.js";
import type { TableFeed } from "./table-feed.js";

/** What was asked for, in the words that explain why there is nothing to show. */
export interface Subject {
  readonly resource: string;
  readonly namespaces: readonly string[] | undefined;
  readonly selectors: readonly string[];
}

export function notice(
  path: string,
  title: string,
  text: string,
  actions: unknown = nothing,
): TemplateResult {
  return html`<div class="notice ${path === PATHS.spinner ? "busy" : ""}" part="notice">
    ${icon(path)}<strong>${title}</strong>${text ? html`<p>${text}</p>` : nothing}${actions}
  </div>`;
}

function refusal(code: ErrorCode | undefined, resource: string): [icon: string, title: string] {
  if (code === "forbidden") return [PATHS.lock, `You may not watch ${resource} here`];
  if (code === "unauthorized") return [PATHS.lock, "The cluster does not know who you are"];
  if (code === "not-found") return [PATHS.question, `Nothing called “${resource}” was found`];
  if (code === "invalid") return [PATHS.alert, "The cluster refused this query"];
  if (code === "network" || code === "timeout") return [PATHS.alert, "The cluster cannot be reached"];
  return [PATHS.alert, `Could not load ${resource}`];
}

/** Whether `emptyNotice` tells of the trouble, so that no banner needs to. */
export const neverLoaded = (status: WatchStatus): boolean =>
  inTrouble(status) && status.state !== "stale" && troubledNamespaces(status).length === 0;

/** Why a watch holds nothing. `ifForbidden` is shown with a refusal, to offer a way on. */
export function emptyNotice(
  status: WatchStatus,
  { resource, namespaces, selectors }: Subject,
  retry: () => void,
  ifForbidden: unknown,
): TemplateResult {
  if (neverLoaded(status)) {
    const { code, message = "The watch was stopped." } = status.error ?? {};
    const actions = html`${code === "forbidden" ? ifForbidden : nothing}${retryControls(status, retry)}`;
    return notice(...refusal(code, resource), message, actions);
  }
  if (status.state !== "live" && !inTrouble(status)) return notice(PATHS.spinner, `Loading ${resource}…`, "");
  const where = namespaces ? ` in ${formatNamespaces(namespaces)}` : "";
  const selected = selectors.length ? `Nothing matches ${selectors.join(" and ")}. ` : "";
  const outlook =
    status.state === "live" ? "New ones appear here as they are created." : "This may be out of date.";
  return notice(PATHS.empty, `No ${resource}${where}`, selected + outlook);
}

export const mistakeNotice = (mistake: string): TemplateResult =>
  notice(PATHS.alert, "This cannot be watched", mistake);

function filteredNotice(total: number, filter: string, clear: () => void): TemplateResult {
  if (!filter.trim())
    return notice(PATHS.check, "No problems", `None of the ${formatCount(total)} is unhealthy.`);
  const button = html`<button type="button" @click=${clear}>Clear the filter</button>`;
  return notice(PATHS.search, `Nothing matches “${filter}”`, "", button);
}

/** Why a table shows no row: it holds none, or the filter leaves them all out. */
export function noRowsNotice(
  { feed, rows, status }: TableFeed,
  subject: Subject,
  filter: { text: string; clear(): void },
  ifForbidden: unknown,
): TemplateResult {
  if (feed.mistake) return mistakeNotice(feed.mistake);
  const total = rows.shown.byKey.size;
  // Until the last row has come, it is too early to say that none passes.
  if (total > 0 && status.state !== "syncing") return filteredNotice(total, filter.text, filter.clear);
  return emptyNotice(status, subject, feed.retry, ifForbidden);
}
