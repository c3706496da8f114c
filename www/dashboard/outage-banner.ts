import { html, nothing, type TemplateResult } from "lit";
import type { Watch } from "../lib/index.js";
import { formatDuration } from "../ui/duration.js";
import { formatTime, retryControls } from "../ui/freshness.js";
import { Keeper } from "../ui/keeper.js";
import { icon, PATHS } from "./icons.js";
import { describeOutage, inOutage } from "./outage.js";
import { Pane } from "./pane.js";

/** Keeps two watches that both come and go from spurring each other on without a pause. */
const RECOVERY_GAP_MS = 1000;

/** The one banner for an outage. It also ends the outage for all watches at once. */
class OutageBanner extends Pane {
  /** The watches that are not live, and that are being listened to until they are. */
  readonly #awaited = new Set<Watch>();
  #recoveredAt = Number.NEGATIVE_INFINITY;

  constructor() {
    super();
    new Keeper(this, {
      key: () => [],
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
    // The cluster's own `retry` also reaches optional watches, but it would cut a Retry-After short.
    const isThrottled = this.#troubled.some(({ status }) => status.error?.code === "throttled");
    for (const target of isThrottled ? waiting : [connection.cluster]) target.retry();
    if (connection.discoveryFailed) void connection.discover();
  }

  protected override render(): TemplateResult | typeof nothing {
    const statuses = this.#troubled.map(({ status }) => status);
    const [next] = statuses.toSorted((a, b) => (a.retryAt ?? 0) - (b.retryAt ?? 0));
    if (!next) return nothing;
    const { headline, advice, error } = describeOutage(statuses);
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
