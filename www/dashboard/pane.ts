import { LitElement } from "lit";
import { Pacer } from "../ui/pacer.js";

/** A part of the dashboard. It has no shadow root, so that one style sheet serves them all. */
export class Pane extends LitElement {
  /** For data that may change many times a second. */
  protected readonly pacer = new Pacer(() => this.requestUpdate());

  protected override createRenderRoot(): HTMLElement {
    return this;
  }
}
