import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { RelatedNode, RelatedState } from "../../kube/index.js";
import { groupOf } from "../../lib/discovery/names.js";
import { formatCount, freshnessBadge } from "../../ui/freshness.js";
import { type Health, isProblem } from "../../ui/health.js";
import { healthMark } from "../../ui/icons.js";
import { isCustom } from "../kinds.js";
import { unreadKinds } from "../outage.js";
import { Pane } from "../pane.js";
import { objectLink } from "../shell.js";

/** How many of a node's children are drawn at first, and how many "Show more" adds. */
const BRIEF = 5;
const PAGE = 50;
const NOTES: Partial<Record<RelatedNode["relation"], string>> = {
  owner: "owns it",
  service: "selects it",
  node: "runs it",
  claim: "the pod needs it",
};
const URGENCY: Partial<Record<Health, number>> = { failing: 4, waiting: 3 };

const idOf = ({ kind, namespace, name }: RelatedNode): string => `${kind} ${namespace} ${name}`;

/** Problems first, and last the ReplicaSets that old rollouts left empty. */
const urgency = ({ worst, kind, children }: RelatedNode): number =>
  URGENCY[worst.state] ?? Number(kind !== "ReplicaSet" || children.length > 0);

/** The tree as people draw it: `related` hangs owners under what they own, and this puts the first above. */
function ownersOnTop(node: RelatedNode, below: readonly RelatedNode[] = []): RelatedNode {
  const owner = node.children.find(({ relation }) => relation === "owner");
  const children = [...below, ...node.children.filter((child) => child !== owner)];
  const turned = { ...node, children, relation: node.relation === "owner" ? "owned" : node.relation };
  return owner ? ownersOnTop(owner, [turned]) : turned;
}

/** The live tree of the objects around one object, each a link. */
class Relations extends Pane {
  static override properties = { ...Pane.properties, tree: {} };
  declare tree: RelatedState;

  readonly #limits = new Map<string, number>();

  protected override render(): unknown {
    const { root, status, refused, searched } = this.tree;
    // An operator may make anything, so an empty tree proves nothing about the kinds that were not searched.
    const mayOwnMore = isCustom({ group: groupOf(root.apiVersion) });
    if (root.children.length === 0 && refused.length === 0 && !mayOwnMore) return nothing;
    const kinds = new Set(searched.map((kind) => kind.split(".")[0]));
    const where = html`<p class="note">Looked in: ${[...kinds].sort().join(", ")}. It may own objects of other kinds.</p>`;
    return html`
      <div class="section"><h3>Related</h3>${status.state === "live" && !status.pollMs ? nothing : freshnessBadge(status)}</div>
      <ol class="tree">${this.#node(ownersOnTop(root), undefined)}</ol>
      ${mayOwnMore ? where : nothing}
      ${refused.length ? html`<p class="note">Not checked: ${unreadKinds(refused)}.</p>` : nothing}
    `;
  }

  #node(node: RelatedNode, above: RelatedNode | undefined): TemplateResult {
    const { relation, kind, name, namespace, health, object } = node;
    const isRoot = relation === "root";
    // The summary gives the root's reason, and the pods of one workload mostly share theirs.
    const explains = isProblem(health.state) && !isRoot && health.reason !== above?.health.reason;
    const facts = [
      kind,
      relation === "hosted" && namespace,
      NOTES[relation],
      !object && "not found or not read",
    ];
    return html`<li>
      <div>
        ${healthMark(health.state)}${isRoot ? html`<strong>${name}</strong>` : objectLink(this.shell, node)}
        <span class="facts">${facts.filter(Boolean).join(" · ")}</span>
        ${explains ? html`<p class="reason">${health.reason}</p>` : nothing}
      </div>
      ${node.children.length ? this.#children(node) : nothing}
    </li>`;
  }

  #children(parent: RelatedNode): TemplateResult {
    const limit = this.#limits.get(idOf(parent)) ?? BRIEF;
    const shown = parent.children.toSorted((a, b) => urgency(b) - urgency(a)).slice(0, limit);
    const rest = parent.children.length - shown.length;
    const more = (): void => {
      this.#limits.set(idOf(parent), limit + PAGE);
      this.requestUpdate();
    };
    return html`<ol>
      ${repeat(shown, idOf, (child, i) => this.#node(child, shown[i - 1]))}
      ${rest ? html`<li><button type="button" class="link" @click=${more}>Show more (${formatCount(rest)} left)</button></li>` : nothing}
    </ol>`;
  }
}

customElements.define("kt-relations", Relations);
