import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Cluster } from "../lib/index.js";
import { formatCount, freshnessBadge, freshnessBanner } from "../ui/freshness.js";
import { HEALTH_LABELS, type Health } from "../ui/health.js";
import { healthMark, PATHS } from "../ui/icons.js";
import { neverLoaded, noRowsNotice, notice } from "../ui/notice.js";
import type { Row } from "../ui/row-index.js";
import { searchBox } from "../ui/search-box.js";
import { TableFeed } from "../ui/table-feed.js";
import * as layout from "./overview-layout.js";
import { paint } from "./overview-paint.js";
import { Pane } from "./pane.js";
import { type Navigate, type State, scopeOf, splitNamespaces } from "./state.js";

const REDRAW_MS = 250;
const TIP_WIDTH = 340;
const TIP_FIELDS = ["Namespace", "Status", "Ready", "Restarts", "Age", "Node"];

/** Every pod as a cell. It reads the same table as the widget, so the two share a watch and agree on health. */
class Overview extends Pane {
  static override properties = { cluster: {}, state: {}, navigate: {}, ifForbidden: {} };
  declare cluster: Cluster;
  declare state: State;
  declare navigate: Navigate;
  declare ifForbidden: unknown;

  readonly #table = new TableFeed(this, {
    query: () => ({ cluster: this.cluster, resource: "pods", options: scopeOf(this.state) }),
    arrangement: () => ({ ...this.state, wide: true, namespace: true, sort: this.#group }),
    changed: () => {
      this.#outdated = true;
      this.pacer.request(REDRAW_MS);
    },
  });
  readonly #resizes = new ResizeObserver(() => requestAnimationFrame(() => this.#measure()));
  #board = layout.arrange([], 0);
  #outdated = true;
  #arrangedAt = 0;
  #box = { top: 0, width: 0, height: 0 };
  /** The key of the pod under the pointer or the keyboard. */
  #pointed: string | undefined;

  get #group(): string {
    return this.state.group === "namespace" ? "namespace" : "node";
  }

  get #scroller(): HTMLElement {
    return this.querySelector(".board") ?? this;
  }

  override focus(): void {
    this.querySelector("input")?.focus();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#resizes.disconnect();
  }

  protected override firstUpdated(): void {
    this.#resizes.observe(this.#scroller);
  }

  #measure(): void {
    const { scrollTop: top, clientWidth: width, clientHeight: height } = this.#scroller;
    if (width !== this.#box.width) this.#arrangedAt = 0;
    this.#box = { top, width, height };
    this.requestUpdate();
  }

  #place(key: string | undefined): layout.Place | undefined {
    return layout.placeOf(this.#board, this.#table.rows.shown.byKey.get(key ?? ""));
  }

  /** Grouping reads every pod, so it keeps to its own pace however fast the user scrolls. */
  #arrange(): void {
    const due =
      this.#arrangedAt === 0 || (this.#outdated && performance.now() - this.#arrangedAt >= REDRAW_MS);
    if (!due) {
      if (this.#outdated) this.pacer.request(REDRAW_MS);
      return;
    }
    const { view, sortedBy } = this.#table.rows.shown;
    const nameOf = (row: Row): string => {
      if (!sortedBy) return "All pods";
      return row.rank === undefined ? "Not scheduled" : sortedBy.steadyText(row.entry);
    };
    this.#board = layout.arrange(layout.groupRows(view.slice(0, view.size), nameOf), this.#box.width);
    this.#outdated = false;
    this.#arrangedAt = performance.now();
  }

  protected override update(changed: Map<string, unknown>): void {
    if (changed.has("state")) this.#arrangedAt = 0;
    this.#arrange();
    super.update(changed);
  }

  protected override updated(): void {
    const [canvas, legend] = [this.querySelector("canvas"), this.querySelector(".legend")];
    const outlined = [this.#place(this.state.selected), this.#place(this.#pointed)];
    if (canvas && legend) paint(canvas, { ...this.#box, board: this.#board, legend, outlined });
  }

  protected override render(): TemplateResult {
    const { feed, rows, status } = this.#table;
    const { top, width, height } = this.#box;
    const cards = layout.cardsBetween(this.#board, top - height / 2, top + height * 1.5);
    return html`
      <div class="toolbar">${this.#controls()}${this.#legend()}${feed.watch ? freshnessBadge(status) : nothing}</div>
      <div class="fill">
        <div
          class="board"
          tabindex="0"
          role="application"
          aria-label="Pods by ${this.#group}. Arrow keys move, Enter opens."
          @scroll=${this.#measure}
          @keydown=${this.#onKey}
          @pointermove=${(event: MouseEvent) => this.#point(this.#keyAt(event))}
          @pointerleave=${() => this.#point(undefined)}
          @blur=${() => this.#point(undefined)}
          @click=${(event: MouseEvent) => this.#open(this.#keyAt(event))}
        >
          <div class="cards" .style=${`height:${this.#board.height}px`}>
            ${repeat(
              cards,
              ({ name }) => name,
              (card) => this.#card(card),
            )}
            <canvas .style=${`top:${top}px;width:${width}px;height:${height}px`}></canvas>
          </div>
        </div>
        <div role="status">${this.#tip()}</div>
        ${this.#board.cards.length ? nothing : this.#notice()}
      </div>
      ${rows.shown.byKey.size === 0 && neverLoaded(status) ? nothing : freshnessBanner(status, feed.retry)}
    `;
  }

  #controls(): TemplateResult {
    const by = (group: string, label: string): TemplateResult =>
      html`<button
        type="button"
        aria-pressed=${this.#group === (group || "node")}
        @click=${() => this.#groupBy(group)}
      >${label}</button>`;
    const filterBox = searchBox({
      label: "Filter pods",
      value: this.state.filter,
      change: (filter) => this.navigate({ filter }),
      leave: () => this.#scroller.focus(),
    });
    return html`
      ${filterBox}
      <div class="segments" role="group" aria-label="Group by">${by("", "By node")}${by("namespace", "By namespace")}</div>
    `;
  }

  #groupBy(group: string): void {
    this.navigate({ group });
    this.#scroller.scrollTo(0, 0);
  }

  #legend(): TemplateResult {
    const { counts } = this.#table.rows.shown;
    const entry = (health: Health): TemplateResult =>
      html`<span ?hidden=${counts[health] === 0}>
        <span class="swatch ${health}"><span class="mark ${health}"></span></span>
        ${formatCount(counts[health])} ${HEALTH_LABELS[health].toLowerCase()}
      </span>`;
    return html`<span class="tally legend">${(["ok", "waiting", "failing", "done"] as const).map(entry)}</span>`;
  }

  #card(card: layout.Card): TemplateResult {
    const { name, pods, x, y, height } = card;
    const count = (health: "failing" | "waiting") =>
      card[health]
        ? html`<span class=${health}>${healthMark(health)}${formatCount(card[health])}</span>`
        : nothing;
    return html`<div class="card" .style=${`left:${x}px;top:${y}px;width:${this.#board.cardWidth}px;height:${height}px`}>
      <h2>${name}</h2>
      ${count("failing")}${count("waiting")}<span class="size">${formatCount(pods.length)}</span>
    </div>`;
  }

  #tip(): TemplateResult | typeof nothing {
    const place = this.#place(this.#pointed);
    const row = place?.card.pods[place.index];
    if (!place || !row) return nothing;
    const { top, width, height } = this.#box;
    const left = Math.max(0, Math.min(layout.cellX(this.#board, place.card, place.index), width - TIP_WIDTH));
    const y = layout.cellY(this.#board, place.card, place.index) - top;
    const side = y > height / 2 ? `bottom:${height - y + 6}px` : `top:${y + this.#board.pitch + 2}px`;
    const facts = TIP_FIELDS.flatMap((name) => {
      const field = this.#table.rows.shown.layout.fields.find((field) => field.name === name);
      return field ? html`<dt>${name}</dt><dd>${field.text(row.entry, Date.now())}</dd>` : [];
    });
    // The facts tick, so only the name and its health are read out.
    return html`<div class="tip" .style=${`left:${left}px;max-width:${TIP_WIDTH}px;${side}`}>
      <strong>${healthMark(row.health)}${row.entry.name}</strong>
      <dl aria-live="off">${facts}</dl>
    </div>`;
  }

  #notice(): TemplateResult {
    // These rows have yet to be grouped.
    if (this.#table.rows.shown.view.size) return notice(PATHS.spinner, "Loading pods…", "");
    const { filter, namespace, selector } = this.state;
    const subject = {
      resource: "pods",
      namespaces: namespace ? splitNamespaces(namespace) : undefined,
      selectors: [selector, this.state["field-selector"]].filter(Boolean),
    };
    const clear = (): void => this.navigate({ filter: "" });
    return noRowsNotice(this.#table, subject, { text: filter, clear }, this.ifForbidden);
  }

  #keyAt(event: MouseEvent): string | undefined {
    const { left, top } = this.#scroller.getBoundingClientRect();
    const place = layout.placeAt(this.#board, event.clientX - left, event.clientY - top + this.#box.top);
    return place?.card.pods[place.index]?.key;
  }

  #point(key: string | undefined): void {
    if (key === this.#pointed) return;
    this.#pointed = key;
    this.#scroller.classList.toggle("pointing", key !== undefined);
    this.requestUpdate();
  }

  #open(selected: string | undefined): void {
    if (selected) this.navigate({ selected });
  }

  #onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    const from = this.#place(this.#pointed) ?? this.#place(this.state.selected);
    const to = layout.step(this.#board, from, event.key);
    if (to) {
      const { top, height } = this.#box;
      const y = layout.cellY(this.#board, to.card, to.index);
      if (y < top || y + this.#board.pitch > top + height) this.#scroller.scrollTop = y - height / 2;
      this.#point(to.card.pods[to.index]?.key);
    } else if (event.key === "Enter" || event.key === " ") this.#open(this.#pointed);
    else return;
    event.preventDefault();
  }
}

customElements.define("kt-overview", Overview);
