/** Runs a drawing in the next frame, but no sooner than a given time after the last, however often it is asked. */
export class Redraw {
  readonly #draw: () => void;
  #last = Number.NEGATIVE_INFINITY;
  #due = false;

  constructor(draw: () => void) {
    this.#draw = draw;
  }

  /** A hidden tab has no frames, so it draws once, when it is shown again. */
  request(gapMs: number): void {
    if (this.#due) return;
    this.#due = true;
    const inNextFrame = (): unknown =>
      requestAnimationFrame(() => {
        this.#due = false;
        this.#last = performance.now();
        this.#draw();
      });
    const wait = this.#last + gapMs - performance.now();
    if (wait > 0) setTimeout(inNextFrame, wait);
    else inNextFrame();
  }
}
