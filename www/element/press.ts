/** The rows stand still for no longer than this, in case the release is never heard. */
const LONGEST_PRESS_MS = 3000;
/** On a touch screen, the click comes a little after the release. */
const CLICK_DELAY_MS = 300;

/** A press on a row. A browser drops the click if what was pressed is replaced or moved meanwhile. */
export class Press {
  /** Present during a press. It resolves once the click has been handled. */
  ended: Promise<void> | undefined;

  begin(): void {
    this.ended ??= new Promise((resolve) => {
      const listening = new AbortController();
      const endAfter = (ms: number): unknown =>
        setTimeout(() => {
          if (listening.signal.aborted) return;
          listening.abort();
          this.ended = undefined;
          resolve();
        }, ms);
      const options = { capture: true, signal: listening.signal };
      for (const name of ["click", "auxclick", "contextmenu", "pointercancel", "keyup"])
        addEventListener(name, () => endAfter(0), options);
      addEventListener("pointerup", () => endAfter(CLICK_DELAY_MS), options);
      endAfter(LONGEST_PRESS_MS);
    });
  }
}
