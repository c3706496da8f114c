import { html, nothing, type TemplateResult } from "lit";
import { HEALTH_LABELS, type Health } from "./health.js";

export const PATHS = {
  search: "M7 12A5 5 0 1 0 7 2a5 5 0 0 0 0 10zm3.6-1.4L14 14",
  lock: "M3.5 7h9v7h-9zm2 0V4.5a2.5 2.5 0 0 1 5 0V7",
  empty: "M2 9l2-6h8l2 6v4H2zm0 0h3.5l1 1.5h3l1-1.5H14",
  question: "M8 14.5a6.5 6.5 0 1 0 0-13 6.5 6.5 0 0 0 0 13zM6 6.3a2 2 0 1 1 3 1.7c-.6.4-1 .7-1 1.3m0 2.2v.01",
  alert: "M8 2l6.5 11.5h-13zm0 4.5v3m0 2v.01",
  spinner: "M8 2a6 6 0 1 1-6 6",
  check: "M3 8.5l3.2 3.2L13 4.5",
} as const;

export const icon = (path: string): TemplateResult =>
  html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${path}></path></svg>`;

/** A shape as well as a colour for each health, and a word for screen readers. */
export const healthMark = (health: Health, reason?: string): TemplateResult =>
  html`<span class="mark ${health}" role="img" aria-label=${HEALTH_LABELS[health]} title=${reason ?? nothing}></span>`;
