import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { KubeObject } from "../../lib/index.js";
import { whyUnread } from "../../ui/error-words.js";
import { formatCount, freshnessBadge } from "../../ui/freshness.js";
import { healthMark } from "../../ui/icons.js";
import { KeptWatch, type WatchQuery } from "../../ui/kept-watch.js";
import { POLL_MS } from "../../ui/table-rows.js";
import type { ServerClock } from "../clock.js";
import { Pane } from "../pane.js";

const MAX_SHOWN = 100;

const lastSeen = (event: KubeObject): string =>
  event.series?.lastObservedTime ??
  event.lastTimestamp ??
  event.eventTime ??
  event.metadata.creationTimestamp;

const escapeSelector = (value: string): string => value.replace(/[\\,=]/g, "\\$&");

function item(event: KubeObject, clock: ServerClock): TemplateResult {
  const count = event.series?.count ?? event.count ?? 1;
  const warning = event.type === "Warning";
  return html`<li class=${warning ? "failing" : ""}>
    <div>
      ${healthMark(warning ? "failing" : "ok")}<strong>${event.reason}</strong>
      <span class="when">${count > 1 ? `${formatCount(count)} times, ` : ""}${clock.ago(lastSeen(event))}</span>
    </div>
    <p class="event-message">${event.message}</p>
  </li>`;
}

/** The Events about one object, newest first. */
class Events extends Pane {
  static override properties = { ...Pane.properties, object: {} };
  declare object: KubeObject;

  readonly #kept = new KeptWatch(this, {
    query: () => this.#query(),
    restart: (watch) => watch?.on("batch", () => this.requestUpdate()),
  });

  #query(): WatchQuery {
    const { kind, metadata } = this.object;
    const fieldSelector = `involvedObject.kind=${kind},involvedObject.name=${escapeSelector(metadata.name)}`;
    return {
      cluster: this.shell.connection.cluster,
      resource: "events",
      options: { namespace: metadata.namespace, fieldSelector, pollMs: POLL_MS },
    };
  }

  protected override render(): TemplateResult {
    const { uid, name, annotations } = this.object.metadata;
    // An earlier object of this name has Events of its own. As the uid, a kubelet gives its node's name, and
    // for a static pod the hash in this annotation.
    const uids = [uid, name, annotations?.["kubernetes.io/config.mirror"], undefined];
    const mine = (event: KubeObject): boolean => uids.includes(event.involvedObject?.uid);
    const events = (this.#kept.watch?.list() ?? []).filter(mine);
    events.sort((a, b) => Date.parse(lastSeen(b)) - Date.parse(lastSeen(a)));
    const { status } = this.#kept;
    const live = status.state === "live";
    const unread = status.error ? `Events cannot be read: ${whyUnread(status.error)}.` : "";
    const note = live && events.length === 0 ? "No recent events." : unread;
    const list = html`<ol class="items events" tabindex="0" aria-label="Events">
      ${repeat(
        events.slice(0, MAX_SHOWN),
        (event) => event.metadata.uid,
        (event) => item(event, this.shell.connection.clock),
      )}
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
