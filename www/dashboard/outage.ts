// An outage is trouble with the connection, which every pane has at once, so one banner tells of it. A refusal
// is about one query, and is told by the pane that made it.
import { html, nothing, type TemplateResult } from "lit";
import type { ErrorCode, KubetideError, Watch, WatchStatus } from "../lib/index.js";
import { formatDuration } from "../ui/duration.js";
import { formatTime, freshnessBanner, retryControls } from "../ui/freshness.js";
import { notice } from "../ui/notice.js";
import { icon, PATHS } from "./icons.js";
import { Keeper } from "./keeper.js";
import { Pane } from "./pane.js";

const CAUSES: Partial<Record<ErrorCode, readonly [headline: string, advice: string]>> = {
  network: ["The cluster cannot be reached.", "Check that kubetide or your proxy still runs, and your VPN."],
  timeout: ["The cluster does not answer.", "Check your network and your VPN."],
  server: ["The cluster, or the proxy to it, is failing.", "Check your VPN, and whether kubectl works."],
  throttled: ["The cluster is too busy.", "It has asked this page to wait."],
  unauthorized: ["The cluster does not accept your login.", "Log in again, as you would for kubectl."],
  protocol: ["The answers are not from Kubernetes.", "A proxy or a login page may be in the way."],
};
/** Keeps two watches that both come and go from spurring each other on without a pause. */
const RECOVERY_GAP_MS = 1000;
const BEHIND = ["Catching up with the cluster.", ""] as const;

export function inOutage({ state, error, reason }: WatchStatus): boolean {
  if (state !== "stale" && state !== "connecting") return false;
  return error ? error.code in CAUSES : state === "stale" && reason !== "restoring";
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

class OutageBanner extends Pane {
  /** The watches that are not live, and that are being listened to until they are. */
  readonly #awaited = new Set<Watch>();
  #recoveredAt = Number.NEGATIVE_INFINITY;

  constructor() {
    super();
    new Keeper(this, {
      key: () => undefined,
      start: () => ({ stop: this.shell.connection.cluster.on("status", () => this.#track()) }),
    });
  }

  get #troubled(): Watch[] {
    return this.shell.connection.cluster.status.behind.filter(({ status }) => inOutage(status));
  }

  #track(): void {
    this.requestUpdate();
    for (const watch of this.shell.connection.cluster.status.behind) {
      if (this.#awaited.has(watch)) continue;
      this.#awaited.add(watch);
      const stopListening = watch.on("status", ({ state }) => {
        if (state !== "live" && state !== "stopped") return;
        stopListening();
        this.#awaited.delete(watch);
        if (state === "live") this.#recover();
      });
    }
  }

  /** One watch has got through, so the others need not sit out their own waits. */
  #recover(): void {
    const { connection } = this.shell;
    const waiting = this.#troubled.filter(({ status }) => status.error && status.error.code !== "throttled");
    if (waiting.length === 0 || performance.now() - this.#recoveredAt < RECOVERY_GAP_MS) return;
    this.#recoveredAt = performance.now();
    for (const watch of waiting) watch.retry();
    connection.metrics.retry();
    if (connection.discoveryFailed) void connection.discover();
  }

  protected override render(): TemplateResult | typeof nothing {
    const statuses = this.#troubled.map(({ status }) => status);
    const [next] = statuses.toSorted((a, b) => (a.retryAt ?? 0) - (b.retryAt ?? 0));
    if (!next) return nothing;
    const error = statuses.find((status) => status.error)?.error;
    const [headline, advice] = (error && CAUSES[error.code]) ?? BEHIND;
    const since = Math.min(...statuses.map(({ lastContact }) => lastContact ?? Number.POSITIVE_INFINITY));
    const age = Number.isFinite(since)
      ? `Stale since ${formatTime(since)} (${formatDuration(Date.now() - since)} ago).`
      : "";
    // What a server or a proxy answered may name the cure. The other messages are written for programmers.
    const answer = error?.httpStatus
      ? html`<details><summary>The error</summary>${error.message}</details>`
      : nothing;
    return html`<div class="banner">
      ${icon(PATHS.alert)}
      <div><p><strong role="alert">${headline}</strong> ${age} ${advice}</p>${answer}</div>
      ${retryControls(next, () => this.shell.connection.cluster.retry())}
    </div>`;
  }
}

customElements.define("kt-outage", OutageBanner);
