import type { KubetideColumn, KubetideRow } from "../ui/column-types.js";
import { TableElement } from "./table.js";
import type { KubetideEvents, KubetideSelection, KubetideTable, KubetideView } from "./types.js";

export type { KubetideTableProps } from "./jsx.js";
export type { KubetideColumn, KubetideRow, KubetideSelection, KubetideTable, KubetideView };

declare global {
  interface HTMLElementTagNameMap {
    "kubetide-table": KubetideTable;
  }
  interface GlobalEventHandlersEventMap {
    "kubetide-select": CustomEvent<KubetideSelection>;
    "kubetide-view": CustomEvent<KubetideView>;
    "kubetide-status": KubetideEvents["kubetide-status"];
    "kubetide-deleted": KubetideEvents["kubetide-deleted"];
  }
}

// A server has no registry, and a page may load two copies of this module.
if (typeof customElements !== "undefined" && !customElements.get("kubetide-table")) {
  customElements.define("kubetide-table", TableElement);
}
