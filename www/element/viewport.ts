/** Browsers cap an element's height, Firefox at about 17 million pixels. Longer lists scroll to scale. */
const MAX_EXTENT = 8_000_000;
/** Rows drawn beyond each edge, so that a scroll shows no gap before the next frame. */
const OVERSCAN = 8;
/** How far the scrollbar may drift from the truth, as a share of its distance to the nearer end. */
const MAX_DRIFT = 0.2;

/**
 * Which rows are on screen.
 *
 * The place in the list (`#offset`) is kept apart from the scrollbar (`#top`). When rows come or go above the
 * screen only the offset moves, so the rows stand still and no write to `scrollTop` cuts a scroll short.
 * Scrolling spends the difference in proportion, so that both reach an end together.
 */
export class Viewport {
  rowHeight = 32;
  /** The height left for rows. */
  height = 0;
  #count = 0;
  #offset = 0;
  #top = 0;
  #realigned = false;

  get extent(): number {
    return Math.min(this.#count * this.rowHeight, MAX_EXTENT);
  }

  get firstVisible(): number {
    return Math.floor(this.#offset / this.rowHeight);
  }

  get pageSize(): number {
    return Math.max(1, Math.floor(this.height / this.rowHeight) - 1);
  }

  get #maxOffset(): number {
    return Math.max(0, this.#count * this.rowHeight - this.height);
  }

  get #maxTop(): number {
    return Math.max(0, this.extent - this.height);
  }

  /** The rows to draw, and where in the scrolled content the first of them goes. */
  get window(): { from: number; to: number; y: number } {
    const from = Math.max(0, this.firstVisible - OVERSCAN);
    const to = Math.min(this.#count, Math.ceil((this.#offset + this.height) / this.rowHeight) + OVERSCAN);
    return { from, to, y: Math.round(from * this.rowHeight - this.#offset + this.#top) };
  }

  /** Returns whether the user scrolled, as opposed to `commit`. */
  scrolled(top: number): boolean {
    const moved = top - this.#top;
    if (top <= 0) this.#offset = 0;
    else if (top >= this.#maxTop - 1) this.#offset = this.#maxOffset;
    else if (moved < 0) this.#offset *= top / this.#top;
    else this.#offset += (moved * (this.#maxOffset - this.#offset)) / (this.#maxTop - this.#top);
    this.#top = Math.max(0, top);
    return Math.abs(moved) >= 1;
  }

  /** The list now has `count` rows, and `shift` more above the screen. At the very top, new rows come into view. */
  update(count: number, shift: number): void {
    this.#count = count;
    this.#moveTo(this.#offset > 0 ? this.#offset + shift * this.rowHeight : 0, MAX_DRIFT);
  }

  /** Scrolls just far enough to show this row. */
  reveal(index: number): void {
    const y = index * this.rowHeight;
    const offset = Math.min(y, Math.max(this.#offset, y + this.rowHeight - this.height));
    if (offset !== this.#offset) this.#moveTo(offset, 0);
  }

  /** Makes the next `commit` place the scrollbar, which a browser moves by itself for an element that is out of sight. */
  realign(): void {
    this.#realigned = true;
  }

  /** Call after drawing: moves the scrollbar, if it has to move. A hidden one cannot, so that waits. */
  commit(scroller: Element): void {
    if (!this.#realigned || scroller.clientHeight === 0) return;
    scroller.scrollTop = this.#top;
    this.#realigned = false;
  }

  #moveTo(offset: number, drift: number): void {
    this.#offset = Math.max(0, Math.min(offset, this.#maxOffset));
    const ideal = this.#maxOffset && (this.#offset * this.#maxTop) / this.#maxOffset;
    if (Math.abs(ideal - this.#top) < 1 + drift * Math.max(0, Math.min(this.#top, this.#maxTop - this.#top)))
      return;
    this.#top = Math.round(ideal);
    this.#realigned = true;
  }
}
