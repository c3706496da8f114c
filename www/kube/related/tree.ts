import type { Entry, KubeObject } from "../../lib/index.js";
import { type Fields, qualifiedKind, record, records, text } from "../fields.js";
import type { Health } from "../health/index.js";
import type { Followed, FollowedKinds } from "./followed.js";
import { healthOf, ownerWorst, referenceTo, worstOf } from "./node.js";
import { type Selector, searchFor } from "./ownership.js";
import type { Reference, RelatedNode, Relation } from "./types.js";

/** How many links of ownership are followed, up or down. */
const MAX_DEPTH = 20;
/** An object with more owners than this gets one watch for each kind of owner, not one for each owner. */
const MAX_OWNERS_BY_NAME = 4;

function nodeOf(relation: Relation, object: KubeObject, children: readonly RelatedNode[] = []): RelatedNode {
  const [reference, health] = [referenceTo(object), healthOf(object)];
  return { relation, ...reference, object, health, worst: worstOf(reference, health, children), children };
}

function absentNode(relation: Relation, reference: Reference, followed: Followed | undefined): RelatedNode {
  const pending = followed?.isLoaded === false ? "It has not been read yet." : "It does not exist.";
  const health: Health = { state: "unknown", reason: followed?.refusal?.message ?? pending };
  return {
    relation,
    ...reference,
    object: undefined,
    health,
    worst: { ...reference, ...health },
    children: [],
  };
}

const flatten = (nodes: readonly RelatedNode[]): RelatedNode[] =>
  nodes.flatMap((node) => [node, ...flatten(node.children)]);

/** The labels of a pod, or of those that a workload makes. */
function podLabels(object: KubeObject): Fields | undefined {
  const { template, jobTemplate } = record(object.spec);
  const pod =
    qualifiedKind(object) === "Pod" ? object : (template ?? record(record(jobTemplate).spec).template);
  return record(record(pod).metadata).labels as Fields | undefined;
}

/** Builds the tree once, from what the watches hold now. It asks `watches` for each one that it needs. */
export class TreeBuilder {
  readonly #watches: FollowedKinds;
  readonly #moreKinds: readonly string[];
  /** Each object is listed once among the owners and the owned, so a cycle ends where it would repeat. */
  readonly #listed = new Set<string>();

  constructor(watches: FollowedKinds, moreKinds: readonly string[]) {
    this.#watches = watches;
    this.#moreKinds = moreKinds;
  }

  /** `given` stands in for the root until its own watch has loaded. */
  root(given: KubeObject, followed: Followed): RelatedNode {
    const isRoot = ({ namespace }: Entry): boolean => namespace === (given.metadata.namespace || undefined);
    const object = followed.isLoaded ? followed.entries().find(isRoot)?.object : given;
    if (!object) return absentNode("root", referenceTo(given), followed);
    this.#isNew(object.metadata.uid);
    const owned = this.#owned(object, undefined, MAX_DEPTH);
    const node = nodeOf("root", object, [
      ...owned,
      ...this.#linked(object),
      ...this.#services(object, owned),
    ]);
    return { ...node, children: [...this.#owners(object, node.worst, MAX_DEPTH), ...node.children] };
  }

  #isNew(uid: string): boolean {
    return this.#listed.size < this.#listed.add(uid).size;
  }

  #owned(owner: KubeObject, inherited: Selector, depth: number): RelatedNode[] {
    if (depth === 0) return [];
    const { namespace, uid } = owner.metadata;
    const search = searchFor(owner, inherited);
    const places = [
      ...search.kinds.map((kind) => this.#watches.need(kind, { namespace, labelSelector: search.selector })),
      ...this.#moreKinds.map((kind) => this.#watches.need(kind, { namespace })),
    ];
    // All are listed before any is followed, so that each object shows as near to the root as it can.
    const entries = places
      .flatMap((place) => place?.ownedBy(uid) ?? [])
      .filter((entry) => this.#isNew(entry.uid));
    return entries.map(({ object }) =>
      nodeOf("owned", object, this.#owned(object, search.inherited, depth - 1)),
    );
  }

  #owners(owned: KubeObject, below: RelatedNode["worst"], depth: number): RelatedNode[] {
    if (depth === 0) return [];
    const { namespace, ownerReferences } = owned.metadata;
    const references = records(ownerReferences).filter(({ uid }) => this.#isNew(text(uid)));
    return references.map((owner) => {
      const name = text(owner.name);
      const options = references.length > MAX_OWNERS_BY_NAME ? { namespace } : { namespace, name };
      const followed = this.#watches.need(qualifiedKind(owner), options);
      // An object that has taken the owner's name is not the owner.
      const object = followed?.entries().find(({ uid }) => uid === owner.uid)?.object;
      if (!object) {
        return absentNode(
          "owner",
          { apiVersion: text(owner.apiVersion), kind: text(owner.kind), name, namespace },
          followed,
        );
      }
      const worst = ownerWorst(referenceTo(object), healthOf(object), below);
      return { ...nodeOf("owner", object), worst, children: this.#owners(object, worst, depth - 1) };
    });
  }

  /** A pod's node, a node's pods, or the pods that a Service selects. */
  #linked(object: KubeObject): RelatedNode[] {
    const { name, namespace } = object.metadata;
    const { nodeName, selector } = record(object.spec);
    const kind = qualifiedKind(object);
    const pods = (relation: Relation, followed: Followed | undefined): RelatedNode[] =>
      followed?.entries().map((entry) => nodeOf(relation, entry.object)) ?? [];
    if (kind === "Node")
      return pods("hosted", this.#watches.need("Pod", { fieldSelector: `spec.nodeName=${name}` }));
    if (kind === "Service" && Object.keys(record(selector)).length > 0) {
      return pods("selected", this.#watches.need("Pod", { namespace, labelSelector: selector as Selector }));
    }
    if (kind !== "Pod" || !text(nodeName)) return [];
    const reference = { apiVersion: "v1", kind: "Node", name: text(nodeName), namespace: undefined };
    const followed = this.#watches.need("Node", { name: reference.name });
    const node = followed?.entries()[0]?.object;
    return [node ? nodeOf("node", node) : absentNode("node", reference, followed)];
  }

  /** The Services that select this pod, or this workload's pods. */
  #services(root: KubeObject, owned: readonly RelatedNode[]): RelatedNode[] {
    const pods = flatten(owned).flatMap(({ kind, object }) => (kind === "Pod" && object ? [object] : []));
    const labelSets = [root, ...pods].map(podLabels).filter((labels) => labels !== undefined);
    const { namespace } = root.metadata;
    if (labelSets.length === 0 || !namespace) return [];
    const selects = ({ uid, object }: Entry): boolean => {
      const terms = Object.entries(record(record(object.spec).selector));
      const isSelected = (labels: Fields): boolean =>
        terms.every(([key, value]) => record(labels)[key] === value);
      return terms.length > 0 && labelSets.some(isSelected) && !this.#listed.has(uid);
    };
    const services = this.#watches.need("Service", { namespace })?.entries() ?? [];
    return services.filter(selects).map(({ object }) => nodeOf("service", object));
  }
}
