// Which children each sort of node has.
import { qualifiedKind, text } from "../fields.js";
import type { Health } from "../health/index.js";
import { claimsOf, isNode, nodeNamed } from "../judge/judge.js";
import { selectorKeys } from "../judge/service.js";
import type { Followed } from "../live/followed.js";
import { type Item, KEYS, type Owner } from "../live/item.js";
import type { Reference } from "../types.js";
import { Branch } from "./branch.js";
import type { Tree } from "./tree.js";
import type { RelatedNode, Relation } from "./types.js";

/** How many links of ownership are followed, up or down. */
const MAX_DEPTH = 20;
/** An object with more owners than this gets one watch for each kind of owner, not one for each owner. */
const MAX_OWNERS_BY_NAME = 4;
const ORDER: readonly Relation[] = ["owner", "owned", "selected", "hosted", "node", "claim", "service"];

type Own = Omit<RelatedNode, "children">;

/** Where a node's object is to be found. */
interface Whereabouts {
  readonly reference: Reference;
  /** It runs in the branch's reaction. `followed` says why there is no item. */
  find(): { item: Item | undefined; followed?: Followed | undefined };
}

/** A child that is named by its parent, and so is shown even if it does not exist. */
interface Link extends Whereabouts {
  readonly relation: Relation;
  readonly id: string;
}

/** The children of one relation, of which there may be thousands: those filed under all of `keys`. */
interface Crowd {
  readonly relation: Relation;
  readonly keys: readonly string[];
  /** The watches that hold them, in the order in which their kinds are shown. */
  readonly watches: readonly (Followed | undefined)[];
}

const rankOf = (relation: Relation, position: number): number =>
  ORDER.indexOf(relation) + position / (position + 1);

function absent(relation: Relation, reference: Reference, followed: Followed | undefined): Own {
  const pending = followed?.taken.isRead === false ? "It has not been read yet." : "It does not exist.";
  const health: Health = { state: "unknown", reason: followed?.taken.refusal?.message ?? pending };
  return {
    relation,
    ...reference,
    object: undefined,
    health,
    worst: { ...reference, ...health },
    cause: undefined,
  };
}

export class ObjectBranch extends Branch {
  readonly #tree: Tree;
  readonly #relation: Relation;
  readonly #where: Whereabouts;
  readonly #depth: number;
  /** The id of the object that it shows, on which it keeps a verdict open. */
  #shown: string | undefined;
  /** The id under which it is listed in the tree. */
  #listedAs: string | undefined;
  #links: readonly string[] = [];
  #crowdKeys = "";

  constructor(tree: Tree, relation: Relation, where: Whereabouts, depth = 0, listedAs?: string) {
    super(tree.world.agenda);
    this.#tree = tree;
    this.#relation = relation;
    this.#where = where;
    this.#depth = depth;
    this.#listedAs = listedAs;
  }

  protected override update(changed: readonly string[]): Own {
    const [tree, relation] = [this.#tree, this.#relation];
    const { item, followed } = this.#where.find();
    if (relation === "root") tree.setRoot(item);
    this.#turnTo(item?.id);
    const verdict = item && tree.judge.verdictOn(item.id);
    if (item?.kind === "Pod" && (relation === "root" || relation === "owned")) tree.notePod(item);
    this.#gather(item ? this.#crowds(item) : [], changed);
    this.#link(item ? this.#linksOf(item, verdict?.cause) : []);
    if (!item || !verdict) return absent(relation, this.#where.reference, followed);
    const { health, worst, cause } = verdict;
    const own = { relation, ...item.reference, object: item.object, health };
    // Under a pod, a node stands for itself alone.
    return relation === "node"
      ? { ...own, worst: { ...item.reference, ...health }, cause: undefined }
      : { ...own, worst, cause };
  }

  protected override release(): void {
    if (this.#shown !== undefined) this.#tree.judge.close(this.#shown);
    if (this.#listedAs === undefined) return;
    if (this.#relation === "owner") this.#tree.owners.delete(this.#listedAs);
    else this.#tree.unlist(this.#listedAs);
  }

  #turnTo(id: string | undefined): void {
    if (id === this.#shown) return;
    const tree = this.#tree;
    if (this.#shown !== undefined) tree.judge.close(this.#shown);
    if (id !== undefined) tree.judge.open(id);
    this.#shown = id;
    if (this.#relation !== "root") return;
    if (this.#listedAs !== undefined) tree.unlist(this.#listedAs);
    if (id !== undefined) tree.list(id);
    this.#listedAs = id;
  }

  #crowds(item: Item): Crowd[] {
    const [tree, isRoot] = [this.#tree, this.#relation === "root"];
    const crowds: Crowd[] = [];
    const watches =
      (isRoot || this.#relation === "owned") && this.#depth < MAX_DEPTH ? tree.searchBelow(item) : [];
    if (watches.length > 0) crowds.push({ relation: "owned", keys: [KEYS.ownedBy(item.id)], watches });
    if (isRoot && item.kind === "Node") {
      const { name } = item.reference;
      const pods = tree.world.need("Pod", { fieldSelector: `spec.nodeName=${name}` });
      crowds.push({ relation: "hosted", keys: [KEYS.hostedBy(name)], watches: [pods] });
    }
    const keys = isRoot && item.kind === "Service" ? selectorKeys(item) : [];
    if (keys.length > 0) crowds.push({ relation: "selected", keys, watches: [tree.consult("Pod", item)] });
    return crowds;
  }

  /** Looks only at the objects that have changed, unless the crowds themselves are others now. */
  #gather(crowds: readonly Crowd[], changed: readonly string[]): void {
    const { objects } = this.#tree.world;
    const crowdKeys = crowds.flatMap(({ keys }) => keys).join("\n");
    const isAfresh = crowdKeys !== this.#crowdKeys;
    this.#crowdKeys = crowdKeys;
    if (isAfresh) for (const id of [...this.children.keys()]) if (!this.#links.includes(id)) this.drop(id);
    for (const { relation, keys, watches } of crowds) {
      const members = keys.map((key) => objects.get(key));
      for (const id of isAfresh ? [...objects.common(keys)].map(({ id }) => id) : changed) {
        const item = members.every((ids) => ids.has(id)) ? objects.peek(id) : undefined;
        if (!item) this.drop(`${relation} ${id}`);
        else if (!this.children.has(`${relation} ${id}`)) this.#admit(relation, item, watches);
      }
    }
  }

  #admit(relation: Relation, { id, reference, kind }: Item, watches: Crowd["watches"]): void {
    const tree = this.#tree;
    const isOwned = relation === "owned";
    if (isOwned && !tree.list(id)) return;
    const where = { reference, find: () => ({ item: tree.world.objects.first(KEYS.id(id)) }) };
    const child = new ObjectBranch(tree, relation, where, this.#depth + 1, isOwned ? id : undefined);
    const position = watches.findIndex((followed) => followed?.kind === kind);
    const key = [kind, reference.namespace, reference.name, id].join(" ");
    this.add(`${relation} ${id}`, child, rankOf(relation, position < 0 ? watches.length : position), key);
  }

  #linksOf(item: Item, cause: Reference | undefined): Link[] {
    const [tree, relation] = [this.#tree, this.#relation];
    const isRoot = relation === "root";
    const named = (relation: Relation, reference: Reference): Link => ({
      relation,
      id: `${relation} ${reference.name}`,
      reference,
      find: () => ({
        followed: relation === "service" ? undefined : tree.consult(reference.kind, item),
        item: tree.world.objects.first(KEYS.name(reference.kind, reference.namespace, reference.name)),
      }),
    });
    const links: Link[] = [];
    if ((isRoot || relation === "owner") && this.#depth < MAX_DEPTH) {
      const above = item.owners.filter(({ uid }) => !tree.isListed(uid));
      links.push(...above.map((owner) => this.#ownerLink(owner, item.owners.length)));
    }
    if (item.kind === "Pod" && relation !== "owner") {
      const node = text(item.spec.nodeName);
      const leadsToNode = cause !== undefined && isNode(cause) && relation !== "hosted";
      if (node && (isRoot || leadsToNode)) links.push(named("node", nodeNamed(node)));
      links.push(...claimsOf(item).map((claim) => named("claim", claim)));
    }
    const services = isRoot ? tree.services.get().filter(({ id }) => !tree.isListed(id)) : [];
    return [...links, ...services.map(({ reference }) => named("service", reference))];
  }

  #ownerLink({ uid, reference }: Owner, owners: number): Link {
    const { world } = this.#tree;
    const { namespace, name } = reference;
    const find = () => ({
      followed: world.need(
        qualifiedKind({ ...reference }),
        owners > MAX_OWNERS_BY_NAME ? { namespace } : { namespace, name },
      ),
      // An object that has taken the owner's name is not the owner.
      item: world.objects.first(KEYS.id(uid)),
    });
    return { relation: "owner", id: uid, reference, find };
  }

  #link(links: readonly Link[]): void {
    const ids = links.map(({ id }) => id);
    for (const id of this.#links) if (!ids.includes(id)) this.drop(id);
    this.#links = ids;
    for (const [position, link] of links.entries()) {
      const { relation, id } = link;
      const isOwner = relation === "owner";
      if (this.children.has(id) || (isOwner && this.#tree.owners.has(id))) continue;
      if (isOwner) this.#tree.owners.add(id);
      const child = new ObjectBranch(this.#tree, relation, link, this.#depth + 1, isOwner ? id : undefined);
      this.add(id, child, rankOf(relation, isOwner ? position : 0), id);
    }
  }
}
