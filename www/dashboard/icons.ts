import { html, type TemplateResult } from "lit";
import { icon, PATHS as SHARED } from "../ui/icons.js";

export const PATHS = {
  ...SHARED,
  waves: "M2 6q3-3.5 6 0t6 0M2 11q3-3.5 6 0t6 0",
  chevron: "M4.5 6.5L8 10l3.5-3.5",
  close: "M4 4l8 8m0-8l-8 8",
  cells: "M2.5 2.5h4v4h-4zm7 0h4v4h-4zm-7 7h4v4h-4zm7 0h4v4h-4z",
  clock: "M8 14A6 6 0 1 0 8 2a6 6 0 0 0 0 12zM8 5v3l2 1.5",
  pause: "M5.5 3.5v9m5-9v9",
  play: "M5 3l8 5-8 5z",
  copy: "M5.5 5.5h8v8h-8zm-3 5v-8h8",
  eye: "M1.5 8q6.5-9 13 0-6.5 9-13 0zM8 9.5a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3z",
} as const;

export const iconButton = (path: string, label: string, click: (event: Event) => void): TemplateResult =>
  html`<button type="button" class="quiet square" aria-label=${label} title=${label} @click=${click}>
    ${icon(path)}
  </button>`;

export { icon };
