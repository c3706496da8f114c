import { html, type TemplateResult } from "lit";
import { Modal } from "./dialogs/modal.js";
import { iconButton, PATHS } from "./icons.js";

const KEYS: readonly (readonly [keys: string, meaning: string])[] = [
  ["/", "Filter; !word leaves rows out"],
  [":", "Choose a kind"],
  ["n", "Choose namespaces"],
  ["l", "Edit the label selector"],
  ["!", "Problems across all workloads"],
  ["p", "Problems only"],
  ["w", "Wide columns"],
  ["o", "Overview or table"],
  ["t", "Timeline of changes"],
  ["↑ ↓ j k", "Move between rows"],
  ["Enter", "Open the details"],
  ["s L y", "Its summary, logs or YAML"],
  ["c", "Copy the open object's YAML"],
  ["Esc", "Close, or clear the filter"],
  ["?", "Show these keys"],
];

const takesText = (target: unknown): boolean =>
  target instanceof HTMLInputElement || target instanceof HTMLSelectElement;

/** Whether the page may take this key press as a shortcut. */
export function isShortcut(event: KeyboardEvent): boolean {
  const target = event.composedPath()[0];
  if (event.defaultPrevented || event.isComposing || event.metaKey) return false;
  // Some layouts type these characters with AltGr, which reads as Ctrl and Alt together.
  if ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph")) return false;
  // A dialog that has just closed may keep the focus until the next frame.
  const inDialog = target instanceof Element && target.closest("dialog");
  return inDialog ? !inDialog.open : !takesText(target);
}

class KeyHelp extends Modal {
  protected readonly label = "Keys";

  protected content(): TemplateResult {
    const rows = KEYS.map(
      ([keys, meaning]) =>
        html`<dt>${keys.split(" ").map((key) => html`<kbd>${key}</kbd>`)}</dt><dd>${meaning}</dd>`,
    );
    return html`
      <div class="toolbar">
        <h2>Keys</h2>
        ${iconButton(PATHS.close, "Close", () => this.close())}
      </div>
      <dl>${rows}</dl>
    `;
  }
}

customElements.define("kt-key-help", KeyHelp);
