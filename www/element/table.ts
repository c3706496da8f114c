import { html, LitElement, nothing, type PropertyValues, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { type Cluster, connect } from "../lib/index.js";
import type { Query } from "../ui/feed.js";
import type { Field } from "../ui/fields.js";
import { formatCount, freshnessBadge, freshnessBanner } from "../ui/freshness.js";
import { healthMark, PATHS } from "../ui/icons.js";
import { neverLoaded, noRowsNotice, notice } from "../ui/notice.js";
import { Pacer } from "../ui/pacer.js";
import type { Row } from "../ui/row-index.js";
import { searchBox } from "../ui/search-box.js";
import type { SortedList } from "../ui/sorted-list.js";
import { TableFeed } from "../ui/table-feed.js";
import { theme } from "../ui/theme.js";
import { columnStyle, header, row } from "./grid.js";
import { tableStyles } from "./styles.js";
import type { KubetideSelection, KubetideTable } from "./types.js";
import { Viewport } from "./viewport.js";

/** The least time between drawings for new data. Every drawing takes time from a list that is loading. */
const LIVE_GAP_MS = 50;
const LOADING_GAP_MS = 250;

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
  declare cluster: KubetideTable["cluster"];

  readonly #viewport = new Viewport();
  readonly #table: TableFeed = new TableFeed(this, {
    query: () => this.#query(),
    arrangement: () => ({
      wide: Boolean(this.wide),
      namespace: this.#namespaces?.length !== 1,
      sort: this.sort ?? "",
      filter: this.filter ?? "",
      problems: Boolean(this.problems),
    }),
    changed: () =>
      this.#pacer.request(this.#table.feed.status.state === "live" ? LIVE_GAP_MS : LOADING_GAP_MS),
  });
  readonly #resizes = new ResizeObserver(() => this.#measure());
  readonly #pacer = new Pacer(() => this.requestUpdate());
  /** The row that the keyboard is on. */
  #active: Row | undefined;
  /** The top row of the last drawing, which the next one holds still. */
  #anchor: { view: SortedList<Row>; row: Row | undefined; position: number } | undefined;

  get #namespaces(): string[] | undefined {
    if (this.namespace === undefined || this.namespace === null) return undefined;
    return [...new Set(String(this.namespace).match(/[^\s,]+/g))];
  }

  get #scroller(): HTMLElement | null {
    return this.renderRoot.querySelector(".scroller");
  }

  #query(): Query | undefined {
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
    this.#active = this.#anchor = undefined;
    this.requestUpdate();
  }

  protected override firstUpdated(): void {
    if (!this.isConnected) return;
    for (const box of this.renderRoot.querySelectorAll(".scroller, .head")) this.#resizes.observe(box);
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has("resource")) this.#active = undefined;
    if (["filter", "problems", "sort"].some((name) => changed.has(name))) this.#viewport.reveal(0);
  }

  protected override updated(): void {
    const scroller = this.#scroller;
    if (scroller) this.#viewport.commit(scroller);
  }

  #measure(): void {
    const scroller = this.#scroller;
    const rowHeight = Number.parseFloat(getComputedStyle(scroller?.querySelector(".head") ?? this).height);
    if (!scroller?.clientHeight || !rowHeight) return;
    this.#viewport.rowHeight = rowHeight;
    this.#viewport.height = Math.max(0, scroller.clientHeight - rowHeight);
    // Drawing at once could add a scrollbar, which the observer would report as a loop.
    this.#pacer.request(0);
  }

  /** Tells the viewport how many rows came or went above the screen since the last drawing. */
  #holdStill(): void {
    const { view } = this.#table.rows.shown;
    const anchor = this.#anchor;
    const shift = anchor?.row && anchor.view === view ? view.position(anchor.row) - anchor.position : 0;
    this.#viewport.update(view.size, shift);
    const position = this.#viewport.firstVisible;
    this.#anchor = { view, position, row: view.slice(position, position + 1)[0] };
  }

  protected override render(): TemplateResult {
    this.#holdStill();
    const { feed, rows, status } = this.#table;
    const explained = rows.shown.byKey.size === 0 && neverLoaded(status);
    return html`
      <div class="toolbar" part="toolbar">
        ${this.#filterBox()} ${this.#tally()} ${feed.watch ? freshnessBadge(status) : nothing}
      </div>
      <div class="main ${rows.shown.view.size ? "" : "bare"}">${this.#grid()}${this.#notice()}</div>
      ${explained ? nothing : freshnessBanner(status, feed.retry)}
    `;
  }

  #filterBox(): TemplateResult {
    return searchBox({
      label: "Filter rows",
      value: this.filter ?? "",
      change: (filter) => this.#change("filter", filter),
      leave: (toChoose) => {
        this.#scroller?.focus();
        if (toChoose) this.#moveTo(this.#viewport.firstVisible);
      },
    });
  }

  #tally(): TemplateResult {
    const { view, byKey, counts } = this.#table.rows.shown;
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

  #grid(): TemplateResult {
    const index = this.#table.rows.shown;
    const { from, to, y } = this.#viewport.window;
    const items = index.view.slice(from, to);
    const activeAt = items.findIndex(({ key }) => key === this.#active?.key);
    const now = Date.now();
    const draw = (item: Row, i: number): unknown =>
      row(index.layout, item, {
        position: from + i,
        selected: item.key === this.selected,
        active: i === activeAt,
        now,
      });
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
      @click=${this.#onClick}
    >
      <div class=${index.layout.judge.column < 0 ? "" : "marked"} role="rowgroup" .style=${columnStyle(index.layout)}>
        ${header(index, (field) => this.#sortBy(field))}
        <div class="body" .style=${`height:${this.#viewport.extent}px`}>
          <div .style=${`transform:translateY(${y}px)`}>${repeat(items, ({ key }) => key, draw)}</div>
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
    const detail = { filter: this.filter ?? "", sort: this.sort ?? "" };
    this.dispatchEvent(new CustomEvent("kubetide-view", { detail, bubbles: true, composed: true }));
  }

  /** Ascending, then descending, then kubectl's order again. */
  #sortBy(field: Field): void {
    const name = field.name.toLowerCase();
    const sort = this.sort?.toLowerCase();
    this.#change("sort", sort === name ? `-${name}` : sort === `-${name}` ? "" : name);
  }

  #select(item: Row): void {
    const { name, namespace, uid, object } = item.entry;
    const detail: KubetideSelection = {
      apiVersion: object.apiVersion,
      kind: object.kind,
      namespace,
      name,
      uid,
    };
    this.#active = item;
    this.selected = item.key;
    this.requestUpdate();
    this.dispatchEvent(new CustomEvent("kubetide-select", { detail, bubbles: true, composed: true }));
  }

  #onScroll(event: Event): void {
    this.#viewport.scrolled((event.target as Element).scrollTop);
    this.requestUpdate();
  }

  #onClick(event: Event): void {
    const key = (event.target as Element).closest<HTMLElement>(".row")?.dataset.key;
    const item = this.#table.rows.shown.byKey.get(key ?? "");
    if (item) this.#select(item);
  }

  #onGridKey(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || event.altKey || event.metaKey) return;
    if (event.ctrlKey && event.key !== "Home" && event.key !== "End") return;
    const { view, byKey } = this.#table.rows.shown;
    const { pageSize, firstVisible } = this.#viewport;
    // If the active row has gone, the keys carry on from where it was.
    const active = this.#active && (byKey.get(this.#active.key) ?? this.#active);
    const at = active ? view.position(active) : firstVisible;
    const present = active !== undefined && view.slice(at, at + 1)[0] === active;
    const [up, down] = [active ? at - 1 : at, present ? at + 1 : at];
    const moves = {
      ArrowUp: up,
      k: up,
      ArrowDown: down,
      j: down,
      PageUp: at - pageSize,
      PageDown: at + pageSize,
    };
    const target = ({ ...moves, Home: 0, End: view.size } as Record<string, number>)[event.key];
    if (target !== undefined) this.#moveTo(target);
    else if (event.key === "/") this.focus();
    else if ((event.key === "Enter" || event.key === " ") && present) this.#select(active);
    else return;
    event.preventDefault();
  }

  #moveTo(target: number): void {
    const { view } = this.#table.rows.shown;
    const position = Math.max(0, Math.min(target, view.size - 1));
    this.#holdStill();
    this.#active = view.slice(position, position + 1)[0];
    this.#viewport.reveal(position);
    this.requestUpdate();
  }
}
