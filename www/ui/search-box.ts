import { html, type TemplateResult } from "lit";
import { icon, PATHS } from "./icons.js";

export interface SearchBox {
  readonly label: string;
  readonly placeholder?: string;
  readonly value: string;
  change(value: string): void;
  /** Moves the focus to the results. `toChoose` is false when the user only wants out of the box. */
  leave(toChoose: boolean): void;
}

/** A filter over a list. ↓ and Enter go to the list; Escape clears the text, and then leaves. */
export function searchBox({
  label,
  placeholder = "Filter",
  value,
  change,
  leave,
}: SearchBox): TemplateResult {
  const onKey = (event: KeyboardEvent): void => {
    if (event.isComposing) return;
    if (event.key === "Escape" && value) change("");
    else if (event.key === "Escape") leave(false);
    else if (event.key === "ArrowDown" || event.key === "Enter") leave(true);
    else return;
    event.preventDefault();
  };
  return html`<label class="search">
    ${icon(PATHS.search)}
    <input
      part="filter"
      type="search"
      placeholder=${placeholder}
      aria-label=${label}
      autocomplete="off"
      spellcheck="false"
      .value=${value}
      @input=${(event: Event) => change((event.target as HTMLInputElement).value)}
      @keydown=${onKey}
    />
  </label>`;
}
