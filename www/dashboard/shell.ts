import { html, nothing, type TemplateResult } from "lit";
import { keyOf } from "../query/slot.js";
import type { Connection } from "./connection.js";
import { resourceOf } from "./kinds.js";
import type { SideView } from "./places.js";
import { type PageState, showObject, writeState } from "./state.js";

export type DialogName = "kinds" | "namespaces" | "keys";

/** What every part of the page gets from the app. It is a new object whenever the state or the kinds change. */
export interface Shell {
  readonly state: PageState;
  readonly connection: Connection;
  /** `step` makes the change a step for the Back button, even if it is a small one. */
  navigate(change: Partial<PageState>, options?: { step: boolean }): void;
  /** Opens this view or, if it is open, returns to what was shown before. */
  flipView(view: SideView): void;
  open(dialog: DialogName): void;
}

/** Enough of an object to find it. */
export interface LinkTarget {
  readonly apiVersion?: string | undefined;
  readonly kind: string;
  readonly namespace?: string | undefined;
  readonly name: string;
}

/** A link to another state of the page. `spoken` takes the label's place for a screen reader. */
export function link(
  shell: Shell,
  change: Partial<PageState>,
  label: unknown,
  current = false,
  spoken?: string,
): TemplateResult {
  const click = (event: MouseEvent): void => {
    // A modified click opens a new tab.
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    shell.navigate(change, { step: true });
  };
  const href = writeState({ ...shell.state, ...change });
  return html`<a href=${href} aria-current=${current ? "page" : nothing} aria-label=${spoken ?? nothing} @click=${click}>${label}</a>`;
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
