import "./detail.js";
import "./kind-picker.js";
import "./namespace-picker.js";
import "./overview.js";
import "./timeline.js";
import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { KubetideSelection, KubetideView } from "../element/index.js";
import type { Cluster, ResourceInfo } from "../lib/index.js";
import { keyOf } from "../ui/row-index.js";
import { type DialogName, queryBar, type Shell, showKind, sideBar, topBar } from "./chrome.js";
import type { Detail } from "./detail.js";
import { isShortcut } from "./keys.js";
import { findKind } from "./kinds.js";
import { Pane } from "./pane.js";
import type { Settings } from "./settings.js";
import { type Navigate, readState, type State, writeState } from "./state.js";

/** Changes to these are steps for the Back button. The rest replace the current step. */
const STEPS: readonly (keyof State)[] = ["resource", "namespace", "selector", "field-selector", "view"];
const REDISCOVER_MS = 15_000;

export class App extends Pane implements Shell {
  readonly settings: Settings;
  state: State;
  kinds: readonly ResourceInfo[] = [];
  readonly #cluster: Cluster;
  #discoveryProblem: string | undefined;
  #rediscovery: ReturnType<typeof setTimeout> | undefined;
  /** A new object for each opening. */
  #dialog: { name: DialogName } | undefined;

  constructor(cluster: Cluster, settings: Settings) {
    super();
    this.#cluster = cluster;
    this.settings = settings;
    this.state = readState(location.search, settings.namespace);
    addEventListener("keydown", (event) => this.#onKey(event));
    addEventListener("popstate", () => {
      this.state = readState(location.search, settings.namespace);
      this.requestUpdate();
    });
    void this.#discover();
  }

  readonly href = (change: Partial<State>): string =>
    writeState({ ...this.state, ...change }, this.settings.namespace);

  readonly navigate: Navigate = (change) => {
    const isStep = STEPS.some((name) => name in change && change[name] !== this.state[name]);
    const url = this.href(change);
    this.state = { ...this.state, ...change };
    this.requestUpdate();
    history[isStep ? "pushState" : "replaceState"](null, "", url);
  };

  readonly open = (dialog: DialogName | undefined): void => {
    this.#dialog = dialog && { name: dialog };
    this.requestUpdate();
    // A CRD may have been installed since.
    if (dialog === "kinds") void this.#discover();
  };

  async #discover(): Promise<void> {
    clearTimeout(this.#rediscovery);
    try {
      this.kinds = (await this.#cluster.resources()).filter(({ verbs }) => verbs.includes("watch"));
      this.#discoveryProblem = undefined;
    } catch (error) {
      this.#discoveryProblem = error instanceof Error ? error.message : String(error);
      clearTimeout(this.#rediscovery);
      this.#rediscovery = setTimeout(() => this.#discover(), REDISCOVER_MS);
    }
    this.requestUpdate();
  }

  #onKey(event: KeyboardEvent): void {
    if (!isShortcut(event)) return;
    const { state, navigate, open } = this;
    const actions: Record<string, () => unknown> = {
      "/": () => this.querySelector<HTMLElement>("kubetide-table, kt-overview")?.focus(),
      ":": () => open("kinds"),
      "?": () => open("keys"),
      n: () => open("namespaces"),
      l: () => this.querySelector<HTMLElement>("[name=selector]")?.focus(),
      p: () => navigate({ problems: !state.problems }),
      w: () => navigate({ wide: !state.wide }),
      t: () => navigate({ timeline: !state.timeline }),
      o: () => navigate(showKind(state, "pods", state.view === "overview" ? "" : "overview")),
      c: () => this.querySelector<Detail>("kt-detail")?.copy(),
      Escape: () => (state.selected ? this.#closeDetail() : navigate({ filter: "" })),
    };
    // With nothing in focus, these start on the rows.
    if (event.target === document.body)
      for (const key of ["ArrowDown", "j"]) actions[key] = () => this.#focusRows();
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  #focusRows(): void {
    const table = this.querySelector("kubetide-table");
    if (table) table.focusRows();
    else this.querySelector<HTMLElement>(".board")?.focus();
  }

  readonly #closeDetail = async (): Promise<void> => {
    this.navigate({ selected: "" });
    await this.updateComplete;
    if (document.activeElement === document.body) this.#focusRows();
  };

  protected override updated(): void {
    const { view, resource, namespace, selected } = this.state;
    const where = this.settings.demo ? "demo" : this.settings.context;
    document.title = [selected, view || resource, selected ? "" : namespace, where, "kubetide"]
      .filter(Boolean)
      .join(" · ");
  }

  protected override render(): TemplateResult {
    const { state, navigate } = this;
    const timeline = html`<kt-timeline
      role="region"
      aria-label="Timeline"
      .cluster=${this.#cluster}
      .state=${state}
      .navigate=${navigate}
    ></kt-timeline>`;
    const detail = html`<kt-detail
      role="region"
      aria-label="Details"
      .cluster=${this.#cluster}
      .resource=${state.resource}
      .selected=${state.selected}
      .closed=${this.#closeDetail}
    ></kt-detail>`;
    return html`
      ${topBar(this)} ${sideBar(this)}
      <main>
        ${queryBar(this)}
        <div class="panes">
          <div class="stack">${this.#view()}${state.timeline ? timeline : nothing}</div>
          ${state.selected ? detail : nothing}
        </div>
      </main>
      ${keyed(this.#dialog, this.#openDialog())}
    `;
  }

  #view(): TemplateResult {
    const { state, navigate } = this;
    const clusterWide = findKind(state.resource, this.kinds)?.namespaced === false;
    const choose = html`<button type="button" class="primary" @click=${() => this.open("namespaces")}>
      Choose a namespace
    </button>`;
    const ifForbidden = html`<span slot="forbidden">${clusterWide ? nothing : choose}</span>`;
    if (state.view === "overview") {
      return html`<kt-overview
        .cluster=${this.#cluster}
        .state=${state}
        .navigate=${navigate}
        .ifForbidden=${ifForbidden}
      ></kt-overview>`;
    }
    return html`<kubetide-table
      .cluster=${this.#cluster}
      resource=${state.resource}
      namespace=${(!clusterWide && state.namespace) || nothing}
      selector=${state.selector}
      field-selector=${state["field-selector"]}
      ?wide=${state.wide}
      ?problems=${state.problems}
      .filter=${state.filter}
      .sort=${state.sort}
      .selected=${state.selected}
      @kubetide-select=${(event: CustomEvent<KubetideSelection>) => navigate({ selected: keyOf(event.detail) })}
      @kubetide-view=${(event: CustomEvent<KubetideView>) => navigate(event.detail)}
    >${ifForbidden}</kubetide-table>`;
  }

  #openDialog(): TemplateResult | typeof nothing {
    const dialog = this.#dialog;
    const name = dialog?.name;
    // The close event comes late, when a quick user may have opened another dialog.
    const closed = (): void => {
      if (this.#dialog === dialog) this.open(undefined);
    };
    if (name === "keys") return html`<kt-key-help .closed=${closed}></kt-key-help>`;
    if (name === "kinds") {
      return html`<kt-kind-picker
        .kinds=${this.kinds}
        .problem=${this.#discoveryProblem}
        .pick=${(resource: string) => this.navigate(showKind(this.state, resource))}
        .closed=${closed}
      ></kt-kind-picker>`;
    }
    if (name !== "namespaces") return nothing;
    return html`<kt-namespace-picker
      .cluster=${this.#cluster}
      .chosen=${this.state.namespace}
      .pick=${(namespace: string) => this.navigate({ namespace, selected: "" })}
      .closed=${closed}
    ></kt-namespace-picker>`;
  }
}

customElements.define("kt-app", App);
