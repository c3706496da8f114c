import { TableElement } from "./table.js";
import type { KubetideSelection, KubetideTable, KubetideView } from "./types.js";

export type { KubetideSelection, KubetideTable, KubetideView };

declare global {
  interface HTMLElementTagNameMap {
    "kubetide-table": KubetideTable;
  }
  interface GlobalEventHandlersEventMap {
    "kubetide-select": CustomEvent<KubetideSelection>;
    "kubetide-view": CustomEvent<KubetideView>;
  }
}

// A server has no registry, and a page may load two copies of this module.
if (typeof customElements !== "undefined" && !customElements.get("kubetide-table")) {
  customElements.define("kubetide-table", TableElement);
}
