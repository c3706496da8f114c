import { html } from "lit";
import type { Cluster } from "../lib/index.js";
import { Feed } from "../ui/feed.js";
import { type Choice, Picker } from "./picker.js";
import { splitNamespaces } from "./state.js";

const NAME = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

/** Names that have been used in this tab, for those who may not list namespaces. */
const used = new Set<string>();

class NamespacePicker extends Picker {
  static override properties = { ...Picker.properties, cluster: {}, chosen: {}, pick: {} };
  declare cluster: Cluster;
  /** Names with commas between, or "" for all. */
  declare chosen: string;
  declare pick: (namespaces: string) => void;

  protected readonly label = "Choose namespaces";
  protected readonly placeholder = "Namespace";

  readonly #feed = new Feed(this, {
    query: () => ({ cluster: this.cluster, resource: "namespaces", options: { as: "metadata", select: [] } }),
    restart: (watch) => watch?.on("batch", () => this.requestUpdate()),
  });

  protected choices(text: string): Choice[] {
    const chosen = splitNamespaces(this.chosen);
    for (const name of chosen) used.add(name);
    const listed = this.#feed.watch?.entries().map(({ name }) => name) ?? [];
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

  protected choose(value: string, add: boolean): void {
    if (!add || !value) {
      if (!add) this.close();
      this.pick(value);
      return;
    }
    const chosen = splitNamespaces(this.chosen);
    const next = chosen.includes(value) ? chosen.filter((name) => name !== value) : [...chosen, value];
    this.pick(splitNamespaces(next.join(",")).join(","));
  }

  protected footer(): unknown {
    const { error } = this.#feed.status;
    const why =
      error?.code === "forbidden" ? "You may not list namespaces" : "Namespaces could not be listed";
    return html`${error ? html`<p>${why}, so type the names, with commas between.</p>` : ""}
      <kbd>Enter</kbd> only this <kbd>Space</kbd> add or remove`;
  }
}

customElements.define("kt-namespace-picker", NamespacePicker);
