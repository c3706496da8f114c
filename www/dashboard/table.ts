import { html, nothing, type TemplateResult } from "lit";
import type {
  KubetideColumn,
  KubetideRow,
  KubetideSelection,
  KubetideTable,
  KubetideView,
} from "../element/index.js";
import { sameItems } from "../lib/live/memo.js";
import { keyOf } from "../query/slot.js";
import { inOutage } from "./outage.js";
import { Pane } from "./pane.js";
import { chooseNamespace } from "./shell.js";
import { scopeOf, selectedRow, showObject } from "./state.js";
import { formatFigure, formatUsage, type Resource, type UsageQuery, UsageWatch } from "./usage.js";

/** The widget, tied to the page's state, with columns for usage where the cluster measures it. */
class TablePane extends Pane {
  /** The figures that `#columns` were made for. New columns make the widget draw again, and sort if it is by usage. */
  #figures: readonly unknown[] = [];
  #columns: (string | KubetideColumn)[] | undefined;
  /** Whether the last thing that the user pressed was a pointer, not a key. */
  #byPointer = false;

  readonly #usage = new UsageWatch(
    this,
    () => this.#usageQuery(),
    () => this.requestUpdate(),
  );

  get #widget(): KubetideTable | null {
    return this.querySelector("kubetide-table");
  }

  override focus(): void {
    this.#widget?.focus();
  }

  focusRows(): void {
    this.#widget?.focusRows();
  }

  #usageQuery(): UsageQuery | undefined {
    const { state, connection } = this.shell;
    const { group, plural } = connection.kindOf(state.resource) ?? {};
    if (group !== "" || (plural !== "pods" && plural !== "nodes")) return undefined;
    const { namespace, labelSelector } = scopeOf(state);
    return {
      connection,
      plural,
      options: { namespace: plural === "pods" ? namespace : undefined, labelSelector },
    };
  }

  #usageColumns(): (string | KubetideColumn)[] | undefined {
    const { watch, status } = this.#usage.kept;
    const states = Object.values(status.namespaces ?? [status]).map(({ state }) => state);
    const figures = [status.state !== "syncing" && this.#usage.revision, states.join()];
    if (sameItems(figures, this.#figures)) return this.#columns;
    this.#figures = figures;
    const column = (name: string, resource: Resource): KubetideColumn => {
      const figureOf = (row: KubetideRow) => this.#usage.of(row.name, row.namespace)?.[resource];
      return {
        name,
        // With a `value`, each new figure would change its row's text for the filter.
        sortValue(row) {
          const figure = figureOf(row);
          return figure && formatUsage[resource](figure.amount);
        },
        render(row) {
          const figure = figureOf(row);
          return figure && formatFigure(resource, figure);
        },
      };
    };
    // A user who may not read metrics gets no empty columns.
    this.#columns = watch?.size ? ["*", column("CPU", "cpu"), column("Memory", "memory")] : undefined;
    return this.#columns;
  }

  #onView({ detail }: CustomEvent<KubetideView>): void {
    // A click on a header would leave the focus there, where the keys for the rows do nothing.
    if (this.#byPointer && detail.sort !== this.shell.state.sort) this.focusRows();
    this.shell.navigate(detail);
  }

  #onSelect({ detail }: CustomEvent<KubetideSelection>): void {
    const { state, navigate } = this.shell;
    navigate(showObject(state, state.resource, keyOf(detail), state.tab));
  }

  #notePress({ type }: Event): void {
    this.#byPointer = type === "pointerdown";
  }

  protected override render(): TemplateResult {
    const { state, connection } = this.shell;
    const clusterWide = connection.kindOf(state.resource)?.namespaced === false;
    const status = this.#widget?.status;
    return html`<kubetide-table
      class=${status && inOutage(status) ? `outage ${status.state}` : ""}
      .cluster=${connection.cluster}
      resource=${state.resource}
      namespace=${(!clusterWide && state.namespace) || nothing}
      selector=${state.selector}
      field-selector=${state["field-selector"]}
      ?wide=${state.wide}
      ?problems=${state.problems}
      .columns=${this.#usageColumns()}
      .filter=${state.filter}
      .sort=${state.sort}
      .selected=${selectedRow(state)}
      @pointerdown=${this.#notePress}
      @keydown=${this.#notePress}
      @kubetide-select=${this.#onSelect}
      @kubetide-view=${this.#onView}
      @kubetide-status=${() => this.requestUpdate()}
    ><span slot="forbidden">${clusterWide ? nothing : chooseNamespace(this.shell)}</span></kubetide-table>`;
  }
}

customElements.define("kt-table", TablePane);
