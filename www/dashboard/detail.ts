import "./events.js";
import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import type { Cluster, KubeObject } from "../lib/index.js";
import { formatDuration } from "../ui/duration.js";
import { Feed } from "../ui/feed.js";
import { freshnessBadge, freshnessBanner } from "../ui/freshness.js";
import { emptyNotice, mistakeNotice, neverLoaded, notice } from "../ui/notice.js";
import { icon, iconButton, PATHS } from "./icons.js";
import { Pane } from "./pane.js";
import { decode, isSecret, masked } from "./secrets.js";
import { toYaml, type YamlLine, yamlLines, yamlView } from "./yaml.js";

const FEEDBACK_MS = 2000;
const REDRAW_MS = 100;

/** One object: its Events and its YAML, both live. */
export class Detail extends Pane {
  static override properties = { cluster: {}, resource: {}, selected: {}, closed: {} };
  declare cluster: Cluster;
  declare resource: string;
  /** `namespace/name`, or a name alone. */
  declare selected: string;
  declare closed: () => void;

  /** The last state seen, which stays on screen after a deletion. */
  #object: KubeObject | undefined;
  /** The uid of the Secret whose values were asked for. */
  #revealed: string | undefined;
  #printed:
    | { object: KubeObject; revealed: boolean; text: string; lines: YamlLine[] | undefined }
    | undefined;
  #copied: { at: number; outcome: string } | undefined;

  readonly #feed = new Feed(this, {
    query: () => ({ cluster: this.cluster, resource: this.resource, options: this.#target }),
    restart: (watch) => {
      this.#object = this.#printed = this.#revealed = this.#copied = undefined;
      watch?.on("batch", () => this.pacer.request(REDRAW_MS));
    },
  });

  get #target(): { name: string; namespace: string | undefined } {
    const slash = this.selected.indexOf("/");
    return {
      name: this.selected.slice(slash + 1),
      namespace: slash < 0 ? undefined : this.selected.slice(0, slash),
    };
  }

  /** Copies the YAML as it is shown, so hidden values stay hidden. */
  async copy(): Promise<void> {
    if (!this.#printed) return;
    let outcome = "Copied";
    try {
      await navigator.clipboard.writeText(this.#printed.text);
    } catch {
      // There is no clipboard outside a secure context, or it was refused: leave the last step to the user.
      getSelection()?.selectAllChildren(this.querySelector("pre.yaml") ?? this);
      outcome = "Selected: copy it now";
    }
    this.#copied = { at: Date.now(), outcome };
    this.requestUpdate();
  }

  protected override render(): TemplateResult {
    const { watch, status, retry } = this.#feed;
    const current = watch?.list()[0];
    this.#object = current ?? this.#object;
    const object = this.#object;
    const { name, namespace } = this.#target;
    const created = Date.parse(object?.metadata.creationTimestamp ?? "");
    const facts = [
      object?.kind ?? this.resource,
      namespace,
      created && `${formatDuration(Date.now() - created)} old`,
    ];
    const gone = html`<p class="gone" role="status"><strong>Deleted.</strong> This is how it was last seen.</p>`;
    return html`
      <div class="toolbar">
        <div class="title">
          <h2>${name}</h2>
          <p class="facts">${facts.filter(Boolean).join(" · ")}</p>
        </div>
        ${watch ? freshnessBadge(status) : nothing}
        ${iconButton(PATHS.close, "Close the details", () => this.closed())}
      </div>
      ${object && !current ? gone : nothing}
      ${object ? this.#body(object) : html`<div class="fill">${this.#notice()}</div>`}
      ${!object && neverLoaded(status) ? nothing : freshnessBanner(status, retry)}
    `;
  }

  #notice(): TemplateResult {
    const { mistake, status, retry } = this.#feed;
    if (mistake) return mistakeNotice(mistake);
    if (status.state === "live")
      return notice(PATHS.empty, "It does not exist", "It will appear here if it is created.");
    return emptyNotice(
      status,
      { resource: this.resource, namespaces: undefined, selectors: [] },
      retry,
      nothing,
    );
  }

  #print(object: KubeObject, revealed: boolean): { text: string; lines: YamlLine[] | undefined } {
    if (this.#printed?.object !== object || this.#printed.revealed !== revealed) {
      const text = toYaml(revealed ? object : masked(object));
      this.#printed = { object, revealed, text, lines: yamlLines(text, this.#printed?.lines) };
    }
    return this.#printed;
  }

  #body(object: KubeObject): TemplateResult {
    const revealed = this.#revealed === object.metadata.uid;
    const { text, lines } = this.#print(object, revealed);
    const toggle = (): void => {
      this.#revealed = revealed ? undefined : object.metadata.uid;
      this.requestUpdate();
    };
    const reveal = html`<button type="button" @click=${toggle}>
      ${icon(PATHS.eye)}${revealed ? "Hide values" : "Reveal values"}
    </button>`;
    const outcome = this.#copied && Date.now() - this.#copied.at < FEEDBACK_MS ? this.#copied.outcome : "";
    return html`
      <kt-events .cluster=${this.cluster} .object=${object}></kt-events>
      <div class="section">
        <h3>YAML</h3>
        <span class="tally outcome" role="status">${outcome}</span>
        ${isSecret(object) ? reveal : nothing}
        <button type="button" @click=${this.copy}>${icon(PATHS.copy)}Copy</button>
      </div>
      <div class="source" tabindex="0" role="group" aria-label="YAML">
        ${revealed ? decodedValues(object) : nothing}
        <pre class="yaml">${guard([text], () => (lines ? yamlView(lines) : text))}</pre>
      </div>
    `;
  }
}

function decodedValues(secret: KubeObject): TemplateResult {
  const values = Object.entries<string>(secret.data ?? {}).map(
    ([key, value]) =>
      html`<dt>${key}</dt><dd>${decode(value) ?? html`<span class="absent">binary</span>`}</dd>`,
  );
  return html`<dl class="decoded">${values}</dl>`;
}

customElements.define("kt-detail", Detail);
