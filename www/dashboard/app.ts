import "./details/details.js";
import "./dialogs/kind-picker.js";
import "./dialogs/namespace-picker.js";
import "./outage-banner.js";
import "./overview/overview.js";
import "./problems/problems.js";
import "./table.js";
import "./timeline/timeline.js";
import { html, LitElement, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { notice } from "../ui/notice.js";
import { queryBar, sideBar, topBar } from "./chrome.js";
import { Connection } from "./connection.js";
import type { Detail } from "./details/details.js";
import { PATHS } from "./icons.js";
import { isShortcut } from "./keys.js";
import { findContext, type Settings } from "./settings.js";
import type { DialogName, Shell } from "./shell.js";
import { isStep, NO_SELECTION, readState, type State, showKind, writeState } from "./state.js";

/** The table, the overview or the problems. `focus()` goes to its filter. */
interface MainView extends HTMLElement {
  focusRows(): void;
}

/** Owns the state, which it keeps in the URL, and the connection to the chosen context. */
export class App extends LitElement {
  readonly #settings: Settings;
  #state: State;
  /** `undefined` if the URL names a context that the page was not given. */
  #connection: Connection | undefined;
  /** A new object for each opening. */
  #dialog: { name: DialogName } | undefined;

  constructor(settings: Settings) {
    super();
    this.#settings = settings;
    this.#state = this.#readUrl();
    // The address bar must be a link to this view for someone with another default namespace or context.
    history.replaceState(null, "", writeState(this.#state));
    addEventListener("keydown", (event) => this.#onKey(event));
    addEventListener("popstate", () => void this.#show(this.#readUrl()));
    this.addEventListener("click", (event) => void this.#onClick(event));
  }

  get #mainView(): MainView | null {
    return this.querySelector<MainView>(".stack > :first-child");
  }

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  #readUrl(): State {
    const context = findContext(this.#settings, new URLSearchParams(location.search).get("context"));
    const state = readState(location.search, context?.namespace);
    return context?.name && this.#settings.contexts.length > 1 ? { ...state, context: context.name } : state;
  }

  async #show(state: State): Promise<void> {
    const closesDetails = this.#state.selected && !state.selected;
    this.#state = state;
    this.requestUpdate();
    await this.updateComplete;
    if (closesDetails && document.activeElement === document.body) this.#mainView?.focusRows();
  }

  readonly #navigate: Shell["navigate"] = (change, options) => {
    const next = { ...this.#state, ...change };
    const url = writeState(next);
    const step = (options?.step && url !== writeState(this.#state)) || isStep(this.#state, next);
    void this.#show(next);
    history[step ? "pushState" : "replaceState"](null, "", url);
  };

  readonly #open = (dialog: DialogName | undefined): void => {
    this.#dialog = dialog && { name: dialog };
    this.requestUpdate();
    // A CRD may have been installed since.
    if (dialog === "kinds") void this.#connection?.discover();
  };

  #onKey(event: KeyboardEvent): void {
    if (!isShortcut(event) || !this.#connection) return;
    const [state, navigate, open] = [this.#state, this.#navigate, this.#open];
    const flipView = (view: string): void =>
      navigate(showKind(state, "pods", state.view === view ? "" : view));
    const showTab = (tab: string): unknown => state.selected && navigate({ tab });
    const actions: Record<string, () => unknown> = {
      "/": () => this.#mainView?.focus(),
      ":": () => open("kinds"),
      "?": () => open("keys"),
      "!": () => flipView("problems"),
      n: () => open("namespaces"),
      l: () => this.querySelector<HTMLElement>("[name=selector]")?.focus(),
      p: () => navigate({ problems: !state.problems }),
      w: () => navigate({ wide: !state.wide }),
      t: () => navigate({ timeline: !state.timeline }),
      o: () => flipView("overview"),
      s: () => showTab(""),
      L: () => showTab("logs"),
      y: () => showTab("yaml"),
      c: () => this.querySelector<Detail>("kt-detail")?.copy(),
      Escape: () => navigate(state.selected ? NO_SELECTION : { filter: "" }),
    };
    // In the details and the timeline, the arrows scroll.
    const scrolls = event.target instanceof Element && event.target.closest("kt-detail, kt-timeline");
    for (const key of scrolls ? ["j", "k"] : ["j", "k", "ArrowDown", "ArrowUp"])
      actions[key] = () => this.#mainView?.focusRows();
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  /** A click on the side bar or a switch would leave the focus there, where the keys for the rows do nothing. */
  async #onClick({ target, detail }: MouseEvent): Promise<void> {
    const byPointer = detail > 0;
    if (!byPointer || !(target instanceof Element) || !target.closest("nav a, [role=switch]")) return;
    await this.updateComplete;
    // A view that has just entered the page renders after the app.
    requestAnimationFrame(() => {
      const { activeElement } = document;
      if (activeElement === document.body || activeElement?.contains(target)) this.#mainView?.focusRows();
    });
  }

  protected override willUpdate(): void {
    const context = findContext(this.#settings, this.#state.context);
    if (context === this.#connection?.context) return;
    this.#connection?.close();
    this.#connection = context && new Connection(context, () => this.requestUpdate());
  }

  protected override updated(): void {
    const { view, resource, namespace, selected } = this.#state;
    const where = this.#connection?.context.name ?? (this.#settings.demo && "demo");
    document.title = [selected, view || resource, selected ? "" : namespace, where, "kubetide"]
      .filter(Boolean)
      .join(" · ");
  }

  protected override render(): unknown {
    const [state, connection] = [this.#state, this.#connection];
    if (!connection) return this.#unknownContext();
    const shell: Shell = { state, connection, navigate: this.#navigate, open: this.#open };
    const timeline = html`<kt-timeline role="region" aria-label="Timeline" .shell=${shell}></kt-timeline>`;
    const detail = html`<kt-detail role="region" aria-label="Details" .shell=${shell}></kt-detail>`;
    const panes = html`<kt-outage .shell=${shell}></kt-outage>
      <div class="panes">
        <div class="stack">${mainView(shell)}${state.timeline ? timeline : nothing}</div>
        ${state.selected ? detail : nothing}
      </div>`;
    // Each context gets new panes, so that nothing of one cluster shows under another's name.
    return html`
      ${topBar(shell, this.#settings)} ${sideBar(shell)}
      <main>${queryBar(shell)}${keyed(connection, panes)}</main>
      ${keyed(this.#dialog, this.#openDialog(shell))}
    `;
  }

  #unknownContext(): TemplateResult {
    const links = this.#settings.contexts.map(
      ({ name }) =>
        html`<a href=${writeState({ ...this.#state, context: name ?? "" })}>Open it in ${name ?? location.host}</a>`,
    );
    const title = `This link is for the context “${this.#state.context}”`;
    return html`<main>${notice(PATHS.question, title, "To see it there, start kubetide with that --context.", links)}</main>`;
  }

  #openDialog(shell: Shell): TemplateResult | typeof nothing {
    const dialog = this.#dialog;
    // The close event comes late, when a quick user may have opened another dialog.
    const closed = (): void => {
      if (this.#dialog === dialog) this.#open(undefined);
    };
    if (!dialog) return nothing;
    if (dialog.name === "keys") return html`<kt-key-help .closed=${closed}></kt-key-help>`;
    if (dialog.name === "kinds")
      return html`<kt-kind-picker .shell=${shell} .closed=${closed}></kt-kind-picker>`;
    return html`<kt-namespace-picker .shell=${shell} .closed=${closed}></kt-namespace-picker>`;
  }
}

function mainView(shell: Shell): TemplateResult {
  if (shell.state.view === "problems") return html`<kt-problems .shell=${shell}></kt-problems>`;
  if (shell.state.view === "overview") return html`<kt-overview .shell=${shell}></kt-overview>`;
  return html`<kt-table .shell=${shell}></kt-table>`;
}

customElements.define("kt-app", App);
