import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { whyUnread } from "../../ui/error-words.js";
import { formatCount, freshnessBadge, troubledNamespaces } from "../../ui/freshness.js";
import { HEALTH_LABELS, type Health, isProblem } from "../../ui/health.js";
import { healthMark } from "../../ui/icons.js";
import { neverLoaded, noRowsNotice, notice } from "../../ui/notice.js";
import { searchBox } from "../../ui/search-box.js";
import { TableRows } from "../../ui/table-rows.js";
import { icon, PATHS } from "../icons.js";
import { inOutage, outageNotice, refusalBanner } from "../outage.js";
import { Pane } from "../pane.js";
import { chooseNamespace, objectLink } from "../shell.js";
import { scopeOf, selectedRow, showObject, splitNamespaces } from "../state.js";
import { type Card, groupRows } from "./cards.js";
import * as layout from "./layout.js";
import { NodeHealths } from "./nodes.js";
import { paint } from "./paint.js";

const REDRAW_MS = 250;
const TIP_WIDTH = 340;
const TIP_FIELDS = ["Namespace", "Status", "Ready", "Restarts", "Age", "Node"];

/** Every pod as a cell. It reads the same table as the widget, so the two share a watch and agree on health. */
class Overview extends Pane {
  readonly #changed = (): void => {
    this.#outdated = true;
    this.redraw.request(REDRAW_MS);
  };
  readonly #nodes = new NodeHealths(this, () => this.shell.connection.cluster, this.#changed);
  readonly #table = new TableRows(this, {
    query: () => ({
      cluster: this.shell.connection.cluster,
      resource: "pods",
      options: scopeOf(this.shell.state),
    }),
    arrangement: () => ({
      wide: true,
      namespace: true,
      sort: this.#group,
      filter: this.shell.state.filter,
      problems: this.shell.state.problems,
    }),
    changed: this.#changed,
  });
  readonly #resizes = new ResizeObserver(() => requestAnimationFrame(() => this.#measure()));
  #board = layout.arrange([], 0);
  /** Where to scroll once the board has its new height. */
  #scrollTo: number | undefined;
  #outdated = true;
  /** Whether all pods had been read when the cards were last made. */
  #hadAllPods = false;
  #arrangedAt = 0;
  #box = { top: 0, width: 0, height: 0 };
  /** The key of the pod under the pointer or the keyboard. */
  #pointed: string | undefined;

  /** It outlasts the details, whose closing moves the cards too. */
  #lastSelected = "";

  get #group(): string {
    return this.shell.state.group === "namespace" ? "namespace" : "node";
  }

  get #hasAllPods(): boolean {
    const { status } = this.#table;
    return status.state === "live" || (status.state === "stale" && troubledNamespaces(status).length === 0);
  }

  get #scroller(): HTMLElement {
    return this.querySelector(".board") ?? this;
  }

  override focus(): void {
    this.querySelector("input")?.focus();
  }

  focusRows(): void {
    this.#scroller.focus();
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
    // On a phone the details hide the board, which should come back as it was.
    if (width === 0) return;
    if (width !== this.#box.width) this.#arrangedAt = 0;
    this.#box = { top, width, height };
    this.requestUpdate();
  }

  #place(key: string | undefined): layout.Place | undefined {
    return layout.placeOf(this.#board, this.#table.rows.shown.byKey.get(key ?? ""));
  }

  /** The selected pod, if it is on screen. It holds still when the cards move, as they do when the details open. */
  #anchor(): { key: string; y: number } | undefined {
    const key = this.#lastSelected;
    const place = this.#place(key);
    const y = place ? layout.cellY(this.#board, place.card, place.index) : Number.NaN;
    const { top, height } = this.#box;
    return y + this.#board.pitch > top && y < top + height ? { key, y } : undefined;
  }

  /** Grouping reads every pod, so it keeps to its own pace however fast the user scrolls. */
  #arrange(): void {
    const hasAllPods = this.#hasAllPods;
    this.#outdated ||= hasAllPods !== this.#hadAllPods;
    const due =
      this.#arrangedAt === 0 || (this.#outdated && performance.now() - this.#arrangedAt >= REDRAW_MS);
    if (!due) {
      if (this.#outdated) this.redraw.request(REDRAW_MS);
      return;
    }
    const { state } = this.shell;
    const cards = groupRows(this.#table.rows.shown, {
      byNode: this.#group === "node",
      filter: state.filter,
      problemsOnly: state.problems,
      nodes: this.#nodes.byName,
      hasAllPods,
      isWholeCluster: !(state.namespace || state.selector || state["field-selector"]),
    });
    this.#hadAllPods = hasAllPods;
    const anchor = this.#anchor();
    this.#board = layout.arrange(cards, this.#box.width);
    const place = this.#place(anchor?.key);
    const moved = anchor && place ? layout.cellY(this.#board, place.card, place.index) - anchor.y : 0;
    if (moved) {
      this.#scrollTo = Math.max(0, this.#box.top + moved);
      this.#box = { ...this.#box, top: this.#scrollTo };
    }
    this.#outdated = false;
    this.#arrangedAt = performance.now();
  }

  protected override update(changed: Map<string, unknown>): void {
    if (changed.has("shell")) this.#arrangedAt = 0;
    this.#lastSelected = selectedRow(this.shell.state) || this.#lastSelected;
    this.#arrange();
    super.update(changed);
  }

  protected override updated(): void {
    if (this.#scrollTo !== undefined) {
      this.#scroller.scrollTop = this.#scrollTo;
      this.#scrollTo = undefined;
      // The browser may have stopped short, at the end of the board.
      this.#measure();
    }
    const [canvas, legend] = [this.querySelector("canvas"), this.querySelector(".legend")];
    const outlined = [this.#place(selectedRow(this.shell.state)), this.#place(this.#pointed)];
    if (canvas && legend) paint(canvas, { ...this.#box, board: this.#board, legend, outlined });
  }

  protected override render(): TemplateResult {
    const { kept, rows, status } = this.#table;
    const { top, width, height } = this.#box;
    const cards = layout.cardsBetween(this.#board, top - height / 2, top + height * 1.5);
    const hasCards = this.#board.cards.length > 0;
    // The cards of nodes must not hide why there are no pods.
    const lacksPods = rows.shown.byKey.size === 0 && (!this.#hasAllPods || inOutage(status));
    return html`
      <div class="toolbar">${this.#controls()}${this.#legend()}${kept.watch ? freshnessBadge(status) : nothing}</div>
      ${this.#nodesUnread()} ${hasCards && lacksPods ? this.#notice() : nothing}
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
          @click=${(event: MouseEvent) => event.defaultPrevented || this.#open(this.#keyAt(event))}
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
        ${hasCards ? nothing : this.#notice()}
      </div>
      ${rows.shown.byKey.size === 0 && neverLoaded(status) ? nothing : refusalBanner(status, kept.retry)}
    `;
  }

  #nodesUnread(): unknown {
    const { status } = this.#nodes;
    if (!status.error || inOutage(status)) return nothing;
    return html`<p class="unread">${icon(PATHS.lock)}<span><strong>Not checked:</strong> nodes (${whyUnread(status.error)}).
      Those that are down, cordoned or empty are not marked.</span></p>`;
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
      value: this.shell.state.filter,
      change: (filter) => this.shell.navigate({ filter }),
      leave: () => this.#scroller.focus(),
    });
    return html`
      ${filterBox}
      <div class="segments" role="group" aria-label="Group by">${by("", "By node")}${by("namespace", "By namespace")}</div>
    `;
  }

  #groupBy(group: string): void {
    this.shell.navigate({ group });
    this.#scroller.scrollTo(0, 0);
  }

  #legend(): TemplateResult {
    const { counts } = this.#table.rows.shown;
    const entry = (health: Health): TemplateResult =>
      html`<span ?hidden=${counts[health] === 0}>
        <span class="swatch ${health}"><span class="mark ${health}"></span></span>
        ${formatCount(counts[health])} ${health === "unknown" ? health : HEALTH_LABELS[health].toLowerCase()}
      </span>`;
    return html`<span class="tally legend">${(["ok", "waiting", "failing", "unknown", "done"] as const).map(entry)}</span>`;
  }

  #card(card: Card): TemplateResult {
    const { name, isNode, trouble, pods, total, x, y, height } = card;
    const size = total === undefined ? "" : [...new Set([pods.length, total])].map(formatCount).join(" of ");
    const count = (health: "failing" | "waiting") =>
      card[health]
        ? html`<span class=${health}>${healthMark(health)}${formatCount(card[health])}</span>`
        : nothing;
    return html`<div class="card ${trouble ? `troubled ${trouble.state}` : ""}" .style=${`left:${x}px;top:${y}px;width:${this.#board.cardWidth}px;height:${height}px`}>
      <h2>${isNode ? objectLink(this.shell, { apiVersion: "v1", kind: "Node", name }) : name}</h2>
      <span class="counts">${count("failing")}${count("waiting")}<span class="size">${size}</span></span>
      ${trouble ? html`<p>${trouble.reason}</p>` : nothing}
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
    const reason = isProblem(row.health) && this.#table.rows.shown.layout.judge.reason?.(row.entry);
    return html`<div class="tip" .style=${`left:${left}px;max-width:${TIP_WIDTH}px;${side}`}>
      <strong>${healthMark(row.health)}${row.entry.name}</strong>
      ${reason ? html`<p>${reason}</p>` : nothing}
      <dl aria-live="off">${facts}</dl>
    </div>`;
  }

  #notice(): TemplateResult {
    const { filter, namespace, selector, problems } = this.shell.state;
    const { status, rows } = this.#table;
    if (inOutage(status)) return outageNotice();
    const nodes = this.#nodes.status;
    const awaitsNodes = problems && nodes.state !== "live" && !nodes.error;
    if ((this.#outdated && rows.shown.view.size) || awaitsNodes)
      return notice(PATHS.spinner, "Loading pods…", "");
    if (rows.shown.view.size) return notice(PATHS.search, "No problem is among these pods", "");
    const subject = {
      resource: "pods",
      namespaces: namespace ? splitNamespaces(namespace) : undefined,
      selectors: [selector, this.shell.state["field-selector"]].filter(Boolean),
    };
    const clear = (): void => this.shell.navigate({ filter: "" });
    return noRowsNotice(this.#table, subject, { text: filter, clear }, chooseNamespace(this.shell));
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
    const { state, navigate } = this.shell;
    if (selected) navigate(showObject(state, "pods", selected, state.tab));
  }

  #onKey(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || event.ctrlKey || event.altKey || event.metaKey) return;
    const from = this.#place(this.#pointed) ?? this.#place(selectedRow(this.shell.state));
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
