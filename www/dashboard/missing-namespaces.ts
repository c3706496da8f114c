import { html, nothing } from "lit";
import { icon, PATHS } from "./icons.js";
import { NamespaceList, noSuchNamespace } from "./namespace-list.js";
import { Pane } from "./pane.js";
import { link } from "./shell.js";
import { splitNamespaces } from "./state.js";

/** Says so if a chosen namespace does not exist, as with a mistyped link or after a deletion. */
class MissingNamespaces extends Pane {
  readonly #list = new NamespaceList(this, () =>
    this.shell.state.namespace ? this.shell.connection.cluster : undefined,
  );

  protected override render(): unknown {
    const chosen = splitNamespaces(this.shell.state.namespace);
    const missing = this.#list.missing(chosen);
    if (missing.length === 0) return nothing;
    const namespace = chosen.filter((name) => !missing.includes(name)).join(",");
    const mend = link(this.shell, { namespace }, namespace ? "Show only the others" : "Show all namespaces");
    return html`<p class="unread" role="status">${icon(PATHS.alert)}<span><strong>${noSuchNamespace(missing)}</strong> ${mend}</span></p>`;
  }
}

customElements.define("kt-missing-namespaces", MissingNamespaces);
