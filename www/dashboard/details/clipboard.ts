const FEEDBACK_MS = 2000;

/** Copies text, and remembers for a moment how that went. */
export class Copier {
  readonly #changed: () => void;
  #last = { at: 0, outcome: "" };

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get outcome(): string {
    return Date.now() - this.#last.at < FEEDBACK_MS ? this.#last.outcome : "";
  }

  /** `show` gives the element that holds the same text, for when the user has to copy it. */
  async copy(text: string, show: () => Promise<Element | null> | Element | null): Promise<void> {
    let outcome = "Copied";
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      // There is no clipboard outside a secure context, or it was refused.
      const element = await show();
      if (element) getSelection()?.selectAllChildren(element);
      outcome = "Selected: copy it now";
    }
    this.#last = { at: Date.now(), outcome };
    this.#changed();
  }
}
