import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import type { Field, Layout } from "../ui/fields.js";
import { healthMark } from "../ui/icons.js";
import type { Row, RowIndex } from "../ui/row-index.js";

/** As long as the animation in styles.ts. */
const FLASH_MS = 1500;
/** Longer text is cut, and shown whole in a tooltip. */
const MAX_CHARS = 64;
const MAX_LAST_CHARS = 120;

/** The CSS that gives every row the same columns. */
export function columnStyle({ fields, widths }: Layout): string {
  const tracks = fields.map(({ name }, i) => {
    const limit = i === fields.length - 1 ? MAX_LAST_CHARS : MAX_CHARS;
    const chars = Math.min(Math.max(widths[i] ?? 0, name.length + 2), limit);
    // Names are mostly lower case, which is narrower than the digit that `ch` measures.
    const width = `${name === "Name" ? Math.min(chars, Math.ceil(chars * 0.8) + 4) : chars}ch + ${i === 0 ? 42 : 20}px`;
    // On a narrow screen, the name must leave room for some status.
    const share = name === "Name" ? "max(52cqw, 100cqw - 420px)" : name === "Namespace" ? "28cqw" : "";
    return { chars, width: share ? `min(${width}, ${share})` : `calc(${width})` };
  });
  const columns = tracks.map(({ width, chars }) => `minmax(${width}, ${chars}fr)`).join(" ");
  return `--columns:${columns};min-width:calc(${tracks.map(({ width }) => width).join(" + ")})`;
}

export function header(index: RowIndex, sort: (field: Field) => void): TemplateResult {
  const order = index.direction === 1 ? "ascending" : "descending";
  const cells = index.layout.fields.map(
    (field) =>
      html`<div role="columnheader" aria-sort=${field === index.sortedBy ? order : nothing}><button
        type="button"
        title=${field.description || nothing}
        ?disabled=${index.byKey.size === 0}
        @click=${() => sort(field)}
      >${field.name}</button></div>`,
  );
  return html`<div class="head" role="row" part="header" aria-rowindex="1">${cells}</div>`;
}

export interface RowState {
  readonly position: number;
  readonly selected: boolean;
  readonly active: boolean;
  readonly now: number;
}

/** Drawn again only when it changes, and once a second for its times. */
export function row(layout: Layout, item: Row, state: RowState): unknown {
  const { position, selected, active, now } = state;
  const inputs = [layout, item, position, selected, active, Math.floor(now / 1000)];
  return guard(inputs, () => drawRow(layout, item, state));
}

function drawRow(layout: Layout, item: Row, state: RowState): TemplateResult {
  const { position, selected, active, now } = state;
  const cells = layout.fields.map((field, i) => {
    const text = field.text(item.entry, now);
    const kind = field.verdict
      ? "verdict"
      : field.name === "Name"
        ? "name"
        : /^<\w+>$/.test(text)
          ? "none"
          : "";
    const mark = i === 0 && layout.judge.column >= 0 ? healthMark(item.health) : nothing;
    const title = text.length > 12 ? text : nothing;
    return html`<div role="gridcell" part="cell" class=${kind} title=${title}>${mark}${text}</div>`;
  });
  // Two names for one animation: a second change restarts it by switching.
  const flash = now - item.changedAt < FLASH_MS ? ` changed flash${item.changes % 2}` : "";
  const states = `row ${item.health}${selected ? " selected" : ""}${flash ? " changed" : ""}`;
  return html`<div
    role="row"
    id="row-${position}"
    class="row ${item.health}${flash}${active ? " active" : ""}"
    part=${states}
    data-key=${item.key}
    aria-rowindex=${position + 2}
    aria-selected=${selected}
  >${cells}</div>`;
}
