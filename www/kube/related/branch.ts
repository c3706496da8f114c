import { SortedList } from "../../query/sorted-list.js";
import { isSameFields } from "../judge/judge.js";
import { type Agenda, isSameList, Reaction } from "../live/reactions.js";
import type { RelatedNode } from "./types.js";

/** A child's place among its siblings. */
interface Place {
  readonly rank: number;
  readonly key: string;
  readonly node: RelatedNode;
}

const NO_CHILDREN: readonly RelatedNode[] = Object.freeze([]);

/** Keeps one node of a tree up to date. A change to it makes new nodes only on its way to the root. */
export abstract class Branch {
  node: RelatedNode | undefined;
  protected readonly children = new Map<string, Branch>();
  readonly #reaction: Reaction;
  #parent: { branch: Branch; rank: number; key: string } | undefined;
  #places: SortedList<Place> | undefined;
  /** `undefined` after a child has changed. */
  #childNodes: readonly RelatedNode[] | undefined = NO_CHILDREN;

  constructor(agenda: Agenda) {
    this.#reaction = new Reaction(agenda, (changed) => this.#show(this.update(changed)));
  }

  /** Adds and drops children, and describes the node. `changed` has the ids of the objects that woke it. */
  protected abstract update(changed: readonly string[]): Omit<RelatedNode, "children">;

  protected release(): void {}

  /** Children are in the order of `rank`, and then of `key`. */
  protected add(id: string, child: Branch, rank: number, key: string): void {
    child.#parent = { branch: this, rank, key };
    this.children.set(id, child);
  }

  protected drop(id: string): void {
    const child = this.children.get(id);
    if (!child) return;
    this.children.delete(id);
    if (child.#parent && child.node) this.#places?.remove({ ...child.#parent, node: child.node });
    this.#childNodes = undefined;
    child.#reaction.stop();
    for (const id of child.children.keys()) child.drop(id);
    child.release();
  }

  #show(own: Omit<RelatedNode, "children">): void {
    this.#childNodes ??= this.#places?.slice().map(({ node }) => node) ?? NO_CHILDREN;
    const [old, children] = [this.node, this.#childNodes];
    const isSame =
      old !== undefined &&
      old.object === own.object &&
      isSameFields(old.health, own.health) &&
      isSameFields(old.worst, own.worst) &&
      isSameFields(old.cause, own.cause) &&
      (old.children === children || isSameList(old.children, children));
    if (isSame) return;
    this.node = Object.freeze({ ...own, children });
    if (!this.#parent) return;
    const { branch, rank, key } = this.#parent;
    branch.#places ??= new SortedList(
      (a, b) => a.rank - b.rank || (a.key < b.key ? -1 : Number(a.key > b.key)),
    );
    branch.#places.put({ rank, key, node: this.node });
    branch.#childNodes = undefined;
    branch.#reaction.wake();
  }
}
