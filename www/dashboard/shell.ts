import { html, nothing, type TemplateResult } from "lit";
import type { KubeObject } from "../lib/index.js";
import { keyOf } from "../ui/row-index.js";
import type { Connection } from "./connection.js";
import { resourceOf } from "./kinds.js";
import { type PageState, showObject, writeState } from "./state.js";

export type DialogName = "kinds" | "namespaces" | "keys";

/** What every part of the page gets from the app. It is a new object whenever the state or the kinds change. */
export interface Shell {
  readonly state: PageState;
  readonly connection: Connection;
  /** `step` makes the change a step for the Back button, even if it is a small one. */
  navigate(change: Partial<PageState>, options?: { step: boolean }): void;
  open(dialog: DialogName): void;
}

/** Enough of an object to find it. */
export interface LinkTarget {
  readonly apiVersion?: string | undefined;
  readonly kind: string;
  readonly namespace?: string | undefined;
  readonly name: string;
}

export const referenceTo = ({ apiVersion, kind, metadata }: KubeObject): LinkTarget => ({
  apiVersion,
  kind,
  namespace: metadata.namespace,
  name: metadata.name,
});

/** A link to another state of the page. */
export function link(
  shell: Shell,
  change: Partial<PageState>,
  label: unknown,
  current = false,
): TemplateResult {
  const click = (event: MouseEvent): void => {
    // A modified click opens a new tab.
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    shell.navigate(change, { step: true });
  };
  const href = writeState({ ...shell.state, ...change });
  return html`<a href=${href} aria-current=${current ? "page" : nothing} @click=${click}>${label}</a>`;
}

/** The change that opens the details of any object. */
export function showReference(
  { state, connection }: Shell,
  target: LinkTarget,
  tab = "",
): Partial<PageState> {
  const { resource, namespaced } = resourceOf(target, connection.kinds);
  const key = keyOf({ namespace: namespaced ? target.namespace : undefined, name: target.name });
  return showObject(state, resource, key, tab);
}

export const objectLink = (shell: Shell, target: LinkTarget, label: unknown = target.name): TemplateResult =>
  link(shell, showReference(shell, target), label);

/** The way on for a user whose rights cover only some namespaces. */
export const chooseNamespace = ({ open }: Shell): TemplateResult =>
  html`<button type="button" class="primary" @click=${() => open("namespaces")}>Choose a namespace</button>`;
