import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { WatchStatus } from "../../lib/index.js";
import { worstStatus } from "../../lib/live/status.js";
import { whyUnread } from "../../ui/error-words.js";
import { formatCount, formatNamespaces } from "../../ui/freshness.js";
import { healthMark } from "../../ui/icons.js";
import { Keeper } from "../../ui/keeper.js";
import { notice } from "../../ui/notice.js";
import { textTest } from "../../ui/row-index.js";
import { searchBox } from "../../ui/search-box.js";
import { icon, PATHS } from "../icons.js";
import { inOutage, outageNotice } from "../outage.js";
import { Pane } from "../pane.js";
import { chooseNamespace, link, referenceTo, showReference } from "../shell.js";
import { scopeOf, splitNamespaces } from "../state.js";
import { type Problem, ProblemFinder } from "./finder.js";

/** How many lines are drawn at first, and added by "Show more". */
const PAGE = 100;
const REDRAW_MS = 300;

/** Whether it is listed under "Not checked". An error stays in the status while a new list arrives. */
const isUnread = (status: WatchStatus): boolean =>
  status.error !== undefined && status.state !== "syncing" && !inOutage(status);

/** What was refused, as one phrase for each cause and place: "jobs, pods in namespace ops (no access)". */
function refusals({ sources }: ProblemFinder): string[] {
  const kindsByCause = new Map<string, string[]>();
  for (const { resource, watch } of sources) {
    const { error } = watch.status;
    if (!error || !isUnread(watch.status)) continue;
    const names = Object.entries(watch.status.namespaces ?? {}).flatMap(([name, status]) =>
      isUnread(status) ? name : [],
    );
    const cause = `${names.length ? ` in ${formatNamespaces(names)}` : ""} (${whyUnread(error)})`;
    kindsByCause.set(cause, [...(kindsByCause.get(cause) ?? []), resource]);
  }
  return [...kindsByCause].map(([cause, kinds]) => kinds.join(", ") + cause);
}

/** The state of all the watches together. */
function coverage({ sources }: ProblemFinder): "live" | "partial" | "refused" | "loading" | "outage" {
  const statuses = sources.flatMap(({ watch }) => Object.values(watch.status.namespaces ?? [watch.status]));
  if (statuses.some(inOutage)) return "outage";
  const read = statuses.filter((status) => !isUnread(status));
  if (worstStatus(read).state !== "live") return "loading";
  return read.length === statuses.length ? "live" : read.length ? "partial" : "refused";
}

const BADGES = {
  live: ["live", "Live"],
  partial: ["stale", "Partly live"],
  refused: ["failed", "No access"],
  loading: ["loading", "Loading"],
  outage: ["stale", "Stale"],
} as const;

const searchText = ({ owner, own, cause }: Problem): string =>
  [owner.kind, owner.namespace, owner.name, own?.health.reason, cause?.health.reason].join(" ").toLowerCase();

/** What is wrong across workloads, pods, claims and nodes: one line for each top owner. */
class Problems extends Pane {
  #limit = PAGE;

  readonly #finder = new Keeper(this, {
    key: () => [this.shell.state.namespace],
    start: () => {
      const { connection, state } = this.shell;
      return new ProblemFinder(connection.cluster, scopeOf(state).namespace, () =>
        this.redraw.request(REDRAW_MS),
      );
    },
  });

  get #links(): HTMLElement[] {
    return [...this.querySelectorAll<HTMLElement>(".problem > a")];
  }

  override focus(): void {
    this.querySelector("input")?.focus();
  }

  focusRows(): void {
    (this.querySelector<HTMLElement>(".problem > [aria-current]") ?? this.#links[0])?.focus();
  }

  #onKey(event: KeyboardEvent): void {
    const by = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
    if (!by || event.ctrlKey || event.altKey || event.metaKey) return;
    const links = this.#links;
    const at = links.findIndex((link) => link.parentElement?.contains(event.target as Node));
    links[at + by]?.focus();
    event.preventDefault();
  }

  protected override render(): TemplateResult {
    const finder = this.#finder.value;
    if (!finder) return html``;
    const { state, navigate } = this.shell;
    const all = finder.problems;
    const matches = textTest(state.filter);
    const shown = state.filter ? all.filter((problem) => matches(searchText(problem))) : all;
    const failing = all.filter((problem) => problem.failing).length;
    const tally = (health: "failing" | "waiting", count: number, words: string): unknown =>
      count ? html`<span>${healthMark(health)}${formatCount(count)} ${words}</span>` : nothing;
    const [tone, label] = BADGES[coverage(finder)];
    const filterBox = searchBox({
      label: "Filter problems",
      value: state.filter,
      change: (filter) => navigate({ filter }),
      leave: () => (shown.length ? this.focusRows() : this.querySelector("input")?.blur()),
    });
    return html`
      <div class="toolbar">
        ${filterBox}
        <span class="tally">${tally("failing", failing, "failing")}${tally("waiting", all.length - failing, "not ready")}</span>
        <span class="badge ${tone}" part="status" role="status">${label}</span>
      </div>
      ${this.#unread(finder)}
      <div class="fill">${shown.length ? this.#list(shown) : this.#notice(finder)}</div>
    `;
  }

  #unread(finder: ProblemFinder): unknown {
    const phrases = refusals(finder);
    if (phrases.length === 0) return nothing;
    return html`<p class="unread">${icon(PATHS.lock)}<span><strong>Not checked:</strong> ${phrases.join("; ")}.</span></p>`;
  }

  #list(problems: readonly Problem[]): TemplateResult {
    const more = (): void => {
      this.#limit += PAGE;
      this.requestUpdate();
    };
    const rest = problems.length - this.#limit;
    return html`<div class="problems">
      <ol aria-label="Problems" @keydown=${this.#onKey}>
        ${repeat(
          problems.slice(0, this.#limit),
          ({ key }) => key,
          (problem) => this.#line(problem),
        )}
      </ol>
      ${rest > 0 ? html`<button type="button" class="older" @click=${more}>Show more (${formatCount(rest)} left)</button>` : nothing}
    </div>`;
  }

  #line({ owner, ownerRead, own, cause, pods, failing }: Problem): TemplateResult {
    const { state } = this.shell;
    // The details of an owner that is gone, or may not be read, would be a dead end.
    const change = showReference(this.shell, ownerRead || !cause ? owner : referenceTo(cause.object));
    const open = change.selected === state.selected && change["selected-kind"] === state["selected-kind"];
    const subject = pods > 1 ? `${formatCount(pods)} pods, such as` : cause?.object.kind;
    const because =
      cause &&
      html`<span class="cause">${subject} ${cause.object.metadata.name}:</span> ${cause.health.reason}`;
    const content = html`${healthMark(failing ? "failing" : "waiting")}
      <span class="what"><strong>${owner.name}</strong> <span class="facts">${[owner.kind, owner.namespace].filter(Boolean).join(" · ")}</span></span>
      <span class="why">${own ? html`<span>${own.health.reason}</span>` : nothing} ${because ? html`<span>${because}</span>` : nothing}</span>`;
    return html`<li class="problem">${link(this.shell, change, content, open)}</li>`;
  }

  #notice(finder: ProblemFinder): TemplateResult {
    const { state, navigate } = this.shell;
    if (finder.problems.length) {
      const clear = html`<button type="button" @click=${() => navigate({ filter: "" })}>Clear the filter</button>`;
      return notice(PATHS.search, `No problem matches “${state.filter}”`, "", clear);
    }
    const where = state.namespace ? formatNamespaces(splitNamespaces(state.namespace)) : "any namespace";
    switch (coverage(finder)) {
      case "live":
        return notice(
          PATHS.check,
          "No problems",
          `No workload, pod or claim in ${where} is failing or not ready, and no node.`,
        );
      case "partial":
        return notice(
          PATHS.question,
          "Nothing was found in what could be read",
          "What was not checked may have problems.",
        );
      case "refused":
        return notice(
          PATHS.lock,
          "Nothing could be checked",
          "Your rights may cover only some namespaces.",
          chooseNamespace(this.shell),
        );
      case "outage":
        return outageNotice();
      case "loading":
        return notice(PATHS.spinner, "Looking for problems…", "");
    }
  }
}

customElements.define("kt-problems", Problems);
