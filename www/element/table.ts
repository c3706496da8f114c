import { html, LitElement, nothing, type PropertyValues, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { type Cluster, connect, type Entry, KubetideError, type WatchStatus } from "../lib/index.js";
import { memoLast } from "../lib/live/memo.js";
import { failedStatus, isNews, makeStatus } from "../lib/live/status.js";
import { keyOf } from "../query/slot.js";
import { readColumns } from "../ui/columns.js";
import type { Field } from "../ui/fields.js";
import { freshnessBadge, freshnessBanner } from "../ui/freshness.js";
import { PATHS } from "../ui/icons.js";
import type { WatchQuery } from "../ui/kept-watch.js";
import { isGone } from "../ui/look-up.js";
import { neverLoaded, noRowsNotice, notice } from "../ui/notice.js";
import { Redraw } from "../ui/redraw.js";
import { Reprints } from "../ui/reprints.js";
import type { Row } from "../ui/row-index.js";
import { searchBox } from "../ui/search-box.js";
import { TableRows } from "../ui/table-rows.js";
import { theme } from "../ui/theme.js";
import { Controls, fromControl, rowOf } from "./controls.js";
import { Cursor } from "./cursor.js";
import { header, type Look, row } from "./grid.js";
import { columnsBanner, tally } from "./messages.js";
import { Press } from "./press.js";
import { schemeFor } from "./scheme.js";
import { Sizer } from "./sizer.js";
import { tableStyles } from "./styles.js";
import type { KubetideEvents, KubetideSelection, KubetideTable } from "./types.js";

/** The least time between drawings for new data. Every drawing takes time from a list that is loading. */
const LIVE_GAP_MS = 50;
const LOADING_GAP_MS = 250;
/** The least time between measurements of the columns. None is made during a scroll. */
const MEASURE_GAP_MS = 500;
/** In a table that is fewer rows high than this, a banner keeps to one line. */
const SHORT_ROWS = 12;

/** Some frameworks write a false flag as `wide="false"`. */
const FLAG = { converter: (value: string | null): boolean => value !== null && value !== "false" };

const clusters = new Map<string, Cluster>();

/** One cluster for each URL, so that equal tables share a connection. */
function clusterAt(url: string): Cluster {
  const href = url && new URL(url, document.baseURI).href.replace(/\/$/, "");
  const cluster = clusters.get(href) ?? connect(href ? { url: href } : {});
  clusters.set(href, cluster);
  return cluster;
}

function selectionOf({ name, namespace, uid, object }: Entry): KubetideSelection {
  return { apiVersion: object.apiVersion, kind: object.kind, namespace, name, uid };
}

const STOPPED = /* @__PURE__ */ makeStatus("stopped");

export class TableElement extends LitElement implements KubetideTable {
  static override styles = [theme, tableStyles];
  static override properties = {
    resource: {},
    namespace: {},
    selector: {},
    fieldSelector: { attribute: "field-selector" },
    url: {},
    wide: FLAG,
    problems: FLAG,
    filter: {},
    sort: {},
    selected: {},
    // A list counts as new each time it is set, since its functions may have new answers.
    columns: { hasChanged: (value: unknown, old: unknown) => value !== old || Array.isArray(value) },
    cluster: { attribute: false },
  };

  declare resource: KubetideTable["resource"];
  declare namespace: KubetideTable["namespace"];
  declare selector: KubetideTable["selector"];
  declare fieldSelector: KubetideTable["fieldSelector"];
  declare url: KubetideTable["url"];
  declare wide: KubetideTable["wide"];
  declare problems: KubetideTable["problems"];
  declare filter: KubetideTable["filter"];
  declare sort: KubetideTable["sort"];
  declare selected: KubetideTable["selected"];
  declare columns: KubetideTable["columns"];
  declare cluster: KubetideTable["cluster"];

  #columns = readColumns(undefined);
  readonly #table: TableRows = new TableRows(this, {
    query: () => this.#query(),
    arrangement: () => ({
      wide: Boolean(this.wide),
      namespace: this.#namespaces?.length !== 1,
      sort: this.sort ?? "",
      filter: this.filter ?? "",
      problems: Boolean(this.problems),
      chosen: this.#columns.list,
    }),
    changed: () =>
      this.#redraw.request(this.#table.kept.status.state === "live" ? LIVE_GAP_MS : LOADING_GAP_MS),
    cleared: () => this.#cursor.reset(this.selected),
    removed: (entry, byEvent) => {
      if (this.selected && keyOf(entry) === this.selected) void this.#tellIfDeleted(entry, byEvent);
    },
  });
  readonly #cursor: Cursor = new Cursor(this.#table.rows);
  readonly #reprints = new Reprints(this.#table);
  readonly #sizer = new Sizer();
  readonly #controls = new Controls();
  readonly #press = new Press();
  readonly #resizes = new ResizeObserver(() => this.#resized());
  readonly #redraw = new Redraw(() => this.requestUpdate());
  readonly #measuring = new Redraw(() => this.#fitColumns());
  /** The rows in the DOM, and how they were drawn. */
  #drawn: { rows: readonly Row[]; look: Look } | undefined;
  #scrolledAt = 0;
  #scrolledLeft = 0;
  #short = false;
  #scheme = "";
  readonly #failure = memoLast((mistake: string, resource: string) =>
    failedStatus(new KubetideError("invalid", mistake, { resource, retrying: false })),
  );
  #told: WatchStatus | undefined;
  /** The `selected` that the user's last choice gave, which needs no scrolling. */
  #chosenByUser: string | undefined;

  get status(): WatchStatus {
    const { watch, mistake } = this.#table.kept;
    if (mistake === undefined) return watch || !this.hasUpdated ? this.#table.status : STOPPED;
    return this.#failure(mistake, this.resource ?? "");
  }

  get #namespaces(): string[] | undefined {
    if (this.namespace === undefined || this.namespace === null) return undefined;
    return [...new Set(String(this.namespace).match(/[^\s,]+/g))];
  }

  get #scroller(): HTMLElement | null {
    return this.renderRoot.querySelector(".scroller");
  }

  #query(): WatchQuery | undefined {
    const namespaces = this.#namespaces;
    if (!this.resource || namespaces?.length === 0) return undefined;
    return {
      cluster: this.cluster ?? clusterAt(this.url ?? ""),
      resource: this.resource,
      options: {
        namespace: namespaces?.length === 1 ? namespaces[0] : namespaces,
        labelSelector: this.selector || undefined,
        fieldSelector: this.fieldSelector || undefined,
      },
    };
  }

  /** Goes to the filter box. `delegatesFocus` would do nothing while the focus is elsewhere in the element. */
  override focus(options?: FocusOptions): void {
    this.shadowRoot?.querySelector("input")?.focus(options);
  }

  focusRows(): void {
    this.#scroller?.focus();
  }

  override connectedCallback(): void {
    super.connectedCallback();
    if (this.hasUpdated) this.firstUpdated();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#resizes.disconnect();
    this.requestUpdate();
  }

  protected override firstUpdated(): void {
    if (!this.isConnected) return;
    for (const box of this.renderRoot.querySelectorAll(".scroller, .head")) this.#resizes.observe(box);
  }

  protected override scheduleUpdate(): Promise<unknown> | undefined {
    return this.#press.ended?.then(() => super.scheduleUpdate()) ?? void super.scheduleUpdate();
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has("columns")) this.#columns = readColumns(this.columns);
    if (["filter", "problems", "sort"].some((name) => changed.has(name))) this.#cursor.viewport.reveal(0);
    if (changed.has("selected") && this.selected !== this.#chosenByUser) this.#cursor.seek(this.selected);
    this.#chosenByUser = undefined;
    this.#controls.remember(this.renderRoot as ShadowRoot);
  }

  protected override updated(): void {
    const [scroller, drawn] = [this.#scroller, this.#drawn];
    if (scroller && drawn) {
      const { layout } = drawn.look;
      // New columns are fitted before they are painted.
      if (!this.#sizer.knows(layout)) this.#fitColumns();
      else if (performance.now() - this.#scrolledAt > MEASURE_GAP_MS) this.#measuring.request(MEASURE_GAP_MS);
      this.#cursor.viewport.commit(scroller);
      if (layout.chosen.some(({ href, render }) => href || render))
        this.#controls.settle(scroller, this.#cursor.current?.key);
      this.#reprints.check(drawn.rows);
    }
    const { status } = this;
    if (this.#told && !isNews(status, this.#told)) return;
    // The page shows words for its user. Those for its programmer name the options that may cure it.
    if (status.error && status.error.message !== this.#told?.error?.message)
      console.warn(status.error.message);
    this.#told = status;
    this.#fire("kubetide-status", status);
  }

  #fire<Name extends keyof KubetideEvents>(name: Name, detail: KubetideEvents[Name]["detail"]): void {
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
  }

  #fitColumns(): void {
    const [scroller, layout] = [this.#scroller, this.#drawn?.look.layout];
    if (!scroller || !layout || this.#press.ended) return;
    const scheme = schemeFor(this);
    if (this.#sizer.fit(scroller, layout) || scheme !== this.#scheme) this.requestUpdate();
    this.#scheme = scheme;
  }

  #resized(): void {
    const { viewport } = this.#cursor;
    const scroller = this.#scroller;
    const rowHeight = Number.parseFloat(getComputedStyle(scroller?.querySelector(".head") ?? this).height);
    if (!scroller?.clientHeight || !rowHeight) {
      viewport.realign();
      return;
    }
    viewport.rowHeight = rowHeight;
    viewport.height = Math.max(0, scroller.clientHeight - rowHeight);
    this.#short = this.clientHeight < SHORT_ROWS * rowHeight;
    // Drawing at once could add a scrollbar, which the observer would report as a loop.
    this.#redraw.request(0);
    this.#measuring.request(0);
  }

  protected override render(): TemplateResult {
    const { kept, rows, status, columnMistakes } = this.#table;
    this.#cursor.follow(status.state === "syncing" || rows.lag !== undefined);
    const short = this.#short ? "short" : "";
    const explained = rows.shown.byKey.size === 0 && neverLoaded(status);
    const more = this.#sizer.overflow - this.#scrolledLeft > 2 && rows.shown.view.size ? "more" : "";
    return html`<div class="frame" data-scheme=${this.#scheme || nothing}>
      <div class="toolbar" part="toolbar">
        ${this.#filterBox()} ${tally(rows.shown)} ${kept.watch ? freshnessBadge(status) : nothing}
      </div>
      <div class="main ${rows.shown.view.size ? "" : "bare"} ${short} ${more}">${this.#grid()}${this.#notice()}</div>
      <div class="messages ${short}">
        ${columnsBanner([...this.#columns.mistakes, ...columnMistakes])}
        ${explained ? nothing : freshnessBanner(status, kept.retry)}
      </div>
    </div>`;
  }

  #filterBox(): TemplateResult {
    return searchBox({
      label: "Filter rows",
      value: this.filter ?? "",
      change: (filter) => this.#change("filter", filter),
      leave: (toChoose) => {
        this.#scroller?.focus();
        if (toChoose) this.#cursor.moveTo(this.#cursor.viewport.firstVisible);
        this.requestUpdate();
      },
    });
  }

  #grid(): TemplateResult {
    const index = this.#table.rows.shown;
    const { viewport, active } = this.#cursor;
    const { from, to, y } = viewport.window;
    const items = index.view.slice(from, to);
    const activeAt = items.findIndex(({ key }) => key === active?.key);
    const marked = index.counts.unknown < index.byKey.size;
    const look = { layout: index.layout, cuts: this.#sizer.cuts, marked, now: Date.now() };
    this.#drawn = { rows: items, look };
    const draw = (item: Row, i: number): unknown =>
      row(look, item, { position: from + i, selected: item.key === this.selected, active: i === activeAt });
    // Styles are set as a property, since a strict CSP forbids the attribute.
    return html`<div
      class="scroller"
      part="scroller"
      role="grid"
      tabindex="0"
      aria-label=${this.resource || "Resources"}
      aria-rowcount=${index.view.size + 1}
      aria-busy=${this.#table.rows.lag !== undefined}
      aria-activedescendant=${activeAt < 0 ? nothing : `row-${from + activeAt}`}
      @scroll=${this.#onScroll}
      @keydown=${this.#onGridKey}
      @pointerdown=${this.#onPress}
      @click=${this.#onClick}
      @focusin=${this.#onFocus}
    >
      <div class=${marked ? "marked" : ""} role="rowgroup">
        ${header(index, (field) => this.#sortBy(field))}
        <div class="body" .style=${`height:${viewport.extent}px`}>
          <div class="rows" .style=${`transform:translateY(${y}px)`}>${repeat(items, ({ key }) => key, draw)}</div>
        </div>
      </div>
    </div>`;
  }

  #notice(): TemplateResult | typeof nothing {
    if (this.#table.rows.shown.view.size > 0) return nothing;
    if (!this.resource)
      return notice(PATHS.question, "No kind is chosen", "Set the resource attribute, to pods, say.");
    const namespaces = this.#namespaces;
    if (namespaces?.length === 0) {
      return notice(
        PATHS.question,
        "No namespace is chosen",
        "Name one, or remove the attribute to see them all.",
      );
    }
    const clear = (): void => {
      this.#change("filter", "");
      this.focus();
    };
    const selectors = [this.selector, this.fieldSelector].filter((text): text is string => Boolean(text));
    const hint = html`<slot name="forbidden">${namespaces ? "" : "Your rights may cover only some namespaces."}</slot>`;
    const subject = { resource: this.resource, namespaces, selectors };
    return noRowsNotice(this.#table, subject, { text: this.filter ?? "", clear }, hint);
  }

  #change(name: "filter" | "sort", value: string): void {
    this[name] = value;
    this.#fire("kubetide-view", { filter: this.filter ?? "", sort: this.sort ?? "" });
  }

  /** Ascending, then descending, then kubectl's order again. */
  #sortBy({ id }: Field): void {
    const sort = this.sort?.toLowerCase();
    this.#change("sort", sort === id ? `-${id}` : sort === `-${id}` ? "" : id);
  }

  #select(item: Row): void {
    this.#cursor.point(item);
    this.selected = this.#chosenByUser = item.key;
    this.requestUpdate();
    this.#fire("kubetide-select", selectionOf(item.entry));
  }

  /** A watch also says "deleted" of an object that has only ceased to match its selectors. */
  async #tellIfDeleted(entry: Entry, byEvent: boolean): Promise<void> {
    const { query } = this.#table.kept;
    if (!query) return;
    const certain = byEvent && !query.options.labelSelector && !query.options.fieldSelector;
    const gone = await (certain || isGone(query, entry));
    if (gone && keyOf(entry) === this.selected) this.#fire("kubetide-deleted", selectionOf(entry));
  }

  #rowAt(event: Event): Row | undefined {
    return this.#table.rows.shown.byKey.get(rowOf(event.target)?.dataset.key ?? "");
  }

  #onScroll(event: Event): void {
    const scroller = event.target as Element;
    this.#scrolledAt = performance.now();
    this.#scrolledLeft = Math.abs(scroller.scrollLeft);
    if (scroller.clientHeight > 0) this.#cursor.scrolled(scroller.scrollTop);
    this.requestUpdate();
  }

  #onPress(event: Event): void {
    if (rowOf(event.target)) this.#press.begin();
  }

  #onClick(event: Event): void {
    const item = this.#rowAt(event);
    if (item && !fromControl(event)) this.#select(item);
  }

  #onFocus(event: Event): void {
    const item = this.#rowAt(event);
    if (!item) return;
    this.#cursor.point(item);
    this.requestUpdate();
  }

  #onGridKey(event: KeyboardEvent): void {
    if (event.altKey || event.metaKey || event.defaultPrevented) return;
    if (event.ctrlKey && event.key !== "Home" && event.key !== "End") return;
    const onGrid = event.target === event.currentTarget;
    // A button is clicked when the space bar is released.
    if (event.key === " " && (event.target as Element).matches("button")) this.#onPress(event);
    const control = this.#controls.positionOf(event.target);
    // Headers and fields have their own uses for these keys.
    if (!onGrid && (control < 0 || !(event.target as Element).matches("a, button"))) return;
    const cursor = this.#cursor;
    const across = { ArrowRight: control + 1, ArrowLeft: control - 1, Escape: -1 }[event.key];
    if (cursor.step(event.key)) {
      if (!onGrid) this.#controls.focusNext(cursor.active?.key, control);
    } else if (across !== undefined) {
      // Where there is no control to go to, the arrows scroll sideways as usual.
      if (!this.#controls.move(event.currentTarget as HTMLElement, cursor.current?.key, control, across))
        return;
    } else if (event.key === "/") this.focus();
    else if (onGrid && (event.key === "Enter" || event.key === " ") && cursor.present)
      this.#select(cursor.present);
    else return;
    event.preventDefault();
    this.requestUpdate();
  }
}
