import { type PageState, showKind } from "./state.js";

export type SideView = "problems" | "overview";

/** Remembers what was shown before Problems or the overview, so that leaving them returns there. */
export class Places {
  #table: PageState | undefined;
  /** The table or the overview. */
  #beforeProblems: PageState | undefined;

  /** To be called with each state that the page leaves. */
  note(state: PageState): void {
    if (state.view !== "problems") this.#beforeProblems = state;
    if (state.view === "") this.#table = state;
  }

  /** The change that opens this view or, if it is open, leaves it. */
  flip(state: PageState, view: SideView): Partial<PageState> {
    if (state.view !== view) return showKind(state, "pods", view);
    const last = view === "problems" ? this.#beforeProblems : this.#table;
    if (!last) return showKind(state, "pods");
    const { resource, sort, filter, selector } = last;
    const change = { ...showKind(state, resource, last.view), sort };
    // The overview and the table of pods share their filter and selectors.
    if (view === "overview" && resource === state.resource) return change;
    return { ...change, filter, selector, "field-selector": last["field-selector"] };
  }
}
