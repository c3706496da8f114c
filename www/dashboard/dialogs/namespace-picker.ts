import { html } from "lit";
import { NamespaceList, noSuchNamespace } from "../namespace-list.js";
import { NO_SELECTION, splitNamespaces } from "../state.js";
import { type Choice, type Gesture, Picker } from "./picker.js";

const NAME = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
/** How people ask for all namespaces, here and in kubectl. */
const ALL = /^(\*|-a|-{0,2}all([- ]?namespaces)?)$/;

class NamespacePicker extends Picker {
  protected readonly label = "Choose namespaces";
  protected readonly placeholder = "Namespace";

  readonly #list = new NamespaceList(this, () => this.shell.connection.cluster);

  /** Whether a box has been ticked or cleared. From then on, a choice adds to the others. */
  #ticking = false;

  get #chosen(): string[] {
    return splitNamespaces(this.shell.state.namespace);
  }

  protected choices(text: string): Choice[] {
    const chosen = this.#chosen;
    const used = this.shell.connection.usedNamespaces;
    for (const name of chosen) used.add(name);
    const listed = this.#list.names;
    const missing = this.#list.missing(chosen);
    const known = [...new Set([...listed, ...(listed.length ? chosen : used)])].sort();
    const wanted = text.toLowerCase();
    const choices: Choice[] = known
      .filter((name) => name.includes(wanted))
      .sort((a, b) => Number(b.startsWith(wanted)) - Number(a.startsWith(wanted)))
      .map((name) => ({
        value: name,
        label: name,
        checked: chosen.includes(name),
        note: missing.includes(name) ? "does not exist" : "",
      }));
    const all = { value: "", label: "All namespaces", checked: chosen.length === 0 };
    const meansAll = !wanted || (ALL.test(wanted) && !listed.includes(wanted));
    if (meansAll) return [all, ...choices];
    if (all.label.toLowerCase().startsWith(wanted)) choices.push(all);

    const names = splitNamespaces(wanted);
    const mayExist = names.every((name) => NAME.test(name)) && this.#list.missing(names).length === 0;
    if (known.includes(wanted) || !names.length || !mayExist) return choices;
    const typed = { value: names.join(","), label: names.join(", "), note: "as typed", checked: false };
    // Without a list to complete from, what was typed is most likely meant in full.
    return listed.length ? [...choices, typed] : [typed, ...choices];
  }

  protected choose(value: string, how: Gesture, text: string): void {
    const chosen = this.#chosen;
    if (how === "tick" || (how === "click" && this.#ticking)) {
      this.#ticking = true;
      if (chosen.includes(value)) this.#pick(chosen.filter((name) => name !== value));
      else this.#pick(value ? [...chosen, value] : []);
      return;
    }
    this.close();
    if (!this.#ticking) this.#pick([value]);
    else if (text) this.#pick(value ? [...chosen, value] : []);
  }

  #pick(names: readonly string[]): void {
    this.shell.navigate({ ...NO_SELECTION, namespace: splitNamespaces(names.join(",")).join(",") });
  }

  protected footer(text: string): unknown {
    const missing = this.choices(text).length ? [] : this.#list.missing(splitNamespaces(text.toLowerCase()));
    if (missing.length) return html`<p role="status">${noSuchNamespace(missing)}</p>`;
    const { error } = this.#list.status;
    const why =
      error?.code === "forbidden" ? "You may not list namespaces" : "Namespaces could not be listed";
    return html`${error ? html`<p>${why}, so type the names, with commas between.</p>` : ""}
      <kbd>Enter</kbd> ${this.#ticking ? "done" : "only this"} <kbd>Space</kbd> add or remove`;
  }
}

customElements.define("kt-namespace-picker", NamespacePicker);
