import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Cluster, KubeObject } from "../lib/index.js";
import { formatDuration } from "../ui/duration.js";
import { Feed, type Query } from "../ui/feed.js";
import { formatCount, freshnessBadge } from "../ui/freshness.js";
import { healthMark } from "../ui/icons.js";
import { Pane } from "./pane.js";

const MAX_SHOWN = 100;

const lastSeen = (event: KubeObject): number =>
  Date.parse(
    event.series?.lastObservedTime ??
      event.lastTimestamp ??
      event.eventTime ??
      event.metadata.creationTimestamp,
  );

const escapeSelector = (value: string): string => value.replace(/[\\,=]/g, "\\$&");

function item(event: KubeObject): TemplateResult {
  const count = event.series?.count ?? event.count ?? 1;
  const warning = event.type === "Warning";
  return html`<li class=${warning ? "failing" : ""}>
    <div>
      ${healthMark(warning ? "failing" : "ok")}<strong>${event.reason}</strong>
      <span class="when">${count > 1 ? `${formatCount(count)} times, ` : ""}${formatDuration(Date.now() - lastSeen(event))} ago</span>
    </div>
    <p>${event.message}</p>
  </li>`;
}

/** The Events about one object, newest first. */
class Events extends Pane {
  static override properties = { cluster: {}, object: {} };
  declare cluster: Cluster;
  declare object: KubeObject;

  readonly #feed = new Feed(this, {
    query: () => this.#query(),
    restart: (watch) => watch?.on("batch", () => this.requestUpdate()),
  });

  #query(): Query {
    const { kind, metadata } = this.object;
    const fieldSelector = `involvedObject.kind=${kind},involvedObject.name=${escapeSelector(metadata.name)}`;
    return {
      cluster: this.cluster,
      resource: "events",
      options: { namespace: metadata.namespace, fieldSelector },
    };
  }

  protected override render(): TemplateResult {
    const { uid, name } = this.object.metadata;
    // An earlier object of this name has Events of its own. A kubelet gives its node's name as the uid.
    const mine = (event: KubeObject): boolean => [uid, name, undefined].includes(event.involvedObject?.uid);
    const events = (this.#feed.watch?.list() ?? []).filter(mine).sort((a, b) => lastSeen(b) - lastSeen(a));
    const { status } = this.#feed;
    const live = status.state === "live";
    const note = status.error?.message ?? (live && events.length === 0 ? "No recent events." : "");
    const list = html`<ol tabindex="0" aria-label="Events">
      ${repeat(events.slice(0, MAX_SHOWN), (event) => event.metadata.uid, item)}
    </ol>`;
    return html`
      <div class="section">
        <h3>Events</h3>
        <span class="tally">${events.length || ""}</span>
        ${live ? nothing : freshnessBadge(status)}
      </div>
      ${note ? html`<p class="note">${note}</p>` : nothing}${events.length ? list : nothing}
    `;
  }
}

customElements.define("kt-events", Events);
