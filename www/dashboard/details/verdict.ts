import { html, type TemplateResult } from "lit";
import type { Finding, Health, Reference, RelatedNode } from "../../kube/index.js";
import { HEALTH_LABELS, isProblem } from "../../ui/health.js";
import { healthMark } from "../../ui/icons.js";
import { objectLink, type Shell } from "../shell.js";

const isSameObject = (a: Reference, b: Reference): boolean =>
  a.kind === b.kind && a.namespace === b.namespace && a.name === b.name;

export function verdictBox({ state, reason }: Health, prefix = "", subject: unknown = ""): TemplateResult {
  return html`<div class="verdict ${state}">
    <strong class="state"><span aria-hidden="true">${healthMark(state)}</span>${prefix}${HEALTH_LABELS[state]}</strong>${subject}
    <p class="reason">${reason}</p>
  </div>`;
}

/** An object's own health, the worst in what it depends on, and the cause. The worst is first, as in Problems. */
export function verdictBoxes(shell: Shell, root: RelatedNode): TemplateResult[] {
  const { health, worst, cause } = root;
  const others: Finding[] = isProblem(worst.state) && !isSameObject(worst, root) ? [worst] : [];
  if (cause && !isSameObject(cause, worst)) others.push(cause);
  const boxes = others.map((one) => verdictBox(one, "", html`: ${one.kind} ${objectLink(shell, one)}`));
  return boxes.length && worst.state !== health.state
    ? [...boxes, verdictBox(health, "", `: the ${root.kind} itself`)]
    : [verdictBox(health), ...boxes];
}
