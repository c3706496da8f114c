import { html, nothing, type TemplateResult } from "lit";
import type { ErrorCode, WatchStatus } from "../lib/index.js";
import { formatCount, formatNamespaces, inTrouble, retryControls, troubledNamespaces } from "./freshness.js";
import { icon, PATHS } from "./icons.js";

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

/** Why none of the `total` rows is shown. */
export function filteredNotice(total: number, filter: string, clear: () => void): TemplateResult {
  if (!filter.trim())
    return notice(PATHS.check, "No problems", `None of the ${formatCount(total)} is unhealthy.`);
  const button = html`<button type="button" @click=${clear}>Clear the filter</button>`;
  return notice(PATHS.search, `Nothing matches “${filter}”`, "", button);
}
