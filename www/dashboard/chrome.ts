import { html, nothing, type TemplateResult } from "lit";
import type { ResourceInfo } from "../lib/index.js";
import { icon, iconButton, PATHS } from "./icons.js";
import { COMMON_KINDS, findKind, isCustom, nameOf } from "./kinds.js";
import type { Settings } from "./settings.js";
import { type Navigate, type State, splitNamespaces } from "./state.js";

export type DialogName = "kinds" | "namespaces" | "keys";

/** What the bars around the main view need of the app. */
export interface Shell {
  readonly state: State;
  readonly settings: Settings;
  readonly kinds: readonly ResourceInfo[];
  readonly navigate: Navigate;
  href(change: Partial<State>): string;
  open(dialog: DialogName): void;
}

const MAX_CUSTOM_KINDS = 8;

/** What belongs to one kind does not carry over to the next. */
export function showKind(state: State, resource: string, view = ""): Partial<State> {
  if (resource === state.resource) return { view };
  return { resource, view, selected: "", sort: "", filter: "", "field-selector": "" };
}

function link(shell: Shell, change: Partial<State>, current: boolean, label: unknown): TemplateResult {
  const click = (event: MouseEvent): void => {
    // A modified click opens a new tab.
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    shell.navigate(change);
  };
  return html`<a href=${shell.href(change)} aria-current=${current ? "page" : nothing} @click=${click}>${label}</a>`;
}

export function sideBar(shell: Shell): TemplateResult {
  const { state, kinds } = shell;
  const shown = findKind(state.resource, kinds);
  const current = state.view === "overview" ? "" : shown ? nameOf(shown, kinds) : state.resource;
  const custom = kinds.filter(isCustom).slice(0, MAX_CUSTOM_KINDS);
  const groups = { ...COMMON_KINDS, Custom: custom.map((kind) => [nameOf(kind, kinds), kind.kind] as const) };
  const sections = Object.entries(groups).map(([title, items]) => {
    const links = items
      .filter(([resource]) => kinds.length === 0 || findKind(resource, kinds))
      .map(([resource, label]) => link(shell, showKind(state, resource), resource === current, label));
    return links.length ? html`<p>${title}</p>${links}` : nothing;
  });
  return html`<nav aria-label="Kinds">
    ${link(shell, showKind(state, "pods", "overview"), !current, html`${icon(PATHS.cells)}Overview`)} ${sections}
    <button type="button" class="quiet all-kinds" @click=${() => shell.open("kinds")}>All kinds <kbd aria-hidden="true">:</kbd></button>
  </nav>`;
}

export function topBar({ settings, open }: Shell): TemplateResult {
  const demo = html`<span class="demo"><strong>Demo</strong> <span>A simulated cluster: nothing here is real.</span></span>`;
  return html`<header>
    <h1><span class="logo">${icon(PATHS.waves)}</span>kubetide</h1>
    ${settings.demo ? demo : html`<span class="context">${settings.context ?? location.host}</span>`}
    <span class="read-only">${icon(PATHS.eye)}Read-only</span>
    ${iconButton(PATHS.question, "Show the keys", () => open("keys"))}
  </header>`;
}

function selectorBox(
  { state, navigate }: Shell,
  name: "selector" | "field-selector",
  label: string,
  example: string,
) {
  const input = (event: Event): HTMLInputElement => event.target as HTMLInputElement;
  const onKey = (event: KeyboardEvent): void => {
    if (event.key !== "Escape") return;
    input(event).value = state[name];
    input(event).blur();
  };
  return html`<label class="field">
    <span>${label}</span>
    <input
      name=${name}
      placeholder="e.g. ${example}"
      autocomplete="off"
      autocapitalize="off"
      spellcheck="false"
      .value=${state[name]}
      @change=${(event: Event) => navigate({ [name]: input(event).value.trim() })}
      @keydown=${onKey}
    />
  </label>`;
}

function toggle(
  { state, navigate }: Shell,
  name: "problems" | "wide" | "timeline",
  label: string,
): TemplateResult {
  const flip = (): void => navigate({ [name]: !state[name] });
  return html`<button type="button" class="quiet" role="switch" aria-checked=${state[name]} @click=${flip}>${label}</button>`;
}

export function queryBar(shell: Shell): TemplateResult {
  const { state, kinds, open, navigate } = shell;
  const kind = findKind(state.resource, kinds);
  const namespaces = splitNamespaces(state.namespace);
  const where =
    namespaces.length > 2 ? `${namespaces[0]} and ${namespaces.length - 1} more` : namespaces.join(", ");
  const clusterWide = kind?.namespaced === false;
  const overview = state.view === "overview";
  const flipView = (): void => navigate(showKind(state, "pods", overview ? "" : "overview"));
  return html`<div class="query">
    <button type="button" class="field" aria-haspopup="dialog" @click=${() => open("kinds")}>
      <span>Kind</span> <strong>${kind?.kind ?? state.resource}</strong>${icon(PATHS.chevron)}
    </button>
    <button type="button" class="field" aria-haspopup="dialog" ?disabled=${clusterWide} @click=${() => open("namespaces")}>
      <span>Namespace</span> <strong>${clusterWide ? "Cluster-wide" : where || "All"}</strong>${icon(PATHS.chevron)}
    </button>
    ${selectorBox(shell, "selector", "Labels", "app=web")}
    ${selectorBox(shell, "field-selector", "Fields", "metadata.name=web")}
    <div class="switches">
      ${toggle(shell, "problems", "Problems only")} ${overview ? nothing : toggle(shell, "wide", "Wide")}
      ${toggle(shell, "timeline", "Timeline")}
      <button type="button" class="quiet narrow-only" role="switch" aria-checked=${overview} @click=${flipView}>Overview</button>
    </div>
  </div>`;
}
