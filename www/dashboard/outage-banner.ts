import { html, nothing, type TemplateResult } from "lit";
import { worstStatus } from "../lib/live/status.js";
import { formatDuration } from "../ui/duration.js";
import { answerOf } from "../ui/error-words.js";
import { formatTime, retryControls } from "../ui/freshness.js";
import { Keeper } from "../ui/keeper.js";
import { icon, PATHS } from "./icons.js";
import { describeOutage, outagesOf } from "./outage.js";
import { Pane } from "./pane.js";

/** The one banner for an outage. */
class OutageBanner extends Pane {
  constructor() {
    super();
    new Keeper(this, {
      key: () => [],
      start: () => ({ stop: this.shell.connection.cluster.on("status", () => this.requestUpdate()) }),
    });
  }

  protected override render(): TemplateResult | typeof nothing {
    const { cluster } = this.shell.connection;
    const statuses = outagesOf(cluster);
    if (statuses.length === 0) return nothing;
    const { headline, advice, error } = describeOutage(statuses);
    const worst = worstStatus(statuses);
    const since = worst.lastContact;
    const age = since ? `Stale since ${formatTime(since)} (${formatDuration(Date.now() - since)} ago).` : "";
    const answer = error && answerOf(error);
    const details = answer ? html`<details><summary>The error</summary>${answer}</details>` : nothing;
    return html`<div class="banner">
      ${icon(PATHS.alert)}
      <div><p><strong role="alert">${headline}</strong> ${age} ${advice}</p>${details}</div>
      ${retryControls(worst, () => cluster.retry())}
    </div>`;
  }
}

customElements.define("kt-outage", OutageBanner);
