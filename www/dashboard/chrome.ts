import { html, nothing, type TemplateResult } from "lit";
import { icon, iconButton, PATHS } from "./icons.js";
import { showContext } from "./identity.js";
import { COMMON_KINDS, isCustom, nameOf } from "./kinds.js";
import { link, type Shell } from "./shell.js";
import type { Site } from "./site.js";
import { NO_SELECTION, showKind, splitNamespaces } from "./state.js";

const MAX_CUSTOM_KINDS = 8;

const viewLink = (shell: Shell, view: string, label: unknown): TemplateResult =>
  link(shell, showKind(shell.state, "pods", view), label, shell.state.view === view);

export function sideBar(shell: Shell): TemplateResult {
  const { state, connection } = shell;
  const { kinds } = connection;
  const shown = connection.kindOf(state.resource);
  const current = state.view ? "" : shown ? nameOf(shown, kinds) : state.resource;
  const custom = kinds.filter(isCustom).slice(0, MAX_CUSTOM_KINDS);
  const groups = { ...COMMON_KINDS, Custom: custom.map((kind) => [nameOf(kind, kinds), kind.kind] as const) };
  const sections = Object.entries(groups).map(([title, items]) => {
    const links = items
      .filter(([resource]) => kinds.length === 0 || connection.kindOf(resource))
      .map(([resource, label]) => link(shell, showKind(state, resource), label, resource === current));
    return links.length ? html`<p>${title}</p>${links}` : nothing;
  });
  return html`<nav aria-label="Kinds">
    ${viewLink(shell, "problems", html`${icon(PATHS.alert)}Problems`)} ${viewLink(shell, "overview", html`${icon(PATHS.cells)}Overview`)}
    ${sections}
    <button type="button" class="quiet all-kinds" @click=${() => shell.open("kinds")}>All kinds <kbd aria-hidden="true">:</kbd></button>
  </nav>`;
}

function contextChoice({ connection, navigate }: Shell, { contexts }: Site): TemplateResult {
  const shown = connection.context;
  if (contexts.length === 1) return html`<span class="context">${shown.name ?? location.host}</span>`;
  const change = (event: Event): void => {
    const chosen = contexts[(event.target as HTMLSelectElement).selectedIndex] ?? shown;
    navigate({ ...NO_SELECTION, ...showContext(chosen), namespace: chosen.namespace ?? "" });
  };
  // A select would cut off the end of a long name, which tells clusters apart. So it lies unseen over the text.
  return html`<span class="context choice">
    <span aria-hidden="true">${shown.name}</span>${icon(PATHS.chevron)}
    <select aria-label="Context" @change=${change}>
      ${contexts.map((context) => html`<option .selected=${context.name === shown.name}>${context.name}</option>`)}
    </select>
  </span>`;
}

export function topBar(shell: Shell, site: Site): TemplateResult {
  const demo = html`<span class="demo"><strong>Demo</strong> <span>A simulated cluster: nothing here is real.</span></span>`;
  return html`<header>
    <h1><span class="logo">${icon(PATHS.waves)}</span><span class="brand">kubetide</span></h1>
    ${site.demo && !site.first.name ? nothing : contextChoice(shell, site)}
    ${site.demo ? demo : nothing}
    <span class="narrow-only">${viewLink(shell, "problems", "Problems")}</span>
    <span class="read-only">${icon(PATHS.eye)}Read-only</span>
    ${iconButton(PATHS.question, "Show the keys", () => shell.open("keys"))}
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
  const clear = iconButton(PATHS.close, `Clear the ${label.slice(0, -1).toLowerCase()} selector`, () =>
    navigate({ [name]: "" }),
  );
  return html`<div class="field selector">
    <label for=${name}>${label}</label>
    <input
      id=${name}
      name=${name}
      placeholder="e.g. ${example}"
      autocomplete="off"
      autocapitalize="off"
      spellcheck="false"
      .value=${state[name]}
      @change=${(event: Event) => navigate({ [name]: input(event).value.trim() })}
      @keydown=${onKey}
    />
    ${state[name] ? clear : nothing}
  </div>`;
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
  const { state, connection, open, flipView } = shell;
  const kind = connection.kindOf(state.resource);
  const namespaces = splitNamespaces(state.namespace);
  const where =
    namespaces.length > 2 ? `${namespaces[0]} and ${namespaces.length - 1} more` : namespaces.join(", ");
  const oneKind = state.view !== "problems";
  const clusterWide = oneKind && kind?.namespaced === false;
  const overview = state.view === "overview";
  const selectors = html`${selectorBox(shell, "selector", "Labels", "app=web")}
    ${selectorBox(shell, "field-selector", "Fields", "metadata.name=web")}`;
  return html`<div class="query">
    <button type="button" class="field" aria-haspopup="dialog" @click=${() => open("kinds")}>
      <span>Kind</span> <strong>${oneKind ? (kind?.kind ?? state.resource) : "Several"}</strong>${icon(PATHS.chevron)}
    </button>
    <button type="button" class="field" aria-haspopup="dialog" ?disabled=${clusterWide} @click=${() => open("namespaces")}>
      <span>Namespace</span> <strong>${clusterWide ? "Cluster-wide" : where || "All"}</strong>${icon(PATHS.chevron)}
    </button>
    ${oneKind ? selectors : nothing}
    <div class="switches">
      ${oneKind ? toggle(shell, "problems", "Problems only") : nothing}
      ${state.view ? nothing : toggle(shell, "wide", "Wide")} ${toggle(shell, "timeline", "Timeline")}
      <button type="button" class="quiet narrow-only" role="switch" aria-checked=${overview} @click=${() => flipView("overview")}>Overview</button>
    </div>
  </div>`;
}
