const CONTROL = "a[href], button, input, select, textarea, summary, [tabindex]";

export const rowOf = (target: EventTarget | null): HTMLElement | undefined =>
  (target instanceof Element && target.closest<HTMLElement>(".rows > .row")) || undefined;

const rowsOf = (scroller: Element): HTMLElement[] => [
  ...scroller.querySelectorAll<HTMLElement>(".rows > .row"),
];

const controlsOf = (row: Element | null | undefined): HTMLElement[] => [
  ...(row?.querySelectorAll<HTMLElement>(CONTROL) ?? []),
];

/** Whether an event began in a link or a control within a row, or in one of the page's own elements there. */
export function fromControl(event: Event): boolean {
  const path = event.composedPath();
  const inRow = path.slice(0, Math.max(0, path.indexOf(rowOf(event.target) as EventTarget)));
  return inRow.some(
    (node) => node instanceof Element && (node.matches(`${CONTROL}, label`) || node.shadowRoot),
  );
}

/** The keyboard's way to the links and buttons in the rows. */
export class Controls {
  /** The control to focus after the next drawing: its row's key, and its position among that row's controls. If
   * the `holder` of the focus still has it then, it keeps it. */
  #wanted: { key: string | undefined; position: number; holder?: Element | null } | undefined;

  /** Call before drawing, which may replace or move the control that has the focus. */
  remember(root: ShadowRoot): void {
    const holder = root.activeElement;
    const row = rowOf(holder);
    if (row) this.#wanted ??= { key: row.dataset.key, position: this.positionOf(holder), holder };
  }

  /** Where this control is among those of its row, or -1 for anything else. */
  positionOf(target: EventTarget | null): number {
    return controlsOf(rowOf(target)).indexOf(target as HTMLElement);
  }

  /** The next drawing focuses this control, or the grid itself if there is none at that position. */
  focusNext(key: string | undefined, position: number): void {
    this.#wanted = { key, position };
  }

  /** Moves the focus along one row, where position -1 is the grid itself. Returns whether it could. */
  move(scroller: HTMLElement, key: string | undefined, from: number, to: number): boolean {
    const target =
      to === -1 ? scroller : controlsOf(rowsOf(scroller).find((row) => row.dataset.key === key))[to];
    if (!target || from === to) return false;
    target.focus();
    return true;
  }

  /** Call after drawing. Tab stops at the controls of one row, so that it does not walk through all of them. */
  settle(scroller: HTMLElement, currentKey: string | undefined): void {
    const rows = rowsOf(scroller);
    for (const row of rows) {
      const tabIndex = row.dataset.key === currentKey ? "0" : "-1";
      for (const control of controlsOf(row))
        if (control.getAttribute("tabindex") !== tabIndex) control.setAttribute("tabindex", tabIndex);
    }
    const wanted = this.#wanted;
    this.#wanted = undefined;
    if (!wanted || wanted.holder === (scroller.getRootNode() as ShadowRoot).activeElement) return;
    const controls = controlsOf(rows.find((row) => row.dataset.key === wanted.key));
    const target = controls[Math.min(wanted.position, controls.length - 1)] ?? scroller;
    target.focus({ preventScroll: true });
  }
}
