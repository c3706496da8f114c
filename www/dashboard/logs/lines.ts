import { html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import { textTest } from "../../query/search.js";
import { formatCount, formatTime } from "../../ui/freshness.js";
import { notice } from "../../ui/notice.js";
import { PATHS } from "../icons.js";
import { Pane } from "../pane.js";
import { link, showReference } from "../shell.js";
import type { Line, LogStream } from "./stream.js";

/** How many lines are drawn at first, and added by "Show older". */
const PAGE = 400;
/** A line counts once for each so many characters that are drawn of it, since it wraps. */
const LINE_CHARACTERS = 200;
/** Laying out long lines is what stalls a page, so only their start is drawn until the user asks. */
const FOLD_CHARACTERS = 1000;

/** The end of a pod's name, which tells it from the others of its workload. */
const shortName = (pod: string): string => pod.slice(pod.lastIndexOf("-") + 1);

/** The last lines that fit into `limit`. */
function newest(lines: readonly Line[], limit: number): readonly Line[] {
  let [start, used] = [lines.length, 0];
  while (start > 0 && used < limit) {
    const drawn = Math.min(lines[--start]?.text.length ?? 0, FOLD_CHARACTERS);
    used += Math.max(1, drawn / LINE_CHARACTERS);
  }
  return lines.slice(start);
}

/** Log lines that follow the newest, until the user pauses or scrolls up. */
class LogLines extends Pane {
  static override properties = {
    ...Pane.properties,
    stream: {},
    lines: {},
    pending: {},
    filter: {},
    paused: {},
    setPaused: {},
    namePods: {},
  };
  declare stream: LogStream;
  declare lines: readonly Line[];
  declare pending: readonly Line[];
  declare filter: string;
  declare paused: boolean;
  declare setPaused: (paused: boolean) => void;
  declare namePods: boolean;

  /** The lines as they were at the pause, or else as they are. */
  #held: readonly Line[] = [];
  #matching: readonly Line[] = [];
  /** Whether each line that was tested passes the filter. Only new lines then need the test. */
  #passes = new WeakMap<Line, boolean>();
  readonly #expanded = new WeakSet<Line>();
  #limit = PAGE;
  #lastTop = 0;
  /** The distance from the end to keep through the next drawing. */
  #fromEnd: number | undefined;

  get #scroller(): HTMLElement {
    return this.querySelector(".log") ?? this;
  }

  #onScroll(): void {
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    if (scrollTop < this.#lastTop && scrollHeight - scrollTop - clientHeight > 4) this.setPaused(true);
    this.#lastTop = scrollTop;
  }

  #showOlder(): void {
    this.#fromEnd = this.#scroller.scrollHeight - this.#scroller.scrollTop;
    this.#limit += PAGE;
    this.requestUpdate();
  }

  protected override willUpdate(changed: PropertyValues): void {
    const held = this.paused && !changed.has("stream") ? this.#held : this.lines;
    if (changed.has("paused") && !this.paused) this.#limit = PAGE;
    if (!this.paused && this.pending.length > 0) this.#fromEnd = 0;
    if (held === this.#held && !changed.has("filter")) return;
    if (changed.has("filter")) this.#passes = new WeakMap();
    const matches = textTest(this.filter);
    const passes = (line: Line): boolean => {
      if (!this.#passes.has(line)) this.#passes.set(line, matches(line.text.toLowerCase()));
      return this.#passes.get(line) === true;
    };
    this.#held = held;
    this.#matching = this.filter.trim() ? held.filter(passes) : held;
    this.#fromEnd = 0;
  }

  protected override updated(changed: PropertyValues): void {
    const fromEnd = this.#fromEnd ?? (changed.has("paused") && !this.paused ? 0 : undefined);
    this.#fromEnd = undefined;
    if (fromEnd === undefined) return;
    this.#scroller.scrollTop = this.#scroller.scrollHeight - fromEnd;
    this.#lastTop = this.#scroller.scrollTop;
  }

  #expand(line: Line): void {
    this.setPaused(true);
    this.#expanded.add(line);
    this.requestUpdate();
  }

  #line(line: Line, isPending = false): TemplateResult {
    const { pod: name = "", time, text, restarted, gap, truncated, last } = line;
    const { namespace, container, previous = false } = this.stream.plan;
    const target = {
      ...showReference(this.shell, { apiVersion: "v1", kind: "Pod", namespace, name }, "logs"),
      container,
      previous,
    };
    const pod = this.namePods
      ? html`${link(this.shell, target, html`<span title=${name}>${shortName(name)}</span>`)} `
      : nothing;
    const mark = (words: string): TemplateResult => html`<div class="log-mark">${pod}${words}</div>`;
    if (last) return mark("The last lines may be missing: the log went before they were read.");
    const aside = (words: string): TemplateResult => html` <span class="absent">${words}</span>`;
    const isFolded = text.length > FOLD_CHARACTERS && !this.#expanded.has(line);
    let end: unknown = truncated ? aside("The rest of this line is left out.") : nothing;
    if (isPending) end = aside("This line has not ended.");
    else if (isFolded)
      end = html`… <button type="button" class="fold" @click=${() => this.#expand(line)}>Show all ${formatCount(text.length)} characters</button>`;
    return html`${gap ? mark("Lines may be missing here.") : nothing}
      ${restarted ? mark("The container restarted.") : nothing}
      <div class="log-line"><time>${formatTime(time)}</time> ${pod}${isFolded ? text.slice(0, FOLD_CHARACTERS) : text}${end}</div>`;
  }

  protected override render(): TemplateResult {
    const drawn = newest(this.#matching, this.#limit);
    const older = html`<button type="button" class="older" @click=${this.#showOlder}>Show older</button>`;
    const start = html`<p class="older absent">There may be older lines: try kubectl logs.</p>`;
    const nothingMatches = notice(
      PATHS.search,
      `No line matches “${this.filter}”`,
      `${formatCount(this.#held.length)} were searched.`,
    );
    return html`<div class="log" tabindex="0" role="log" aria-live="off" aria-label="Log" @scroll=${this.#onScroll}>
        ${this.#matching.length > drawn.length ? older : this.stream.trimmed ? start : nothing}
        ${repeat(
          drawn,
          (line) => line,
          (line) => guard([this.shell, this.#expanded.has(line)], () => this.#line(line)),
        )}
        ${this.paused || this.filter.trim() ? nothing : this.pending.map((line) => this.#line(line, true))}
      </div>
      ${this.#matching.length || !this.filter.trim() ? nothing : nothingMatches}`;
  }
}

customElements.define("kt-log-lines", LogLines);
