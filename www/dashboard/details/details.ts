import "./yaml-pane.js";
import "../logs/logs.js";
import "./summary.js";
import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { KubeObject } from "../../lib/index.js";
import { freshnessBadge } from "../../ui/freshness.js";
import { KeptWatch } from "../../ui/kept-watch.js";
import { emptyNotice, neverLoaded, notice } from "../../ui/notice.js";
import { POLL_MS } from "../../ui/table-rows.js";
import { icon, iconButton, PATHS } from "../icons.js";
import { hasPods } from "../logs/pods.js";
import { inOutage, outageNotice, refusalBanner } from "../outage.js";
import { Pane } from "../pane.js";
import { isSecret } from "../secrets.js";
import { NO_SELECTION, selectionOf } from "../state.js";
import { Copier } from "./clipboard.js";
import type { YamlPane } from "./yaml-pane.js";

const REDRAW_MS = 100;

/** One object, live: its summary, its logs and its YAML. */
export class Detail extends Pane {
  /** The last state seen, which stays on screen after a deletion. */
  #object: KubeObject | undefined;
  /** The uid of the Secret whose values were asked for. */
  #revealed: string | undefined;
  readonly #copier = new Copier(() => this.requestUpdate());

  readonly #kept = new KeptWatch(this, {
    query: () => {
      const { resource, options } = selectionOf(this.shell.state);
      return { cluster: this.shell.connection.cluster, resource, options: { ...options, pollMs: POLL_MS } };
    },
    restart: (watch) => {
      this.#object = this.#revealed = undefined;
      watch?.on("batch", () => this.redraw.request(REDRAW_MS));
    },
  });

  get #resource(): string {
    return selectionOf(this.shell.state).resource;
  }

  /** Copies the YAML as it is shown, so hidden values stay hidden. */
  async copy(): Promise<void> {
    const yaml = this.querySelector<YamlPane>("kt-yaml");
    if (!yaml) return;
    await this.#copier.copy(yaml.text, async () => {
      this.shell.navigate({ tab: "yaml" });
      await new Promise(requestAnimationFrame);
      return yaml.querySelector("pre");
    });
  }

  protected override render(): TemplateResult {
    const { watch, status, retry } = this.#kept;
    const current = watch?.list()[0];
    this.#object = current ?? this.#object;
    const object = this.#object;
    const { name, namespace } = selectionOf(this.shell.state).options;
    const age = this.shell.connection.clock.ago(object?.metadata.creationTimestamp, "old");
    const facts = [object?.kind ?? this.#resource, namespace, age];
    const gone = html`<p class="gone" role="status"><strong>Deleted.</strong> This is how it was last seen.</p>`;
    return html`
      <div class="toolbar">
        <div class="title">
          <h2>${name}</h2>
          <p class="facts">${facts.filter(Boolean).join(" · ")}</p>
        </div>
        ${watch ? freshnessBadge(status) : nothing}
        ${iconButton(PATHS.close, "Close the details", () => this.shell.navigate(NO_SELECTION))}
      </div>
      ${object && !current ? gone : nothing}
      ${object ? this.#body(object, !current) : html`<div class="fill">${this.#notice()}</div>`}
      ${!object && neverLoaded(status) ? nothing : refusalBanner(status, retry)}
    `;
  }

  #notice(): TemplateResult {
    const { status, retry } = this.#kept;
    if (inOutage(status)) return outageNotice();
    if (status.state === "live")
      return notice(PATHS.empty, "It does not exist", "It will appear here if it is created.");
    return emptyNotice(
      status,
      { resource: this.#resource, namespaces: undefined, selectors: [] },
      retry,
      nothing,
    );
  }

  #body(object: KubeObject, deleted: boolean): TemplateResult {
    const { shell } = this;
    const tabs = { "": "Summary", ...(hasPods(object) && { logs: "Logs" }), yaml: "YAML" };
    const tab = Object.hasOwn(tabs, shell.state.tab) ? shell.state.tab : "";
    const buttons = Object.entries(tabs).map(
      ([name, label]) =>
        html`<button type="button" class="tab" aria-pressed=${name === tab} @click=${() => shell.navigate({ tab: name })}>${label}</button>`,
    );
    const revealed = this.#revealed === object.metadata.uid;
    const toggle = (): void => {
      this.#revealed = revealed ? undefined : object.metadata.uid;
      shell.navigate({ tab: "yaml" });
    };
    const reveal = html`<button type="button" @click=${toggle}>
      ${icon(PATHS.eye)}${revealed ? "Hide values" : "Reveal values"}
    </button>`;
    // The summary and the YAML stay in the page while hidden, which keeps their watches and what has changed.
    const panels = html`
      <kt-summary ?hidden=${tab !== ""} tabindex="0" role="group" aria-label="Summary"
        .shell=${shell} .object=${object} .deleted=${deleted}></kt-summary>
      ${tab === "logs" ? html`<kt-logs .shell=${shell} .object=${object}></kt-logs>` : nothing}
      <kt-yaml ?hidden=${tab !== "yaml"} tabindex="0" role="group" aria-label="YAML"
        .shell=${shell} .resource=${this.#resource} .object=${object} .revealed=${revealed}></kt-yaml>`;
    return html`
      <div class="tabs">
        ${buttons}
        <span class="tally outcome" role="status">${this.#copier.outcome}</span>
        ${isSecret(object) ? reveal : nothing}
        ${iconButton(PATHS.copy, "Copy the YAML", () => this.copy())}
      </div>
      ${keyed(object.metadata.uid, panels)}
    `;
  }
}

customElements.define("kt-detail", Detail);
