import { html, nothing, type TemplateResult } from "lit";
import { join } from "lit/directives/join.js";
import type { Problem, Reference } from "../../kube/index.js";
import { formatCount } from "../../ui/freshness.js";
import { isProblem } from "../../ui/health.js";
import { healthMark } from "../../ui/icons.js";
import { link, objectLink, type Shell, showReference } from "../shell.js";

/** How many of an outage's workloads are named. */
const MAX_AFFECTED = 12;

const nameOf = ({ kind, namespace, name }: Reference): string => `${kind} ${namespace ?? ""} ${name}`;

/** Where a line leads. The details of an owner that is gone, or may not be read, would be a dead end. */
const targetOf = ({ owner, health, cause }: Problem): Reference => (health || !cause ? owner : cause);

export const keyOfProblem = (problem: Problem): string =>
  [problem.owner.apiVersion, nameOf(problem.owner), nameOf(targetOf(problem))].join(" ");

/** What is said ahead of the cause: the owner's own trouble, and any that is worse between the two. */
function reasonsOf({ health, reason, cause }: Problem): string[] {
  const reasons = new Set(health && isProblem(health.state) ? [health.reason] : []);
  if (reason !== cause?.reason) reasons.add(reason);
  return [...reasons];
}

export function searchText(problem: Problem): string {
  const { owner, cause, affected } = problem;
  const objects = [owner, ...(cause ? [cause] : []), ...affected];
  return [...objects.map(nameOf), ...reasonsOf(problem), cause?.reason].join(" ").toLowerCase();
}

const countPods = (pods: number): string => `${formatCount(pods)} ${pods === 1 ? "pod" : "pods"}`;

function causeOf(shell: Shell, { cause, pods }: Problem): unknown {
  if (!cause) return nothing;
  const subject = cause.kind === "Pod" && pods > 1 ? `${countPods(pods)}, such as` : cause.kind;
  return html`<span><span class="cause">${subject} ${objectLink(shell, cause)}:</span> ${cause.reason}</span>`;
}

/** What a node has taken down with it. */
function outageOf(shell: Shell, { affected, pods }: Problem): unknown {
  if (affected.length === 0) return nothing;
  const links = affected
    .slice(0, MAX_AFFECTED)
    .map(
      (one) =>
        html`${one.kind} ${objectLink(shell, one, [one.namespace, one.name].filter(Boolean).join("/"))}`,
    );
  const rest = affected.length - links.length;
  return html`<span class="cause">Affects ${pods ? `${countPods(pods)}: ` : ""}${join(links, ", ")}${rest ? ` and ${formatCount(rest)} more` : ""}.</span>`;
}

/** One problem. The whole line is a link to its owner, and each object that it names is a link too. */
export function problemLine(shell: Shell, problem: Problem): TemplateResult {
  const { owner } = problem;
  const { state } = shell;
  const change = showReference(shell, targetOf(problem));
  const isOpen = change.selected === state.selected && change["selected-kind"] === state["selected-kind"];
  const facts = [owner.kind, owner.namespace].filter(Boolean).join(" · ");
  const spoken = [`${owner.name} ${facts}:`, ...reasonsOf(problem), problem.cause?.reason].join(" ").trim();
  const heading = html`${healthMark(problem.state)}
    <span class="what"><strong>${owner.name}</strong> <span class="facts">${facts}</span></span>`;
  const reasons = reasonsOf(problem).map((reason) => html`<span>${reason}</span> `);
  return html`<li class="problem">
    ${link(shell, change, heading, isOpen, spoken)}
    <span class="why">${reasons}${causeOf(shell, problem)} ${outageOf(shell, problem)}</span>
  </li>`;
}
