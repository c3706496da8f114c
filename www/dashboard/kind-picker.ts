import { html } from "lit";
import type { ResourceInfo } from "../lib/index.js";
import { nameOf, searchKinds } from "./kinds.js";
import { type Choice, Picker } from "./picker.js";

class KindPicker extends Picker {
  static override properties = { ...Picker.properties, kinds: {}, problem: {}, pick: {} };
  declare kinds: readonly ResourceInfo[];
  /** Why discovery failed. */
  declare problem: string | undefined;
  declare pick: (resource: string) => void;

  protected readonly label = "Choose a kind";
  protected readonly placeholder = "Kind, plural or short name";

  protected choices(text: string): Choice[] {
    const found = searchKinds(text, this.kinds).map((kind) => ({
      value: nameOf(kind, this.kinds),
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
    this.pick(value);
  }

  protected footer(): unknown {
    if (this.problem) return `The kinds could not be listed, so type a name. ${this.problem}`;
    return html`<kbd>↑↓</kbd> move <kbd>Enter</kbd> show <kbd>Esc</kbd> close`;
  }
}

customElements.define("kt-kind-picker", KindPicker);
