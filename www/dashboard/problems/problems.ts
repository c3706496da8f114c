import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { type Problem, type Problems, problems } from "../../kube/index.js";
import { textTest } from "../../query/search.js";
import { formatCount, formatNamespaces, freshnessBadge } from "../../ui/freshness.js";
import { healthMark } from "../../ui/icons.js";
import { Keeper } from "../../ui/keeper.js";
import { notice } from "../../ui/notice.js";
import { searchBox } from "../../ui/search-box.js";
import { icon, PATHS } from "../icons.js";
import { outageNotice, refusalBanner } from "../outage.js";
import { Pane } from "../pane.js";
import { chooseNamespace } from "../shell.js";
import { scopeOf, splitNamespaces } from "../state.js";
import { coverageOf, refusalsOf } from "./coverage.js";
import { keyOfProblem, problemLine, searchText } from "./line.js";

/** How many lines are drawn at first, and added by "Show more". */
const PAGE = 100;
const REDRAW_MS = 300;

const BADGES = {
  partial: ["stale", "Partly live"],
  partlyPolled: ["stale", "Partly polled"],
  refused: ["failed", "No access"],
  loading: ["loading", "Loading"],
  outage: ["stale", "Stale"],
  failed: ["failed", "Not live"],
} as const;

function badgeOf(found: Problems): TemplateResult {
  const coverage = coverageOf(found);
  if (coverage === "live") return freshnessBadge(found.status);
  const [tone, label] = BADGES[coverage === "partial" && found.status.pollMs ? "partlyPolled" : coverage];
  return html`<span class="badge ${tone}" part="status"><span role="status">${label}</span></span>`;
}

/** Draws `problems`: one line for each top owner, and one for each node that is down. */
class ProblemsPane extends Pane {
  #limit = PAGE;

  readonly #found = new Keeper(this, {
    key: () => [this.shell.state.namespace],
    start: () => {
      const { connection, state } = this.shell;
      const found = problems(connection.cluster, { namespace: scopeOf(state).namespace });
      found.subscribe(() => this.redraw.request(REDRAW_MS));
      return found;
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
    const found = this.#found.value;
    if (!found) return html``;
    const { state, navigate } = this.shell;
    const all = found.items;
    const matches = textTest(state.filter);
    const shown = state.filter ? all.filter((problem) => matches(searchText(problem))) : all;
    const failing = all.filter((problem) => problem.state === "failing").length;
    const tally = (health: "failing" | "waiting", count: number, words: string): unknown =>
      count ? html`<span>${healthMark(health)}${formatCount(count)} ${words}</span>` : nothing;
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
        ${badgeOf(found)}
      </div>
      ${this.#unread(found)}
      <div class="fill">${shown.length ? this.#list(shown) : this.#notice(found)}</div>
      ${coverageOf(found) === "failed" ? refusalBanner(found.status, () => found.retry()) : nothing}
    `;
  }

  #unread(found: Problems): unknown {
    const phrases = refusalsOf(found);
    if (phrases.length === 0) return nothing;
    return html`<p class="unread">${icon(PATHS.lock)}<span><strong>Not checked:</strong> ${phrases.join("; ")}.</span></p>`;
  }

  #list(items: readonly Problem[]): TemplateResult {
    const more = (): void => {
      this.#limit += PAGE;
      this.requestUpdate();
    };
    const rest = items.length - this.#limit;
    return html`<div class="problems">
      <ol aria-label="Problems" @keydown=${this.#onKey}>
        ${repeat(items.slice(0, this.#limit), keyOfProblem, (problem) => problemLine(this.shell, problem))}
      </ol>
      ${rest > 0 ? html`<button type="button" class="older" @click=${more}>Show more (${formatCount(rest)} left)</button>` : nothing}
    </div>`;
  }

  #notice(found: Problems): TemplateResult {
    const { state, navigate } = this.shell;
    if (found.items.length) {
      const clear = html`<button type="button" @click=${() => navigate({ filter: "" })}>Clear the filter</button>`;
      return notice(PATHS.search, `No problem matches “${state.filter}”`, "", clear);
    }
    const where = state.namespace ? formatNamespaces(splitNamespaces(state.namespace)) : "any namespace";
    switch (coverageOf(found)) {
      case "live":
        return notice(
          PATHS.check,
          "No problems",
          `No workload, pod, Service or claim in ${where} is failing or not ready, and no node.`,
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
      case "failed":
        return notice(PATHS.alert, "Cannot tell whether there are problems now", "");
      case "outage":
        return outageNotice();
      case "loading":
        return notice(PATHS.spinner, "Looking for problems…", "");
    }
  }
}

customElements.define("kt-problems", ProblemsPane);
