import { html, nothing, type TemplateResult } from "lit";
import { icon, PATHS } from "../icons.js";
import { Modal } from "./modal.js";

export interface Choice {
  readonly value: string;
  readonly label: string;
  readonly note?: string;
  /** Present where several may be chosen. */
  readonly checked?: boolean;
}

/** How a choice was made: by Enter, by a click on its label, or by Space or a click on its box. */
export type Gesture = "enter" | "click" | "tick";

/** A cluster may have thousands of namespaces; typing finds the rest. */
const MAX_CHOICES = 200;

/** A search box over a list, in a dialog. */
export abstract class Picker extends Modal {
  #text = "";
  #at = 0;

  protected abstract readonly placeholder: string;
  protected abstract choices(text: string): Choice[];
  protected abstract choose(value: string, how: Gesture, text: string): void;
  protected abstract footer(text: string): unknown;

  protected content(): TemplateResult {
    const choices = this.choices(this.#text.trim()).slice(0, MAX_CHOICES);
    this.#at = Math.max(0, Math.min(this.#at, choices.length - 1));
    return html`
      <label class="search">
        ${icon(PATHS.search)}
        <input
          role="combobox"
          aria-label=${this.label}
          aria-controls="choices"
          aria-expanded=${choices.length > 0}
          aria-activedescendant=${choices.length ? `choice-${this.#at}` : nothing}
          placeholder=${this.placeholder}
          autocomplete="off"
          autocapitalize="off"
          spellcheck="false"
          .value=${this.#text}
          @input=${(event: Event) => this.#type((event.target as HTMLInputElement).value)}
          @keydown=${(event: KeyboardEvent) => this.#onKey(event, choices)}
        />
      </label>
      <div
        id="choices"
        role="listbox"
        aria-label=${this.label}
        aria-multiselectable=${choices[0]?.checked !== undefined}
        ?hidden=${choices.length === 0}
        @mousedown=${(event: Event) => event.preventDefault()}
      >
        ${choices.map((choice, i) => this.#option(choice, i))}
      </div>
      <div class="hint">${this.footer(this.#text.trim())}</div>
    `;
  }

  #option({ value, label, note, checked }: Choice, i: number): TemplateResult {
    const click = (event: Event): void =>
      this.choose(value, (event.target as Element).closest(".tick") ? "tick" : "click", this.#text.trim());
    const box = html`<span class="tick"><span>${checked ? icon(PATHS.check) : nothing}</span></span>`;
    return html`<div
      id="choice-${i}"
      role="option"
      class=${i === this.#at ? "current" : ""}
      aria-selected=${checked ?? i === this.#at}
      @click=${click}
    >
      ${checked === undefined ? nothing : box}<span class="label">${label}</span><span class="note">${note}</span>
    </div>`;
  }

  #type(text: string): void {
    this.#text = text;
    this.#at = 0;
    this.requestUpdate();
  }

  #onKey(event: KeyboardEvent, choices: readonly Choice[]): void {
    if (event.isComposing) return;
    const choice = choices[this.#at];
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[event.key];
    if (step) {
      this.#at = Math.max(0, Math.min(this.#at + step, choices.length - 1));
      this.querySelector(`#choice-${this.#at}`)?.scrollIntoView({ block: "nearest" });
      this.requestUpdate();
    } else if (event.key === "Enter" && choice) this.choose(choice.value, "enter", this.#text.trim());
    // After a comma, the user is typing a list, and a space is part of it.
    else if (event.key === " " && choice?.checked !== undefined && !this.#text.includes(",")) {
      this.choose(choice.value, "tick", this.#text.trim());
      if (this.#text) this.#type("");
    } else return;
    event.preventDefault();
  }
}
