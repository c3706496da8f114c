import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import type { Cluster, WatchEvent } from "../lib/index.js";
import { Feed } from "../ui/feed.js";
import { formatCount, freshnessBadge, freshnessBanner } from "../ui/freshness.js";
import { mistakeNotice, notice } from "../ui/notice.js";
import { keyOf, textTest } from "../ui/row-index.js";
import { searchBox } from "../ui/search-box.js";
import { icon, iconButton, PATHS } from "./icons.js";
import { Pane } from "./pane.js";
import { type Navigate, type State, scopeOf } from "./state.js";
import { type Moment, type MomentActions, timelineItem } from "./timeline-item.js";

/** How many changes are remembered. */
const KEPT = 1000;
/** How many are drawn at first, and added by "Show older". */
const PAGE = 25;
const REDRAW_MS = 300;

function remember(moments: Moment[], moment: Moment): void {
  if (moments.push(moment) > KEPT) moments.shift();
}

class Timeline extends Pane {
  static override properties = { cluster: {}, state: {}, navigate: {} };
  declare cluster: Cluster;
  declare state: State;
  declare navigate: Navigate;

  /** Oldest first. Those that match have a list of their own, so that a busy cluster cannot push them out. */
  #all: Moment[] = [];
  #matching: Moment[] = [];
  #filter = "";
  #matches = textTest("");
  #lastId = 0;
  /** What is on screen, and how many changes have come since it was taken. */
  #shown: Moment[] = [];
  #unseen = 0;
  #limit = PAGE;
  #paused = false;
  #scrolled = false;

  readonly #feed = new Feed(this, {
    query: () => ({
      cluster: this.cluster,
      resource: this.state.resource,
      options: { ...scopeOf(this.state), initial: false },
    }),
    restart: (watch) => {
      this.#all = [];
      this.#matching = [];
      this.#resume();
      watch?.on("event", (event) => this.#record(event));
    },
  });

  readonly #actions: MomentActions = {
    open: (selected) => this.navigate({ selected }),
    toggle: (moment, flag) => {
      moment[flag] = !moment[flag];
      // Whoever opens an entry wants to read it before it is pushed away.
      this.#paused = true;
      this.requestUpdate();
    },
  };

  #record(event: WatchEvent): void {
    const moment = { id: ++this.#lastId, time: Date.now(), key: keyOf(event), event };
    remember(this.#all, moment);
    if (!this.#matches(moment.key.toLowerCase())) return;
    remember(this.#matching, moment);
    this.#unseen++;
    this.pacer.request(REDRAW_MS);
  }

  #takeLatest(): void {
    this.#shown = this.#matching.toReversed();
    this.#unseen = 0;
  }

  #resume(): void {
    this.#paused = this.#scrolled = false;
    this.#limit = PAGE;
    this.#takeLatest();
    this.querySelector(".moments")?.scrollTo(0, 0);
    this.requestUpdate();
  }

  #setFilter(filter: string): void {
    this.#filter = filter;
    this.#matches = textTest(filter);
    const known = [...new Set([...this.#matching, ...this.#all])].sort((a, b) => a.id - b.id);
    this.#matching = known.filter(({ key }) => this.#matches(key.toLowerCase())).slice(-KEPT);
    this.#takeLatest();
    this.requestUpdate();
  }

  #onScroll(event: Event): void {
    this.#scrolled = (event.target as Element).scrollTop > 0;
    this.requestUpdate();
  }

  #showOlder(): void {
    this.#limit += PAGE;
    this.requestUpdate();
  }

  protected override render(): TemplateResult {
    // New entries would push away what the user has scrolled or tabbed to.
    const held = this.#paused || this.#scrolled || this.querySelector("ol :focus-visible") !== null;
    if (!held) {
      this.#limit = PAGE;
      this.#takeLatest();
    }
    const { watch, status, retry } = this.#feed;
    const lost = this.#unseen > KEPT ? `, the last ${formatCount(KEPT)} kept` : "";
    const toggle = (): void => {
      if (held) this.#resume();
      else this.#paused = true;
      this.requestUpdate();
    };
    return html`
      <div class="toolbar">
        <h2>Timeline</h2>
        ${this.#filterBox()}
        <button type="button" @click=${toggle}>
          ${icon(held ? PATHS.play : PATHS.pause)}${held ? "Resume" : "Pause"}
        </button>
        <span class="tally">${held ? `Paused, ${formatCount(this.#unseen)} new${lost}` : ""}</span>
        ${watch ? freshnessBadge(status) : nothing}
        ${iconButton(PATHS.close, "Close the timeline", () => this.navigate({ timeline: false }))}
      </div>
      <div class="moments" tabindex="0" role="group" aria-label="Changes, newest first" @scroll=${this.#onScroll}>
        ${this.#shown.length ? this.#list() : this.#notice(held)}
      </div>
      ${freshnessBanner(status, retry)}
    `;
  }

  #filterBox(): TemplateResult {
    return searchBox({
      label: "Filter changes by name",
      placeholder: "Filter by name",
      value: this.#filter,
      change: (filter) => this.#setFilter(filter),
      leave: () => this.querySelector<HTMLElement>(".moments")?.focus(),
    });
  }

  #list(): TemplateResult {
    const item = (moment: Moment) =>
      guard([moment.expanded, moment.revealed], () => timelineItem(moment, this.#actions));
    const older = html`<button type="button" class="older" @click=${this.#showOlder}>Show older</button>`;
    return html`<ol>${repeat(this.#shown.slice(0, this.#limit), ({ id }) => id, item)}</ol>
      ${this.#shown.length > this.#limit ? older : nothing}`;
  }

  #notice(held: boolean): TemplateResult {
    if (this.#feed.mistake) return mistakeNotice(this.#feed.mistake);
    if (held) return notice(PATHS.pause, "Paused", "Changes are still being recorded.");
    const which = this.#filter ? ` that match “${this.#filter}”` : "";
    return notice(
      PATHS.clock,
      "No changes yet",
      `Changes to ${this.state.resource}${which} appear here, field by field.`,
    );
  }
}

customElements.define("kt-timeline", Timeline);
