import { html } from "lit";
import { KeptWatch } from "../../ui/kept-watch.js";
import { NO_SELECTION, splitNamespaces } from "../state.js";
import { type Choice, type Gesture, Picker } from "./picker.js";

const NAME = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

class NamespacePicker extends Picker {
  protected readonly label = "Choose namespaces";
  protected readonly placeholder = "Namespace";

  readonly #kept = new KeptWatch(this, {
    query: () => ({
      cluster: this.shell.connection.cluster,
      resource: "namespaces",
      options: { as: "metadata", select: [] },
    }),
    restart: (watch) => watch?.on("batch", () => this.requestUpdate()),
  });

  /** Whether a box has been ticked or cleared. From then on, a choice adds to the others. */
  #ticking = false;

  get #chosen(): string[] {
    return splitNamespaces(this.shell.state.namespace);
  }

  protected choices(text: string): Choice[] {
    const chosen = this.#chosen;
    const used = this.shell.connection.usedNamespaces;
    for (const name of chosen) used.add(name);
    const listed = this.#kept.watch?.entries().map(({ name }) => name) ?? [];
    const known = [...new Set([...listed, ...(listed.length ? chosen : used)])].sort();
    const wanted = text.toLowerCase();
    const choices: Choice[] = known
      .filter((name) => name.includes(wanted))
      .sort((a, b) => Number(b.startsWith(wanted)) - Number(a.startsWith(wanted)))
      .map((name) => ({ value: name, label: name, checked: chosen.includes(name) }));
    if (!wanted) return [{ value: "", label: "All namespaces", checked: chosen.length === 0 }, ...choices];

    const names = splitNamespaces(wanted);
    if (known.includes(wanted) || !names.length || !names.every((name) => NAME.test(name))) return choices;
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
    else if (text) this.#pick([...chosen, value]);
  }

  #pick(names: readonly string[]): void {
    this.shell.navigate({ ...NO_SELECTION, namespace: splitNamespaces(names.join(",")).join(",") });
  }

  protected footer(): unknown {
    const { error } = this.#kept.status;
    const why =
      error?.code === "forbidden" ? "You may not list namespaces" : "Namespaces could not be listed";
    return html`${error ? html`<p>${why}, so type the names, with commas between.</p>` : ""}
      <kbd>Enter</kbd> ${this.#ticking ? "done" : "only this"} <kbd>Space</kbd> add or remove`;
  }
}

customElements.define("kt-namespace-picker", NamespacePicker);
