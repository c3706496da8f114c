import { SortedList } from "../../query/sorted-list.js";
import { isNode, isSameFields, type Judge, nodeNamed, type Summary, type Verdict } from "../judge/judge.js";
import { KEYS } from "../live/item.js";
import { Index, Reaction } from "../live/reactions.js";
import type { World } from "../live/world.js";
import type { Finding, Reference } from "../types.js";
import type { Problem } from "./types.js";

/** An item of the list. `order` is unique. */
interface Line {
  readonly order: string;
  readonly problem: Problem;
}

/** A top owner whose trouble comes from a node. */
interface Casualty {
  readonly owner: Reference;
  readonly node: Finding;
}

const NOBODY: readonly Reference[] = Object.freeze([]);

const orderOf = ({ namespace = "", name, kind }: Reference): string => `${namespace} ${name} ${kind}`;

function problemOf(
  owner: Reference,
  { worst, cause, pods }: Summary,
  health?: Problem["health"],
): Problem | undefined {
  if (worst?.state !== "failing" && worst?.state !== "waiting") return undefined;
  const { state, reason } = worst;
  return { owner, state, reason, ...(cause && { cause }), pods, ...(health && { health }), affected: NOBODY };
}

const isSameProblem = (a: Problem, b: Problem): boolean =>
  a.state === b.state &&
  a.reason === b.reason &&
  a.pods === b.pods &&
  isSameFields(a.cause, b.cause) &&
  isSameFields(a.health, b.health) &&
  a.affected.length === b.affected.length &&
  a.affected.every((owner, index) => isSameFields(owner, b.affected[index]));

/** Arranges a judge's verdicts as one sorted item for each top owner, and one for each node. */
export class Listing {
  readonly #world: World;
  readonly #judge: Judge;
  /** One for each owner or node that has trouble in it or directly below it. */
  readonly #reactions = new Map<string, Reaction>();
  readonly #lines = new Map<string, Line>();
  readonly #sorted = new SortedList<Line>((a, b) => (a.order < b.order ? -1 : Number(a.order > b.order)));
  /** By the node's name. */
  readonly #casualties: Index<Casualty>;
  #items: readonly Problem[] | undefined;

  constructor(world: World, judge: Judge) {
    this.#world = world;
    this.#judge = judge;
    this.#casualties = new Index(world.agenda);
  }

  get items(): readonly Problem[] {
    this.#items ??= this.#sorted.slice().map(({ problem }) => problem);
    return this.#items;
  }

  /** To be called for each verdict that is trouble. */
  note({ item, owners }: Verdict): void {
    const isOwnItem = owners.length === 0 || item.kind === "Node";
    const candidates = isOwnItem ? [{ uid: item.id, reference: item.reference }] : owners;
    for (const { uid, reference } of candidates) {
      if (isNode(reference)) this.#followNode(reference.name);
      else this.#follow(uid, () => this.#listOwner(uid, reference));
    }
  }

  /** Runs `list` whenever what it read changes, until it gives false. */
  #follow(id: string, list: () => boolean): void {
    if (this.#reactions.has(id)) return;
    const reaction = new Reaction(this.#world.agenda, () => {
      if (list()) return;
      reaction.stop();
      this.#reactions.delete(id);
    });
    this.#reactions.set(id, reaction);
  }

  #followNode(name: string): void {
    this.#follow(`node ${name}`, () => this.#listNode(name));
  }

  #listOwner(uid: string, reference: Reference): boolean {
    const verdict = this.#judge.verdictOn(uid);
    const isTop = !verdict || (verdict.isTrouble && verdict.owners.length === 0);
    const summary = isTop ? (verdict ?? this.#judge.below(uid, undefined)) : undefined;
    const owner = verdict?.item.reference ?? reference;
    const node = summary?.worst && isNode(summary.worst) ? summary.worst : undefined;
    if (node) {
      this.#casualties.set(uid, [node.name], { owner, node });
      this.#followNode(node.name);
    } else this.#casualties.delete(uid);
    this.#put(uid, summary && !node ? problemOf(owner, summary, verdict?.health) : undefined);
    return Boolean(verdict?.isTrouble) || this.#judge.troublesUnder(uid).size > 0;
  }

  #listNode(name: string): boolean {
    const item = this.#world.objects.first(KEYS.name("Node", undefined, name));
    const verdict = item && this.#judge.verdictOn(item.id);
    const casualties = [...this.#casualties.get(name).values()];
    // Where nodes may not be read, their pods tell of the outage.
    const worst = verdict?.isTrouble ? { ...verdict.item.reference, ...verdict.health } : casualties[0]?.node;
    const { pods } = this.#judge.hostedBy(name);
    const problem = problemOf(nodeNamed(name), { worst, cause: undefined, pods }, verdict?.health);
    const affected = casualties.map(({ owner }) => owner).sort((a, b) => (orderOf(a) < orderOf(b) ? -1 : 1));
    this.#put(`node ${name}`, problem && { ...problem, affected });
    return problem !== undefined;
  }

  #put(id: string, problem: Problem | undefined): void {
    const old = this.#lines.get(id);
    if (old && problem ? isSameProblem(old.problem, problem) : !old && !problem) return;
    this.#items = undefined;
    this.#lines.delete(id);
    if (old) this.#sorted.remove(old);
    if (!problem) return;
    const line = {
      order: `${problem.state} ${orderOf(problem.owner)} ${id}`,
      problem: Object.freeze(problem),
    };
    this.#lines.set(id, line);
    this.#sorted.put(line);
  }
}
