import type { Layout } from "../ui/fields.js";
import { allot, claimOf } from "./widths.js";

/** Kept beside a heading for the arrow that shows the order. */
const ARROW_EMS = 1.3;

/** The pixels that each row needs to know of a column. */
export interface Room {
  /** For its text. */
  readonly width: number;
  /** The boldest font among its cells, since a page may make some rows bold. */
  readonly font: string;
}

/** Present for each column that is too narrow for its longest text. */
export type Cuts = readonly (Room | undefined)[];

interface Measured {
  /** The widest text seen. It never shrinks, so that columns do not jitter. */
  text: number;
  charWidth: number;
  /** The width that the column was last given. */
  given?: number;
}

const fontSize = (element: Element): number => Number.parseFloat(getComputedStyle(element).fontSize);

function widestFont(cells: readonly Element[]): string {
  const [style] = cells
    .map((cell) => getComputedStyle(cell))
    .sort((a, b) => Number(b.fontWeight) - Number(a.fontWeight));
  return style ? `${style.fontWeight} ${style.fontSize} ${style.fontFamily}` : "";
}

/** The width of a cell's content, if nothing cut it. */
function naturalWidth(cell: Element, range: Range): number {
  const halves = cell.querySelectorAll(":scope > .split > span");
  if (halves.length > 0) return [...halves].reduce((width, half) => width + half.scrollWidth, 0);
  const content = cell.querySelector<HTMLElement>(":scope > :not(.mark)");
  if (content) return content.offsetWidth;
  const text = [...cell.childNodes].findLast((node) => node instanceof Text && node.length > 0);
  if (!text) return 0;
  range.selectNode(text);
  return range.getBoundingClientRect().width;
}

/**
 * Gives each column one width in pixels, for the header and every row. It measures what is drawn, so it holds
 * for any font, and for any style that the page puts on a part.
 */
export class Sizer {
  cuts: Cuts = [];
  /** The pixels by which the columns are wider than the table. */
  overflow = 0;
  #sheet: CSSStyleSheet | undefined;
  readonly #range = new Range();
  #css = "";
  #layout: Layout | undefined;
  #columns: Measured[] = [];

  /** Whether these columns have been measured with rows in them. */
  knows(layout: Layout): boolean {
    return layout === this.#layout && this.#columns.some(({ charWidth }) => charWidth > 0);
  }

  /** Call after drawing `layout`. Returns whether `cuts` or `overflow` has changed, so that it must be drawn again. */
  fit(scroller: HTMLElement, layout: Layout): boolean {
    const [head, ...rows] = scroller.querySelectorAll(".head, .rows > .row");
    if (!scroller.clientWidth || !head) return false;
    const room = scroller.clientWidth - Number.parseFloat(getComputedStyle(head).paddingLeft);
    if (layout !== this.#layout) this.#columns = layout.fields.map(() => ({ text: 0, charWidth: 0 }));
    this.#layout = layout;

    const needs = layout.fields.map((field, i) => {
      const column = this.#columns[i] as Measured;
      const heading = head.children[i] as HTMLElement;
      const cells = rows.flatMap((row) => row.children[i] ?? []);
      const length = layout.lengths[layout.searched.indexOf(field)] ?? 0;
      this.#measure(column, cells, layout.chosen[field.choice ?? -1]?.render ? 0 : length);
      const { paddingLeft, paddingRight } = getComputedStyle(cells[0] ?? heading);
      const padding = Number.parseFloat(paddingLeft) + Number.parseFloat(paddingRight);
      const title = (heading.querySelector("span")?.offsetWidth ?? 0) + ARROW_EMS * fontSize(heading);
      const want = Math.ceil(Math.max(column.text, title) + padding) + 2;
      // The page may have given the column's part a width of its own, or hidden it.
      const fixed = column.given !== undefined && Math.abs(heading.offsetWidth - column.given) > 1;
      return {
        column,
        padding,
        want,
        cells,
        claim: claimOf(field, fixed ? heading.offsetWidth : want, fixed),
      };
    });

    const claims = needs.map(({ claim }) => claim);
    const { widths, order } = allot(claims, room, fontSize(scroller));
    const cuts = needs.map(({ column, padding, want, cells, claim }, i) => {
      const width = widths[i] ?? want;
      if (!claim.fixed) column.given = width;
      return width < want - 1 ? { width: width - padding, font: widestFont(cells) } : undefined;
    });
    this.#style(scroller, order);
    const overflow = Math.max(0, widths.reduce((sum, width) => sum + width, 0) - room);
    if (overflow === this.overflow && JSON.stringify(cuts) === JSON.stringify(this.cuts)) return false;
    [this.cuts, this.overflow] = [cuts, overflow];
    return true;
  }

  /** Rows that are not drawn are known only by the `length` of the longest. */
  #measure(column: Measured, cells: readonly Element[], length: number): void {
    let longest = { length: 0, width: 0 };
    for (const cell of cells) {
      const drawn = { length: cell.textContent?.length ?? 0, width: naturalWidth(cell, this.#range) };
      column.text = Math.max(column.text, drawn.width);
      if (drawn.length > longest.length) longest = drawn;
    }
    if (longest.length === 0) return;
    const charWidth = longest.width / longest.length;
    // Small differences would only redraw the rows.
    if (Math.abs(charWidth - column.charWidth) > 0.5) column.charWidth = charWidth;
    column.text = Math.max(column.text, charWidth * length);
  }

  /** One sheet for all rows, so that a new width redraws none of them. A strict CSP allows it. */
  #style(scroller: HTMLElement, order: readonly number[]): void {
    const rules = this.#columns.map(
      ({ given }, i) =>
        `:is(.head,.rows>.row)>:nth-child(${i + 1}){width:${given}px;order:${order.indexOf(i)}}`,
    );
    if (rules.join("") === this.#css) return;
    this.#css = rules.join("");
    if (!this.#sheet) {
      const root = scroller.getRootNode() as ShadowRoot;
      this.#sheet = new CSSStyleSheet();
      root.adoptedStyleSheets = [...root.adoptedStyleSheets, this.#sheet];
    }
    this.#sheet.replaceSync(this.#css);
  }
}
