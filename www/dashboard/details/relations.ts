import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { type RelatedNode, related } from "../../kube/index.js";
import type { KubeObject } from "../../lib/index.js";
import { formatCount, freshnessBadge } from "../../ui/freshness.js";
import { type Health, isProblem } from "../../ui/health.js";
import { healthMark } from "../../ui/icons.js";
import { Keeper } from "../../ui/keeper.js";
import { unreadKinds } from "../outage.js";
import { Pane } from "../pane.js";
import { objectLink } from "../shell.js";

/** How many of a node's children are drawn at first, and how many "Show more" adds. */
const BRIEF = 5;
const PAGE = 50;
const REDRAW_MS = 200;
const NOTES: Partial<Record<RelatedNode["relation"], string>> = {
  owner: "owns it",
  service: "selects it",
  node: "runs it",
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
  static override properties = { ...Pane.properties, object: {} };
  declare object: KubeObject;

  readonly #limits = new Map<string, number>();
  readonly #tree = new Keeper(this, {
    key: () => [this.object.metadata.uid],
    start: () => {
      const tree = related(this.shell.connection.cluster, this.object);
      tree.subscribe(() => this.redraw.request(REDRAW_MS));
      return tree;
    },
  });

  protected override render(): unknown {
    const tree = this.#tree.value;
    if (!tree || (tree.root.children.length === 0 && tree.refused.length === 0)) return nothing;
    const { root, status, refused } = tree;
    return html`
      <div class="section"><h3>Related</h3>${status.state === "live" ? nothing : freshnessBadge(status)}</div>
      <ol class="tree">${this.#node(ownersOnTop(root), undefined)}</ol>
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
