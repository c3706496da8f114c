import { html, nothing, type TemplateResult } from "lit";
import type { WatchStatus } from "../lib/index.js";
import { formatDuration } from "./duration.js";
import { errorText } from "./error-words.js";
import { icon, PATHS } from "./icons.js";

const NUMBER = /* @__PURE__ */ new Intl.NumberFormat("en");
const CLOCK = /* @__PURE__ */ new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });

export const formatCount = (count: number): string => NUMBER.format(count);
export const formatTime = (time: number): string => CLOCK.format(time);
export const formatNamespaces = (names: readonly string[]): string =>
  `namespace${names.length === 1 ? "" : "s"} ${names.join(", ")}`;

interface Summary {
  tone: "live" | "loading" | "stale" | "failed";
  label: string;
}

/** Rows from storage are on screen, and nothing has gone wrong yet. */
const isRestoring = ({ reason }: WatchStatus): boolean => reason === "restoring";

/** The namespaces that are in trouble, if there are others that are not. */
export function troubledNamespaces({ namespaces = {} }: WatchStatus): string[] {
  const all = Object.entries(namespaces);
  if (!all.some(([, { state }]) => state === "live")) return [];
  return all
    .filter(([, part]) => !isRestoring(part))
    .filter(([, { state, error }]) => state === "stale" || (error && state !== "syncing"))
    .map(([name]) => name);
}

function summarise(status: WatchStatus): Summary {
  const { state, error, pollMs } = status;
  if (state === "live")
    return { tone: "live", label: pollMs ? `Polled every ${formatDuration(pollMs)}` : "Live" };
  if (state === "failed") return { tone: "failed", label: "Failed" };
  if (state === "stopped" || state === "paused") return { tone: "stale", label: "Stopped" };
  if (troubledNamespaces(status).length) return { tone: "stale", label: "Partly live" };
  if (isRestoring(status)) return { tone: "loading", label: "Loading" };
  if (state === "stale") return { tone: "stale", label: "Stale" };
  // The last error stays in the status until the watch is live.
  if (!error || state === "syncing") return { tone: "loading", label: "Loading" };
  if (error.code === "forbidden" || error.code === "unauthorized")
    return { tone: "failed", label: "No access" };
  return { tone: "failed", label: error.code === "not-found" ? "Not found" : "Not connected" };
}

export const inTrouble = (status: WatchStatus): boolean => /stale|failed/.test(summarise(status).tone);

/** The state in a word. Only the word is announced, since the count changes too often to listen to. */
export function freshnessBadge(status: WatchStatus): TemplateResult {
  const { tone, label } = summarise(status);
  const count = tone === "loading" && status.loaded > 0 ? ` ${formatCount(status.loaded)}` : "";
  return html`<span class="badge ${tone}" part="status"><span role="status">${label}</span>${count}</span>`;
}

/** When the next try is due, and a button that makes it now. */
export function retryControls(status: WatchStatus, retry: () => void): TemplateResult | typeof nothing {
  if (status.state === "failed" || status.state === "stopped") return nothing;
  const wait = (status.retryAt ?? 0) - Date.now();
  return html`<span class="retry">
    <span>${wait > 0 ? `Next try in ${formatDuration(wait + 999)}` : "Trying now…"}</span>
    <button type="button" part="retry" @click=${retry}>Retry now</button>
  </span>`;
}

function headline(status: WatchStatus): string {
  const troubled = troubledNamespaces(status);
  if (troubled.length) return `Not live in ${formatNamespaces(troubled)}.`;
  const since = status.lastContact;
  if (since === undefined) return `${summarise(status).label}.`;
  return `Stale since ${formatTime(since)} (${formatDuration(Date.now() - since)} ago).`;
}

function quietText({ state, reason }: WatchStatus): string {
  if (state === "stopped") return "The watch was stopped.";
  return reason === "behind" ? "Catching up." : "Reconnecting.";
}

/** Since when what is shown may be behind, why, and what happens next. Nothing while all is well. */
export function freshnessBanner(status: WatchStatus, retry: () => void): TemplateResult | typeof nothing {
  if (!inTrouble(status)) return nothing;
  const why = status.error ? errorText(status.error) : quietText(status);
  return html`<div class="banner" part="banner">
    ${icon(PATHS.alert)}
    <p tabindex="0" title=${why}><strong>${headline(status)}</strong> ${why}</p>
    ${retryControls(status, retry)}
  </div>`;
}
