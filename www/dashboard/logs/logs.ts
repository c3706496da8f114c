import "./lines.js";
import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { KubeObject } from "../../lib/index.js";
import { makeStatus } from "../../lib/live/status.js";
import { formatCount } from "../../ui/freshness.js";
import { Keeper } from "../../ui/keeper.js";
import { notice } from "../../ui/notice.js";
import { searchBox } from "../../ui/search-box.js";
import { containersOf, isPod } from "../containers.js";
import { icon, PATHS } from "../icons.js";
import { outagesOf } from "../outage.js";
import { Pane } from "../pane.js";
import { ALL, isBetweenCrashes, LogChoice, MAX_PODS, TROUBLED, whyNoLog } from "./choice.js";
import { findPods, type PodFinder } from "./pods.js";
import { logBadge, logTrouble } from "./status.js";
import { LogStream } from "./stream.js";

const REDRAW_MS = 150;
/** How many lines are asked for at the start: from one pod, and from each of several. */
const TAIL = { alone: 1000, shared: 200 };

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

  readonly #finder: Keeper<PodFinder> = new Keeper(this, {
    key: () => [],
    start: () =>
      isPod(this.object)
        ? undefined
        : findPods(this.shell.connection.cluster, this.object, this.#podsChanged),
  });
  readonly #stream: Keeper<LogStream> = new Keeper(this, {
    key: () => [this.#choice.choices, this.#container, this.shell.state.previous],
    start: () => {
      this.#pausedAt = undefined;
      const isOnePod = isPod(this.object) || ![ALL, TROUBLED].includes(this.#choice.which);
      const plan = {
        namespace: this.object.metadata.namespace ?? "",
        container: this.#container,
        previous: this.shell.state.previous,
        tailLines: isOnePod ? TAIL.alone : TAIL.shared,
        startsWithPreviousRun: isBetweenCrashes,
      };
      return new LogStream(this.shell.connection.cluster, plan, this.#changed);
    },
  });

  /** A hidden tab does not render, and must still follow the pods that come meanwhile. */
  readonly #podsChanged = (): void => {
    this.#choice.update(this.#pods);
    this.#follow();
    this.#changed();
  };

  get #pods(): readonly KubeObject[] {
    return isPod(this.object) ? [this.object] : (this.#finder.value?.pods ?? []);
  }

  get #container(): string {
    return this.#choice.container(this.shell.state.container);
  }

  protected override willUpdate(): void {
    this.#choice.update(this.#pods);
  }

  readonly #setPaused = (paused: boolean): void => {
    this.#pausedAt = paused ? (this.#pausedAt ?? this.#stream.value?.count) : undefined;
    this.requestUpdate();
  };

  #follow(): void {
    // A single pod is its own list. Its log tells whether the cluster answers.
    const { status = makeStatus("live"), ready = isPod(this.object) } = this.#finder.value ?? {};
    this.#stream.value?.workload.setPods({ items: this.#pods, chosen: this.#choice.shown, status, ready });
  }

  /** The pods that have no such log, each with the reason. */
  get #withoutLog(): [pod: string, reason: string][] {
    return this.#choice.shown.flatMap((pod) => {
      const reason = whyNoLog(pod, this.#container, this.shell.state.previous);
      return reason ? [[pod.metadata.name, reason]] : [];
    });
  }

  protected override render(): TemplateResult {
    const stream = this.#stream.value;
    if (!stream) return html``;
    this.#follow();
    const { pending } = stream;
    const isOutage = outagesOf(this.shell.connection.cluster).length > 0;
    const notes = this.#notes([...this.#withoutLog, ...logTrouble(stream, isOutage)]);
    const lines = html`<kt-log-lines
      .shell=${this.shell}
      .stream=${stream}
      .lines=${stream.lines}
      .pending=${pending}
      .filter=${this.#filter}
      .paused=${this.#pausedAt !== undefined}
      .setPaused=${this.#setPaused}
      .namePods=${!isPod(this.object)}
    ></kt-log-lines>`;
    return html`
      <div class="toolbar"><div>${this.#choices()}</div><div>${this.#controls(stream)} ${logBadge(stream)}</div></div>
      ${notes.length ? html`<div class="log-notes" tabindex="0">${notes.map((note) => html`<p>${note}</p>`)}</div>` : nothing}
      <div class="fill">${stream.lines.length || pending.length ? lines : this.#notice(stream)}</div>
    `;
  }

  /** One note for each reason, however many pods it holds for. */
  #notes(troubles: readonly (readonly [pod: string, reason: string])[]): string[] {
    const { matching, shown } = this.#choice;
    const notes = [...new Set(troubles.map(([, reason]) => reason))].map((reason) => {
      const pods = troubles.filter((trouble) => trouble[1] === reason).map(([pod]) => pod);
      return isPod(this.object) ? reason : `${pods.length > 1 ? `${pods.length} pods` : pods[0]}: ${reason}`;
    });
    const asked = this.shell.state.container;
    if (asked && asked !== this.#container)
      notes.push(`There is no container “${asked}”, so this is “${this.#container}”.`);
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
    const statuses = stream.workload.members.map(({ log }) => log.status);
    if (statuses.some(({ state, error }) => state === "connecting" && !error))
      return notice(PATHS.spinner, "Loading the log…", "");
    const isRead = statuses.some(({ state }) => state === "live" || state === "stopped");
    return notice(PATHS.empty, isRead ? "The log is empty" : "Nothing has been read", "");
  }
}

customElements.define("kt-logs", Logs);
