import "./details/details.js";
import "./dialogs/kind-picker.js";
import "./dialogs/namespace-picker.js";
import "./missing-namespaces.js";
import "./outage-banner.js";
import "./overview/overview.js";
import "./problems/problems.js";
import "./table.js";
import "./timeline/timeline.js";
import { html, LitElement, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { notice } from "../ui/notice.js";
import { badAddressNotice } from "./bad-address.js";
import { queryBar, sideBar, topBar } from "./chrome.js";
import { Connection } from "./connection.js";
import type { Detail } from "./details/details.js";
import { elsewhereNotice } from "./elsewhere.js";
import { PATHS } from "./icons.js";
import { compare, findContext, type Match } from "./identity.js";
import { isShortcut } from "./keys.js";
import { Places } from "./places.js";
import type { DialogName, Shell } from "./shell.js";
import { type KubeContext, loadSite, type Site } from "./site.js";
import { isStep, NO_SELECTION, type PageState, readState, writeState } from "./state.js";

/** The table, the overview or the problems. `focus()` goes to its filter. */
interface MainView extends HTMLElement {
  focusRows(): void;
}

/** How often a page that is not sure of its cluster looks for it again. */
const LOOK_AGAIN_MS = 3000;

/** Owns the state, which it keeps in the URL, and the connection to the cluster that the state names. */
export class App extends LitElement {
  #site: Site;
  #state: PageState;
  /** `undefined` if no context may lead to the state's cluster. */
  #connection: Connection | undefined;
  #match: Match = "pending";
  /** The `server` of the last state whose cluster was shown. */
  #shownServer: string | undefined;
  /** A new object for each opening. */
  #dialog: { name: DialogName } | undefined;
  #lastLook: Promise<void> = Promise.resolve();
  #lookIsQueued = false;
  readonly #places = new Places();

  constructor(site: Site) {
    super();
    this.#site = site;
    this.#state = this.#readUrl();
    setInterval(() => {
      const isUnsure = this.#match !== "same" || this.#connection?.identifyFailed;
      if (isUnsure && !document.hidden) this.#lookAgain();
    }, LOOK_AGAIN_MS);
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

  #readUrl(): PageState {
    return readState(location.search, findContext(this.#site, readState(location.search))?.namespace);
  }

  /** Asks what this address serves now. Calls that come while a question is open share the next one. */
  #lookAgain(): void {
    if (this.#lookIsQueued) return;
    this.#lookIsQueued = true;
    this.#lastLook = this.#lastLook.then(async () => {
      this.#lookIsQueued = false;
      this.#site = (await loadSite()) ?? this.#site;
      this.requestUpdate();
      await this.updateComplete;
      await this.#connection?.identify();
    });
  }

  /** Another cluster can take this one's place only across a break, so each break and each recovery prompts a look. */
  #connect(context: KubeContext): Connection {
    const connection = new Connection(context, () => this.requestUpdate());
    let wasBroken = false;
    connection.cluster.on("status", ({ behind }) => {
      const isBroken = behind.some(({ status }) => status.error || status.state === "stale");
      if (isBroken || wasBroken) this.#lookAgain();
      wasBroken = isBroken;
    });
    return connection;
  }

  async #show(state: PageState): Promise<void> {
    const closesDetails = this.#state.selected && !state.selected;
    this.#places.note(this.#state);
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

  readonly #flipView: Shell["flipView"] = (view) => this.#navigate(this.#places.flip(this.#state, view));

  readonly #open = (dialog: DialogName | undefined): void => {
    this.#dialog = dialog && { name: dialog };
    this.requestUpdate();
    // A CRD may have been installed since.
    if (dialog === "kinds") void this.#connection?.discover();
  };

  #onKey(event: KeyboardEvent): void {
    if (!isShortcut(event) || this.#match !== "same") return;
    const [state, navigate, open] = [this.#state, this.#navigate, this.#open];
    const showTab = (tab: string): unknown => state.selected && navigate({ tab });
    const actions: Record<string, () => unknown> = {
      "/": () => this.#mainView?.focus(),
      ":": () => open("kinds"),
      "?": () => open("keys"),
      "!": () => this.#flipView("problems"),
      n: () => open("namespaces"),
      l: () => this.querySelector<HTMLElement>("[name=selector]")?.focus(),
      p: () => navigate({ problems: !state.problems }),
      w: () => navigate({ wide: !state.wide }),
      t: () => navigate({ timeline: !state.timeline }),
      o: () => this.#flipView("overview"),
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
    const context = findContext(this.#site, this.#state);
    if (context?.url !== this.#connection?.context.url) {
      this.#connection?.close();
      this.#connection = context && this.#connect(context);
    }
    const identity = this.#connection?.identity;
    this.#match = context ? compare(this.#state, identity) : "unproven";
    if (!context || !identity || this.#match !== "same") return;
    // The address bar must be a link to this view for someone with another default namespace or context.
    const cluster = identity.cluster || this.#state.cluster;
    this.#state = { ...this.#state, context: context.name ?? "", cluster, server: identity.server };
    this.#shownServer = identity.server;
    const url = writeState(this.#state);
    if (url !== location.search) history.replaceState(null, "", url);
  }

  protected override updated(): void {
    const { view, resource, namespace, selected } = this.#state;
    const where = this.#state.context;
    document.title = [selected, view || resource, selected ? "" : namespace, where, "kubetide"]
      .filter(Boolean)
      .join(" · ");
  }

  protected override render(): unknown {
    const [state, connection] = [this.#state, this.#connection];
    if (!connection || this.#match === "other" || this.#match === "unproven") {
      const wasShown = this.#shownServer === state.server && state.server !== "";
      return html`<main>${elsewhereNotice(state, this.#site, this.#match, wasShown)}</main>`;
    }
    const shell: Shell = {
      state,
      connection,
      navigate: this.#navigate,
      flipView: this.#flipView,
      open: this.#open,
    };
    const timeline = html`<kt-timeline role="region" aria-label="Timeline" .shell=${shell}></kt-timeline>`;
    const detail = html`<kt-detail role="region" aria-label="Details" .shell=${shell}></kt-detail>`;
    const panes = html`<kt-outage .shell=${shell}></kt-outage>
      <kt-missing-namespaces .shell=${shell}></kt-missing-namespaces>
      <div class="panes">
        <div class="stack">${mainView(shell)}${state.timeline ? timeline : nothing}</div>
        ${state.selected ? detail : nothing}
      </div>`;
    const instead =
      this.#match === "same" ? badAddressNotice(shell) : notice(PATHS.spinner, "Connecting…", "");
    // Each context gets new panes, so that nothing of one cluster shows under another's name.
    return html`
      ${topBar(shell, this.#site)} ${sideBar(shell)}
      <main>${queryBar(shell)}${instead ? html`<div class="panes">${instead}</div>` : keyed(connection, panes)}</main>
      ${keyed(this.#dialog, this.#openDialog(shell))}
    `;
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
