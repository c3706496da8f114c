import { html, type TemplateResult } from "lit";
import { Pane } from "../pane.js";

/** A dialog that opens as it enters the page, and closes on Escape or a click outside. */
export abstract class Modal extends Pane {
  static override properties = { ...Pane.properties, closed: { attribute: false } };
  /** Should take the dialog out of the page. */
  declare closed: () => void;

  protected abstract readonly label: string;
  protected abstract content(): TemplateResult;

  protected close(): void {
    this.querySelector("dialog")?.close();
  }

  protected override firstUpdated(): void {
    this.querySelector("dialog")?.showModal();
  }

  protected override render(): TemplateResult {
    const closeIfOutside = (event: Event): void => {
      if (event.target instanceof HTMLDialogElement) this.close();
    };
    return html`<dialog
      aria-label=${this.label}
      @close=${() => this.closed()}
      @click=${closeIfOutside}
    >${this.content()}</dialog>`;
  }
}
