import { html, nothing, type TemplateResult } from "lit";
import type { ErrorCode, WatchStatus } from "../lib/index.js";
import { errorText } from "./error-words.js";
import { formatCount, formatNamespaces, inTrouble, retryControls, troubledNamespaces } from "./freshness.js";
import { icon, PATHS } from "./icons.js";
import type { TableRows } from "./table-rows.js";

/** What was asked for, in the words that explain why there is nothing to show. */
export interface Asked {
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

/** The icon and the title of the notice for an error, if it has its own. */
function titleFor(code: ErrorCode | undefined, resource: string): [icon: string, title: string] | undefined {
  if (code === "forbidden") return [PATHS.lock, `You may not watch ${resource} here`];
  if (code === "unauthorized") return [PATHS.lock, "The cluster does not know who you are"];
  if (code === "not-found") return [PATHS.question, `Nothing called “${resource}” was found`];
  if (code === "invalid") return [PATHS.alert, "The cluster refused this query"];
  return code === "network" || code === "timeout"
    ? [PATHS.alert, "The cluster cannot be reached"]
    : undefined;
}

/** Whether `emptyNotice` tells of the trouble, so that no banner needs to. */
export const neverLoaded = (status: WatchStatus): boolean =>
  inTrouble(status) && status.state !== "stale" && troubledNamespaces(status).length === 0;

/** What a watch that is not live can speak for, and a sentence on the rest. */
function coverage(status: WatchStatus): { where: string | undefined; rest: string } {
  const parts = Object.entries(status.namespaces ?? {});
  const those = (test: (part: WatchStatus) => boolean): string | undefined => {
    const names = parts.filter(([, part]) => test(part)).map(([name]) => name);
    return names.length ? formatNamespaces(names) : undefined;
  };
  const live = those(({ state }) => state === "live");
  const unread = those(({ state, lastContact }) => state !== "live" && lastContact === undefined);
  const behind = those(({ state, lastContact }) => state !== "live" && lastContact !== undefined);
  const rest = [
    unread && `Nothing is known of ${unread}.`,
    behind && `What was read of ${behind} may be out of date.`,
    parts.length === 0 && "What was read may be out of date.",
  ];
  return { where: live, rest: rest.filter(Boolean).join(" ") };
}

const loadingNotice = (resource: string): TemplateResult => notice(PATHS.spinner, `Loading ${resource}…`, "");

/** A statement that there is nothing to show. */
interface Absence {
  readonly icon: string;
  /** For when all that was asked for is live. */
  readonly title: string;
  readonly text: string;
  /** The same finding, to be followed by where it holds. */
  readonly limited: string;
  /** For when nothing is live. */
  readonly unsure: string;
  readonly actions?: unknown;
}

/** Claims the absence only of what has been read and is live, and names the rest. */
function absenceNotice(status: WatchStatus, resource: string, absence: Absence): TemplateResult {
  const { icon, title, text, limited, unsure, actions } = absence;
  if (status.state === "live") return notice(icon, title, text, actions);
  // Until the last row has come, it is too early to say.
  if (status.state === "syncing" || !inTrouble(status)) return loadingNotice(resource);
  const { where, rest } = coverage(status);
  return notice(PATHS.alert, where ? `${limited} in ${where}` : unsure, rest, actions);
}

/** Why a watch holds nothing. `ifForbidden` is shown with a refusal, to offer a way on. */
export function emptyNotice(
  status: WatchStatus,
  { resource, namespaces, selectors }: Asked,
  retry: () => void,
  ifForbidden: unknown,
): TemplateResult {
  if (neverLoaded(status)) {
    const { error } = status;
    const title = titleFor(error?.code, resource);
    const text = error ? errorText(error, { withHeadline: !title }) : "The watch was stopped.";
    const actions = html`${error?.code === "forbidden" ? ifForbidden : nothing}${retryControls(status, retry)}`;
    return notice(...(title ?? [PATHS.alert, `Could not load ${resource}`]), text, actions);
  }
  const where = namespaces ? ` in ${formatNamespaces(namespaces)}` : "";
  const selection = selectors.join(" and ");
  return absenceNotice(status, resource, {
    icon: PATHS.empty,
    title: `No ${resource}${where}`,
    text: `${selection && `Nothing matches ${selection}. `}New ones appear here by themselves.`,
    limited: `No ${resource}${selection && ` with ${selection}`}`,
    unsure: `Cannot tell whether there are ${resource} now`,
  });
}

export const mistakeNotice = (mistake: string): TemplateResult =>
  notice(PATHS.alert, "This cannot be watched", mistake);

function noMatch(filter: string): Absence {
  const title = `Nothing matches “${filter}”`;
  return {
    icon: PATHS.search,
    title,
    text: "",
    limited: title,
    unsure: `Cannot tell what matches “${filter}” now`,
  };
}

/** Of `total` rows, none is failing or not ready, and `unknown` say nothing of their health. */
function noProblem(total: number, unknown: number, resource: string, filter: string): Absence {
  const among = filter && ` among the matches for “${filter}”`;
  const unsure = "Cannot tell whether there are problems now";
  if (unknown === 0) {
    const text = `${formatCount(total)} checked, and none is failing or not ready.`;
    return {
      icon: PATHS.check,
      title: `No problems${among}`,
      text,
      limited: `Nothing is failing${among}`,
      unsure,
    };
  }
  const title =
    unknown === total
      ? `The health of these ${resource} is unknown`
      : `The health of ${formatCount(unknown)} of these ${formatCount(total)} ${resource} is unknown`;
  const text =
    unknown === total ? "They report nothing to judge by." : "Nothing else is failing or not ready.";
  return { icon: PATHS.question, title, text, limited: title, unsure };
}

/** Why a table shows no row: it holds none, or the filter or `problems` leaves them all out. */
export function noRowsNotice(
  { kept, rows, status }: TableRows,
  asked: Asked,
  filter: { text: string; clear(): void },
  ifForbidden: unknown,
): TemplateResult {
  if (kept.mistake) return mistakeNotice(kept.mistake);
  // Only a live status tells whether the rows have caught up with the watch.
  if (status.state !== "live" && rows.lag !== undefined) return loadingNotice(asked.resource);
  if (rows.shown.byKey.size === 0) return emptyNotice(status, asked, kept.retry, ifForbidden);
  const text = filter.text.trim();
  const counts = rows.shown.countHiddenMatches();
  const total = Object.values(counts).reduce((sum, count) => sum + count);
  const absence = total ? noProblem(total, counts.unknown, asked.resource, text) : noMatch(text);
  const actions = text
    ? html`<button type="button" @click=${filter.clear}>Clear the filter</button>`
    : nothing;
  return absenceNotice(status, asked.resource, { ...absence, actions });
}
