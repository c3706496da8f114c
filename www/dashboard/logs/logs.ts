import "./lines.js";
import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { KubeObject } from "../../lib/index.js";
import { formatCount } from "../../ui/freshness.js";
import { Keeper } from "../../ui/keeper.js";
import { notice } from "../../ui/notice.js";
import { searchBox } from "../../ui/search-box.js";
import { containersOf, isPod } from "../containers.js";
import { icon, PATHS } from "../icons.js";
import { outagesOf } from "../outage.js";
import { Pane } from "../pane.js";
import { ALL, LogChoice, MAX_PODS, sourceFor, TROUBLED } from "./choice.js";
import { findPods } from "./pods.js";
import { logBadge, logTrouble } from "./status.js";
import { LogStream } from "./stream.js";

const REDRAW_MS = 150;

type Option = readonly [value: string, label: string];

function select(label: string, options: readonly Option[], chosen: string, change: (value: string) => void) {
  const all: readonly Option[] = options.some(([value]) => value === chosen)
    ? options
    : [[chosen, chosen], ...options];
  return html`<select aria-label=${label} @change=${(event: Event) => change((event.target as HTMLSelectElement).value)}>
    ${repeat(
      all,
      ([value]) => value,
      ([value, text]) => html`<option value=${value} .selected=${value === chosen}>${text}</option>`,
    )}
  </select>`;
}

/** The log of a pod, or those of a workload's pods together. */
class Logs extends Pane {
  static override properties = { ...Pane.properties, object: {} };
  declare object: KubeObject;

  readonly #choice = new LogChoice();
  readonly #changed = (): void => this.redraw.request(REDRAW_MS);
  #filter = "";
  /** The count of lines at the pause. */
  #pausedAt: number | undefined;

  readonly #finder = new Keeper(this, {
    key: () => [],
    start: () =>
      isPod(this.object) ? undefined : findPods(this.shell.connection.cluster, this.object, this.#changed),
  });
  readonly #stream = new Keeper(this, {
    key: () => [this.#choice.which, this.#container, this.shell.state.previous],
    start: () => {
      this.#pausedAt = undefined;
      return new LogStream(this.shell.connection.cluster, this.#changed);
    },
  });

  get #pods(): readonly KubeObject[] {
    return isPod(this.object) ? [this.object] : (this.#finder.value?.pods ?? []);
  }

  get #container(): string {
    return this.shell.state.container || (this.#choice.usualContainer ?? "");
  }

  protected override willUpdate(): void {
    this.#choice.update(this.#pods);
  }

  readonly #setPaused = (paused: boolean): void => {
    this.#pausedAt = paused ? (this.#pausedAt ?? this.#stream.value?.count) : undefined;
    this.requestUpdate();
  };

  /** Starts and stops logs to match the choice, and returns the pods that have none, each with the reason. */
  #follow(stream: LogStream): [pod: string, reason: string][] {
    const found = this.#choice.shown.map(
      (pod) => [pod.metadata.name, sourceFor(pod, this.#container, this.shell.state.previous)] as const,
    );
    stream.follow(found.flatMap(([, source]) => (typeof source === "string" ? [] : source)));
    return found.flatMap(([pod, source]) => (typeof source === "string" ? [[pod, source]] : []));
  }

  protected override render(): TemplateResult {
    const stream = this.#stream.value;
    if (!stream) return html``;
    const isOutage = outagesOf(this.shell.connection.cluster).length > 0;
    const notes = this.#notes([...this.#follow(stream), ...logTrouble(stream, isOutage)]);
    const lines = html`<kt-log-lines
      .shell=${this.shell}
      .stream=${stream}
      .lines=${stream.lines}
      .filter=${this.#filter}
      .paused=${this.#pausedAt !== undefined}
      .setPaused=${this.#setPaused}
      .namePods=${!isPod(this.object)}
    ></kt-log-lines>`;
    return html`
      <div class="toolbar"><div>${this.#choices()}</div><div>${this.#controls(stream)} ${logBadge(stream)}</div></div>
      ${notes.length ? html`<div class="log-notes" tabindex="0">${notes.map((note) => html`<p>${note}</p>`)}</div>` : nothing}
      <div class="fill">${stream.lines.length ? lines : this.#notice(stream)}</div>
    `;
  }

  /** One note for each reason, however many pods it holds for. */
  #notes(troubles: readonly (readonly [pod: string, reason: string])[]): string[] {
    const { matching, shown } = this.#choice;
    const notes = [...new Set(troubles.map(([, reason]) => reason))].map((reason) => {
      const pods = troubles.filter((trouble) => trouble[1] === reason).map(([pod]) => pod);
      return isPod(this.object) ? reason : `${pods.length > 1 ? `${pods.length} pods` : pods[0]}: ${reason}`;
    });
    if (matching.length > shown.length) {
      notes.push(`${MAX_PODS} of ${formatCount(matching.length)} pods are shown, those with problems first.`);
    }
    return notes;
  }

  #choices(): TemplateResult {
    const { state, navigate } = this.shell;
    const pods = this.#pods;
    const { which, troubled, shown } = this.#choice;
    const podOptions: Option[] = [
      [ALL, `All pods (${formatCount(pods.length)})`],
      [TROUBLED, `Pods with problems (${formatCount(troubled.length)})`],
      ...pods.map(({ metadata: { name } }): Option => [name, name]),
    ];
    const choosePods = (value: string): void => {
      this.#choice.choose(value);
      this.requestUpdate();
    };
    const containers = new Map(
      shown.flatMap(containersOf).map(({ name, role }) => [name, role ? `${name} (${role})` : name]),
    );
    return html`
      ${isPod(this.object) ? nothing : select("Pods", podOptions, which, choosePods)}
      ${this.#container ? select("Container", [...containers], this.#container, (container) => navigate({ container })) : nothing}
      <button type="button" class="quiet" role="switch" aria-checked=${state.previous}
        @click=${() => navigate({ previous: !state.previous })}>Previous run</button>
    `;
  }

  #controls(stream: LogStream): TemplateResult {
    const filterBox = searchBox({
      label: "Filter lines",
      value: this.#filter,
      change: (filter) => {
        this.#filter = filter;
        this.requestUpdate();
      },
      leave: () => (this.querySelector<HTMLElement>(".log") ?? this.querySelector("select"))?.focus(),
    });
    const paused = this.#pausedAt !== undefined;
    const unseen = stream.count - (this.#pausedAt ?? stream.count);
    return html`${filterBox}
      <button type="button" ?disabled=${stream.lines.length === 0} @click=${() => this.#setPaused(!paused)}>
        ${icon(paused ? PATHS.play : PATHS.pause)}${paused ? "Follow" : "Pause"}${unseen ? ` (${formatCount(unseen)} new)` : ""}
      </button>`;
  }

  #notice(stream: LogStream): TemplateResult {
    const doubt = this.#finder.value?.doubt;
    if (this.#pods.length === 0 && doubt) return notice(PATHS.question, "No pod has been found", doubt);
    if (this.#choice.shown.length === 0) return notice(PATHS.empty, "There is no such pod now", "");
    const statuses = [...stream.logs.values()].map(({ log }) => log.status);
    if (statuses.some(({ state, error }) => state === "connecting" && !error))
      return notice(PATHS.spinner, "Loading the log…", "");
    const isRead = statuses.some(({ state }) => state === "live" || state === "stopped");
    return notice(PATHS.empty, isRead ? "The log is empty" : "Nothing has been read", "");
  }
}

customElements.define("kt-logs", Logs);
