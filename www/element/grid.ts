import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import type { Field, Layout } from "../ui/fields.js";
import { HEALTH_LABELS } from "../ui/health.js";
import { healthMark } from "../ui/icons.js";
import { memoised } from "../ui/memo.js";
import type { Row, RowIndex } from "../ui/row-index.js";
import { cellContent } from "./cell.js";
import type { Cuts } from "./sizer.js";

/** As long as the animation in theme.ts. */
const FLASH_MS = 1500;

/** What all rows of one drawing have in common. */
export interface Look {
  readonly layout: Layout;
  readonly cuts: Cuts;
  /** Whether any row's health is known. */
  readonly marked: boolean;
  readonly now: number;
}

export interface RowState {
  readonly position: number;
  readonly selected: boolean;
  readonly active: boolean;
}

/** `Last Seen` gives `column-last-seen`, and `Port(s)` gives `column-port-s`. */
const partOf = memoised((name) => `column-${(name.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? []).join("-")}`);

export function header(index: RowIndex, sort: (field: Field) => void): TemplateResult {
  const order = index.direction === 1 ? "ascending" : "descending";
  const cells = index.layout.fields.map((field) => {
    const title = field.name.trim() ? html`<span>${field.name}</span>` : html`<i class="unseen">Actions</i>`;
    const button = html`<button
      type="button"
      title=${field.description || nothing}
      ?disabled=${index.byKey.size === 0}
      @click=${() => sort(field)}
    >${title}</button>`;
    return html`<div
      role="columnheader"
      part=${`heading ${partOf(field.name)}`}
      aria-sort=${field === index.sortedBy ? order : nothing}
    >${field.drawnOnly ? title : button}</div>`;
  });
  return html`<div class="head" role="row" part="header" aria-rowindex="1">${cells}</div>`;
}

/** Drawn again only when it changes, and once a second for its times. */
export function row(look: Look, item: Row, state: RowState): unknown {
  const { layout, cuts, marked, now } = look;
  const inputs = [layout, layout.chosen, cuts, marked, Math.floor(now / 1000), item, ...Object.values(state)];
  return guard(inputs, () => drawRow(look, item, state));
}

function drawCell({ layout, cuts, marked, now }: Look, item: Row, field: Field, i: number): TemplateResult {
  const { entry, health } = item;
  const text = field.text(entry, now);
  const column = layout.chosen[field.choice ?? -1];
  const kind = field.verdict ? "verdict" : /^<\w+>$/.test(text) ? "none" : "";
  const mark = () => healthMark(health, layout.judge.reason?.(entry) ?? HEALTH_LABELS[health]);
  return html`<div
    role="gridcell"
    part=${`cell ${partOf(field.name)}`}
    class=${kind}
    title=${cuts[i] && !column?.render ? text : nothing}
  >${i === 0 && marked ? guard([entry], mark) : nothing}${cellContent(entry, text, column, cuts[i])}</div>`;
}

function drawRow(look: Look, item: Row, { position, selected, active }: RowState): TemplateResult {
  // Two names for one animation: a second change restarts it by switching.
  const flash = look.now - item.changedAt < FLASH_MS ? ` changed flash${item.changes % 2}` : "";
  const states = `row ${item.health}${selected ? " selected" : ""}${flash ? " changed" : ""}`;
  return html`<div
    role="row"
    id="row-${position}"
    class="row ${item.health}${flash}${active ? " active" : ""}"
    part=${states}
    data-key=${item.key}
    aria-rowindex=${position + 2}
    aria-selected=${selected}
  >${look.layout.fields.map((field, i) => drawCell(look, item, field, i))}</div>`;
}
