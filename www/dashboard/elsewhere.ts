import { html, type TemplateResult } from "lit";
import { notice } from "../ui/notice.js";
import { PATHS } from "./icons.js";
import { findContext, type Match, showContext } from "./identity.js";
import type { Site } from "./site.js";
import { type PageState, writeState } from "./state.js";

function title({ context }: PageState, wasShown: boolean): string {
  if (!wasShown) return `This link is for ${context ? `the context “${context}”` : "one particular cluster"}`;
  return `${context ? `The cluster of “${context}”` : "This page's cluster"} is gone from this address`;
}

function whatIsHere(state: PageState, site: Site, match: Match): string {
  const { name } = findContext(site, state) ?? site.first;
  if (site.demo) return "kubetide shows the demo here.";
  const verdict = match === "other" ? "is another cluster" : "is not known to be the same cluster";
  if (!name) return `What answers at ${location.host} ${verdict}.`;
  if (name === state.context) return `What “${name}” leads to here ${verdict}.`;
  return `kubetide shows “${name}” here, which ${verdict}.`;
}

/** Takes the place of the whole page while the state's cluster is not served. `wasShown` if this tab has shown it. */
export function elsewhereNotice(
  state: PageState,
  site: Site,
  match: Match,
  wasShown: boolean,
): TemplateResult {
  const links = site.contexts.map(
    (context) =>
      html`<a href=${writeState({ ...state, ...showContext(context) })}>Open it in ${context.name ?? location.host}</a>`,
  );
  const cure = `Start ${site.first.name ? "kubetide" : "the proxy"} on the right cluster, and this page opens by itself.`;
  const text = `${whatIsHere(state, site, match)} ${cure}`;
  return html`<div role="alert">${notice(PATHS.question, title(state, wasShown), text, links)}</div>`;
}
