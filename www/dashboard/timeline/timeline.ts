import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { formatCount, freshnessBadge } from "../../ui/freshness.js";
import { Keeper } from "../../ui/keeper.js";
import { notice } from "../../ui/notice.js";
import { searchBox } from "../../ui/search-box.js";
import { icon, iconButton, PATHS } from "../icons.js";
import { refusalBanner } from "../outage.js";
import { Pane } from "../pane.js";
import { scopeOf, showObject } from "../state.js";
import { type MomentActions, timelineItem } from "./item.js";
import { KEPT, type Moment, Recorder } from "./recorder.js";

/** How many changes are drawn at first, and added by "Show older". */
const PAGE = 25;
/** How many queries keep their history. */
const MAX_RECORDERS = 16;
const REDRAW_MS = 300;
const POLLED = html`<p class="unread">These cannot be watched, so they are listed. An object's changes between two lists show as one.</p>`;

class Timeline extends Pane {
  /** By query, the latest last. All but the latest are paused. */
  readonly #recorders = new Map<string, Recorder>();
  /** What is on screen, newest first, and the recorder's count when it was taken. */
  #shown: Moment[] = [];
  #seen = 0;
  #limit = PAGE;
  #paused = false;
  #scrolled = false;

  readonly #current = new Keeper(this, {
    key: () => [JSON.stringify(this.#query)],
    start: () => {
      this.#resume();
      const recorder = this.#recorderFor(this.#query);
      recorder.watch.resume();
      return { recorder, stop: () => recorder.watch.pause() };
    },
  });

  readonly #actions: MomentActions = {
    open: (key) => {
      const { state, navigate } = this.shell;
      navigate(showObject(state, state.resource, key, state.tab));
    },
    toggled: () => {
      // Whoever opens an entry wants to read it before it is pushed away.
      this.#paused = true;
      this.requestUpdate();
    },
  };

  get #query(): string {
    return JSON.stringify([this.shell.state.resource, scopeOf(this.shell.state)]);
  }

  #recorderFor(query: string): Recorder {
    const { state, connection } = this.shell;
    const recorder =
      this.#recorders.get(query) ??
      new Recorder(connection, state.resource, scopeOf(state), () => this.redraw.request(REDRAW_MS));
    this.#recorders.delete(query);
    this.#recorders.set(query, recorder);
    this.#keepLatest(MAX_RECORDERS);
    return recorder;
  }

  #keepLatest(count: number): void {
    for (const [query, recorder] of this.#recorders) {
      if (this.#recorders.size <= count) return;
      recorder.watch.stop();
      this.#recorders.delete(query);
    }
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#keepLatest(0);
  }

  #takeLatest(recorder: Recorder): void {
    this.#shown = recorder.matching.toReversed();
    this.#seen = recorder.count;
  }

  #resume(): void {
    this.#paused = this.#scrolled = false;
    this.querySelector(".moments")?.scrollTo(0, 0);
    this.requestUpdate();
  }

  #onScroll(event: Event): void {
    this.#scrolled = (event.target as Element).scrollTop > 0;
    this.requestUpdate();
  }

  #showOlder(): void {
    this.#limit += PAGE;
    this.#paused = true;
    this.requestUpdate();
  }

  protected override updated(): void {
    void this.#current.value?.recorder.explain(this.#shown.slice(0, this.#limit));
  }

  protected override render(): TemplateResult {
    const close = iconButton(PATHS.close, "Close the timeline", () =>
      this.shell.navigate({ timeline: false }),
    );
    const recorder = this.#current.value?.recorder;
    if (!recorder) return html``;
    // New entries would push away what the user has scrolled or tabbed to.
    const held = this.#paused || this.#scrolled || this.querySelector("ol :focus-visible") !== null;
    if (!held) {
      this.#limit = PAGE;
      this.#takeLatest(recorder);
    }
    const { watch } = recorder;
    const unseen = recorder.count - this.#seen;
    const lost = unseen > KEPT ? `, the last ${formatCount(KEPT)} kept` : "";
    const toggle = (): void => {
      if (held) this.#resume();
      else this.#paused = true;
      this.requestUpdate();
    };
    return html`
      <div class="toolbar">
        <h2>Timeline</h2>
        ${this.#filterBox(recorder)}
        <button type="button" @click=${toggle}>
          ${icon(held ? PATHS.play : PATHS.pause)}${held ? "Resume" : "Pause"}
        </button>
        <span class="tally">${held ? `Paused, ${formatCount(unseen)} new${lost}` : ""}</span>
        ${freshnessBadge(watch.status)} ${close}
      </div>
      ${watch.status.pollMs ? POLLED : nothing}
      <div class="moments" tabindex="0" role="group" aria-label="Changes, newest first" @scroll=${this.#onScroll}>
        ${this.#shown.length ? this.#list() : this.#notice(recorder, held)}
      </div>
      ${refusalBanner(watch.status, () => watch.retry())}
    `;
  }

  #filterBox(recorder: Recorder): TemplateResult {
    return searchBox({
      label: "Filter changes by name",
      placeholder: "Filter by name",
      value: recorder.filter,
      change: (filter) => {
        recorder.setFilter(filter);
        this.#takeLatest(recorder);
        this.requestUpdate();
      },
      leave: () => this.querySelector<HTMLElement>(".moments")?.focus(),
    });
  }

  #list(): TemplateResult {
    const item = (moment: Moment): unknown => timelineItem(moment, this.#actions);
    const older = html`<button type="button" class="older" @click=${this.#showOlder}>Show older</button>`;
    return html`<ol>${repeat(this.#shown.slice(0, this.#limit), (moment) => moment, item)}</ol>
      ${this.#shown.length > this.#limit ? older : nothing}`;
  }

  #notice({ filter, watch }: Recorder, held: boolean): TemplateResult {
    if (held) return notice(PATHS.pause, "Paused", "Changes are still being recorded.");
    const which = filter ? ` that match “${filter}”` : "";
    const title = watch.status.state === "live" ? "No changes yet" : "No changes seen yet";
    return notice(
      PATHS.clock,
      title,
      `Changes to ${this.shell.state.resource}${which} appear here, field by field.`,
    );
  }
}

customElements.define("kt-timeline", Timeline);
