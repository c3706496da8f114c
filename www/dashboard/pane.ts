import { LitElement } from "lit";

/** A part of the dashboard. It has no shadow root, so that one style sheet serves them all. */
export class Pane extends LitElement {
  #timer: ReturnType<typeof setTimeout> | undefined;

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  /** Renders within `ms`, once, however often it is asked. */
  protected updateWithin(ms: number): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.requestUpdate();
    }, ms);
  }
}
