import { LitElement } from "lit";
import { Redraw } from "../ui/redraw.js";
import type { Shell } from "./shell.js";

/** A part of the dashboard. It has no shadow root, so that one style sheet serves them all. */
export class Pane extends LitElement {
  static override properties = { shell: { attribute: false } };
  declare shell: Shell;

  /** For data that may change many times a second. */
  protected readonly redraw = new Redraw(() => this.requestUpdate());

  protected override createRenderRoot(): HTMLElement {
    return this;
  }
}
