import { html } from "lit";
import { nameOf, searchKinds } from "../kinds.js";
import { showKind } from "../state.js";
import { type Choice, Picker } from "./picker.js";

class KindPicker extends Picker {
  protected readonly label = "Choose a kind";
  protected readonly placeholder = "Kind, plural or short name";

  protected choices(text: string): Choice[] {
    const { kinds } = this.shell.connection;
    const found = searchKinds(text, kinds).map((kind) => ({
      value: nameOf(kind, kinds),
      label: kind.kind,
      note: [kind.plural, ...kind.shortNames, [kind.group, kind.version].filter(Boolean).join("/")].join(
        " · ",
      ),
    }));
    // Discovery may be broken or behind, and the watch itself explains a name that it does not know.
    return found.length || !text ? found : [{ value: text, label: text, note: "try this name" }];
  }

  protected choose(value: string): void {
    this.close();
    this.shell.navigate(showKind(this.shell.state, value));
  }

  protected footer(): unknown {
    if (this.shell.connection.discoveryFailed) return "The kinds could not be listed, so type a name.";
    return html`<kbd>↑↓</kbd> move <kbd>Enter</kbd> show <kbd>Esc</kbd> close`;
  }
}

customElements.define("kt-kind-picker", KindPicker);
