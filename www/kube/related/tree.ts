import type { ResourceInfo } from "../../lib/index.js";
import { record } from "../fields.js";
import { Judge } from "../judge/judge.js";
import { selectorKeys, selects, templateLabels } from "../judge/service.js";
import type { Followed, Scope } from "../live/followed.js";
import { type Item, KEYS } from "../live/item.js";
import { Cell, Index, isSameList, Reaction } from "../live/reactions.js";
import type { World } from "../live/world.js";
import { kindsMadeBy, type Selector, selectorBelow } from "./ownership.js";

const ANY_POD = "any";

/** What the branches of one tree share: its judge, where it looks, and which objects it has listed. */
export class Tree {
  readonly world: World;
  readonly judge: Judge;
  /** The root's object, as its branch last found it. */
  readonly #root: Cell<Item | undefined>;
  /** As JSON, so that the branches below wake only if it really changes. */
  readonly #selector: Cell<string>;
  /** The Services that select the root's pods. */
  readonly services: Cell<readonly Item[]>;
  /** The uids of the owners that are shown. Each is shown once, so a cycle ends where it would repeat. */
  readonly owners = new Set<string>();
  /** The root and the owned, which are also shown once each. */
  readonly #listed: Index<true>;
  /** The listed pods, by their labels. */
  readonly #pods: Index<true>;
  readonly #namespace: string | undefined;
  readonly #moreKinds: readonly string[];
  readonly #knownKinds: () => readonly ResourceInfo[];

  constructor(
    world: World,
    namespace: string | undefined,
    moreKinds: readonly string[],
    knownKinds: () => readonly ResourceInfo[],
  ) {
    this.world = world;
    this.#namespace = namespace;
    this.#moreKinds = moreKinds;
    this.#knownKinds = knownKinds;
    this.#root = new Cell<Item | undefined>(world.agenda, undefined);
    this.#selector = new Cell(world.agenda, "{}");
    this.services = new Cell<readonly Item[]>(world.agenda, []);
    this.#listed = new Index(world.agenda);
    this.#pods = new Index(world.agenda);
    this.judge = new Judge(world, {
      consult: (kind, item, scope) => this.consult(kind, item, scope)?.taken,
      dependsOnNode: (pod) => this.#isRoot(pod),
    });
    new Reaction(world.agenda, () => this.#findServices());
  }

  /**
   * The watch in which to look for objects of `kind` that bear on `item`. It is narrow for the root, and else
   * one for the whole tree. That one is kept, since trouble comes and goes.
   */
  consult(kind: string, item: Item, scope: Scope = {}): Followed | undefined {
    const { world } = this;
    const namespace = this.#namespace;
    if (kind === "Node" && (this.#isRoot(item) || this.#root.value?.kind === "Node"))
      return world.need(kind, { name: String(item.spec.nodeName) });
    if (kind === "Pod" && this.#isRoot(item)) {
      return world.need(kind, { namespace, labelSelector: item.spec.selector as Selector });
    }
    return world.need(kind, { ...scope, namespace }, "lasting");
  }

  /** Watches the kinds that `owner` may own, and gives those watches in the order of their kinds. */
  searchBelow(owner: Item): Followed[] {
    const namespace = this.#namespace;
    const { selector }: { selector: Selector } = JSON.parse(this.#selector.get());
    const made = selector === undefined ? [] : kindsMadeBy(owner, this.#knownKinds);
    return [
      ...made.map((kind) => this.world.need(kind, { namespace, labelSelector: selector })),
      ...this.#moreKinds.map((kind) => this.world.need(kind, { namespace })),
    ].filter((followed) => followed !== undefined);
  }

  setRoot(root: Item | undefined): void {
    this.#root.set(root);
    this.#selector.set(JSON.stringify({ selector: root && selectorBelow(root) }));
  }

  /** Tells whether the object was not listed before. */
  list(id: string): boolean {
    if (this.#listed.peek(id)) return false;
    this.#listed.set(id, [id], true);
    return true;
  }

  isListed(id: string): boolean {
    return this.#listed.first(id) === true;
  }

  /** Another of its owners may list it now. */
  unlist(id: string): void {
    this.#listed.delete(id);
    this.#pods.delete(id);
    this.world.objects.touch(id);
  }

  notePod(pod: Item): void {
    this.#pods.set(pod.id, [ANY_POD, ...pod.podKeys], true);
  }

  #isRoot({ id }: Item): boolean {
    return this.#root.value?.id === id;
  }

  #findServices(): void {
    const [root, namespace] = [this.#root.get(), this.#namespace];
    const template = root && templateLabels(root.spec);
    const hasPods = root && namespace && (template !== undefined || this.#pods.get(ANY_POD).size > 0);
    if (hasPods) this.world.need("Service", { namespace });
    const all = hasPods ? [...this.world.objects.get(KEYS.kind("Service", namespace)).values()] : [];
    const isSelecting = (service: Item): boolean =>
      selects(service, record(template)) || !this.#pods.common(selectorKeys(service)).next().done;
    const found = all.filter(isSelecting);
    if (!isSameList(found, this.services.value)) this.services.set(found);
  }
}
