import { html, nothing, type TemplateResult } from "lit";
import { formatCount } from "../ui/freshness.js";
import { healthMark, icon, PATHS } from "../ui/icons.js";
import type { RowIndex } from "../ui/row-index.js";

/** How many rows there are, and how many of those in view are problems. */
export function tally({ view, byKey, viewCounts: counts }: RowIndex): TemplateResult {
  const part = view.size === byKey.size ? "" : `${formatCount(view.size)} of `;
  const count = (health: "failing" | "waiting", words: string) =>
    counts[health]
      ? html`<span>${healthMark(health)}${formatCount(counts[health])} ${words}</span>`
      : nothing;
  return html`<span class="tally">
    <span part="count">${byKey.size ? `${part}${formatCount(byKey.size)} ${byKey.size === 1 ? "row" : "rows"}` : ""}</span>
    ${count("failing", "failing")}${count("waiting", "not ready")}
  </span>`;
}

/** What is wrong with `columns`, if anything. */
export function columnsBanner(mistakes: readonly string[]): TemplateResult | typeof nothing {
  if (mistakes.length === 0) return nothing;
  const text = mistakes.join(" ");
  return html`<div class="banner" part="banner">${icon(PATHS.alert)}<p tabindex="0" title=${text}>${text}</p></div>`;
}
