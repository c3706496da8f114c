// The one judge of an object among others. Trees and `problems` only arrange its verdicts.
import { holds, record, records, text } from "../fields.js";
import { claimNames, isLost } from "../health/pod.js";
import { type Health, isProblem } from "../health/verdict.js";
import { type Item, KEYS, type Owner } from "../live/item.js";
import { Index, isSameList, Reaction } from "../live/reactions.js";
import type { World } from "../live/world.js";
import type { Finding, Reference } from "../types.js";
import { healthInContext, isAtWork } from "./context.js";
import type { Evidence } from "./evidence.js";
import { pastOf } from "./history.js";
import { selectorKeys } from "./service.js";

/** The worst of some problems, and how many pods they are about. */
export interface Summary {
  readonly worst: Finding | undefined;
  /** What lies at the bottom of `worst`. It may be milder, as a waiting pod is beside the stuck rollout. */
  readonly cause: Finding | undefined;
  readonly pods: number;
}

export interface Verdict extends Summary {
  readonly item: Item;
  readonly health: Health;
  /** The worst problem in it or in what it depends on. With none, its own health. */
  readonly worst: Finding;
  /** Whether it is a problem for its owners or, with none, one to list. */
  readonly isTrouble: boolean;
  /** Those that take its trouble. */
  readonly owners: readonly Owner[];
}

export interface Hearing {
  consult: Evidence["consult"];
  /** Whether this pod takes any problem of its node. Others take only an outage that they suffer from. */
  dependsOnNode?(pod: Item): boolean;
  onTrouble?(verdict: Verdict): void;
}

const CLAIM = "PersistentVolumeClaim";

const severity = ({ state }: Health): number => (state === "failing" ? 2 : Number(state === "waiting"));

export const isNode = ({ apiVersion, kind }: Reference): boolean => kind === "Node" && apiVersion === "v1";

export const nodeNamed = (name: string): Reference => ({
  apiVersion: "v1",
  kind: "Node",
  name,
  namespace: undefined,
});

export const isSameFields = <T extends object>(a: T | undefined, b: T | undefined): boolean =>
  a === b || (!!a && !!b && (Object.keys(a) as (keyof T)[]).every((key) => a[key] === b[key]));

/** The claims that a pod which has not started may be waiting for. */
export function claimsOf(pod: Item): Reference[] {
  if (pod.health.state !== "waiting" || pod.status.phase !== "Pending") return [];
  const { name, namespace } = pod.reference;
  const ephemeral = records(pod.spec.volumes).flatMap((volume) =>
    volume.ephemeral ? `${name}-${text(volume.name)}` : [],
  );
  return [...new Set([...claimNames(pod.spec), ...ephemeral])].map((name) => ({
    apiVersion: "v1",
    kind: CLAIM,
    name,
    namespace,
  }));
}

/** A node's outage is listed once, elsewhere, so a failure that it does not explain comes before it. */
const weight = ({ worst }: Verdict): number => 2 * severity(worst) - Number(isNode(worst));

/** Among equals the newest comes first, and the order of arrival never matters. */
const outweighs = (a: Verdict, b: Verdict): boolean =>
  (weight(a) - weight(b) ||
    a.item.createdAt - b.item.createdAt ||
    (a.item.reference.name < b.item.reference.name ? 1 : -1)) > 0;

function summarise(troubles: Iterable<Verdict>, counts: (trouble: Verdict) => boolean): Summary {
  let worst: Verdict | undefined;
  let pods = 0;
  for (const trouble of troubles) {
    if (!counts(trouble)) continue;
    // A Service's pods are counted through their owners.
    if (trouble.item.kind !== "Service") pods += trouble.pods;
    if (!worst || outweighs(trouble, worst)) worst = trouble;
  }
  return { worst: worst?.worst, cause: worst && (worst.cause ?? worst.worst), pods };
}

export class Judge {
  readonly #world: World;
  readonly #hearing: Hearing;
  readonly #evidence: Evidence;
  readonly #verdicts: Index<Verdict>;
  /** The verdicts that are trouble, under the keys by which owners, Services and Nodes find their objects. */
  readonly #troubles: Index<Verdict>;
  readonly #cases = new Map<string, { reaction: Reaction; users: number }>();
  /** Each cancels the timer for a verdict that will change with time. */
  readonly #timers = new Map<string, () => void>();

  constructor(world: World, hearing: Hearing) {
    this.#world = world;
    this.#hearing = hearing;
    this.#evidence = { objects: world.objects, consult: hearing.consult };
    this.#verdicts = new Index(world.agenda);
    this.#troubles = new Index(world.agenda);
  }

  /** Keeps a verdict on this object until `close` has been called as often. */
  open(id: string): void {
    const known = this.#cases.get(id);
    const reaction = known?.reaction ?? new Reaction(this.#world.agenda, () => this.#hear(id));
    this.#cases.set(id, { reaction, users: (known?.users ?? 0) + 1 });
    if (!known) reaction.run();
  }

  close(id: string): void {
    const known = this.#cases.get(id);
    if (!known || --known.users > 0) return;
    known.reaction.stop();
    this.#cases.delete(id);
    this.#cancelTimer(id);
    this.#withdraw(id);
  }

  verdictOn(id: string): Verdict | undefined {
    return this.#verdicts.first(id);
  }

  troublesUnder(uid: string): ReadonlyMap<string, Verdict> {
    return this.#troubles.get(KEYS.ownedBy(uid));
  }

  /** What is wrong among the objects that have this owner. `owner` is `undefined` if it was not read. */
  below(uid: string, owner: Item | undefined): Summary {
    let isPast: ((finished: Item) => boolean) | undefined;
    return summarise(this.troublesUnder(uid).values(), ({ item }) => {
      if (!item.isFinished) return true;
      isPast ??= pastOf(uid, owner, this.#evidence);
      return !isPast(item);
    });
  }

  /** What is wrong among a node's pods. */
  hostedBy(node: string): Summary {
    return summarise(this.#troubles.get(KEYS.hostedBy(node)).values(), ({ item }) => !item.isFinished);
  }

  stop(): void {
    for (const id of this.#timers.keys()) this.#cancelTimer(id);
  }

  #hear(id: string): void {
    const { objects, clock, updateSoon } = this.#world;
    const item = objects.first(KEYS.id(id));
    const changesAt = item?.age(clock.now());
    this.#cancelTimer(id);
    if (changesAt !== undefined) {
      const hearAgain = (): void => {
        this.#cases.get(id)?.reaction.wake();
        updateSoon();
      };
      this.#timers.set(id, clock.after(changesAt - clock.now(), hearAgain));
    }
    if (item) this.#publish(this.#judge(item));
    else this.#withdraw(id);
  }

  #judge(item: Item): Verdict {
    const health = healthInContext(item, this.#evidence);
    const isOwnTrouble = isProblem(health.state) && !isAtWork(item);
    const { worst, cause, pods } = this.#dependencies(item, isOwnTrouble);
    // At equal severity the cause wins over its effect: a pod over its Deployment, but a Node over its pod.
    const margin = worst ? severity(worst) - severity(health) : -1;
    const isBelow = worst && (item.kind === "Node" ? margin > 0 : margin >= 0);
    // A Service or a Node that works is not to blame for a pod that does not.
    const isTrouble =
      isOwnTrouble || (cause !== undefined && item.kind !== "Service" && item.kind !== "Node");
    return {
      item,
      health,
      cause,
      worst: isBelow ? worst : { ...item.reference, ...health },
      pods: pods + Number(item.kind === "Pod" && isOwnTrouble),
      isTrouble,
      owners: isTrouble ? this.#answerable(item) : [],
    };
  }

  #dependencies(item: Item, isOwnTrouble: boolean): Summary {
    if (item.kind === "Node") return either(this.hostedBy(item.reference.name), this.below(item.id, item));
    if (item.kind === "Service") {
      const isServerDown = ({ item, health }: Verdict): boolean =>
        !item.isFinished && isProblem(health.state);
      return either(
        summarise(this.#troubles.common(selectorKeys(item)), isServerDown),
        this.below(item.id, item),
      );
    }
    const below = this.below(item.id, item);
    if (item.kind !== "Pod" || item.isFinished) return below;
    const cause = this.#nodeProblem(item, isOwnTrouble) ?? this.#claimProblem(item);
    return cause ? { worst: cause, cause, pods: below.pods } : below;
  }

  #nodeProblem(pod: Item, isOwnTrouble: boolean): Finding | undefined {
    const takesAny = this.#hearing.dependsOnNode?.(pod);
    const name = (isOwnTrouble || takesAny) && text(pod.spec.nodeName);
    if (!name) return undefined;
    const standing = this.#evidence.consult("Node", pod);
    const node = this.#world.objects.first(KEYS.name("Node", undefined, name));
    if (!node) {
      const reason = "It has stopped reporting on its pods.";
      return standing?.refusal && isLost(pod.status)
        ? { ...nodeNamed(name), state: "failing", reason }
        : undefined;
    }
    const isDown = node.health.state !== "unknown" && !holds(record(node.status), "Ready");
    const counts = isOwnTrouble ? isDown : isProblem(node.health.state);
    return counts ? { ...node.reference, ...node.health } : undefined;
  }

  #claimProblem(pod: Item): Finding | undefined {
    for (const reference of claimsOf(pod)) {
      if (!this.#evidence.consult(CLAIM, pod)?.isRead) return undefined;
      const claim = this.#world.objects.first(KEYS.name(CLAIM, reference.namespace, reference.name));
      if (!claim)
        return { ...reference, state: "waiting", reason: `The claim ${reference.name} does not exist.` };
      const health = healthInContext(claim, this.#evidence);
      if (isProblem(health.state)) return { ...reference, ...health };
    }
    return undefined;
  }

  /** Its owners, without any that it owns in turn: trouble would go round for ever. */
  #answerable(item: Item): readonly Owner[] {
    const { objects } = this.#world;
    // A static pod names its node as its owner, but its trouble is its own.
    const owners = item.owners.filter(({ reference }) => !(item.kind === "Pod" && isNode(reference)));
    if (objects.get(KEYS.ownedBy(item.id)).size === 0) return owners;
    return owners.filter((owner) => {
      const above = new Set([owner.uid]);
      for (const id of above) for (const { uid } of objects.first(KEYS.id(id))?.owners ?? []) above.add(uid);
      return !above.has(item.id);
    });
  }

  #publish(verdict: Verdict): void {
    const { item, owners, isTrouble } = verdict;
    const old = this.#verdicts.peek(item.id);
    if (old && isSameVerdict(old, verdict)) return;
    this.#verdicts.set(item.id, [item.id], verdict);
    if (!isTrouble) return void this.#troubles.delete(item.id);
    this.#troubles.set(item.id, [...owners.map(({ uid }) => KEYS.ownedBy(uid)), ...item.podKeys], verdict);
    this.#hearing.onTrouble?.(verdict);
  }

  #withdraw(id: string): void {
    this.#verdicts.delete(id);
    this.#troubles.delete(id);
  }

  #cancelTimer(id: string): void {
    this.#timers.get(id)?.();
    this.#timers.delete(id);
  }
}

function either(a: Summary, b: Summary): Summary {
  return b.worst && (!a.worst || severity(b.worst) > severity(a.worst)) ? b : a;
}

const isSameVerdict = (a: Verdict, b: Verdict): boolean =>
  a.item === b.item &&
  a.pods === b.pods &&
  a.isTrouble === b.isTrouble &&
  isSameList(a.owners, b.owners) &&
  isSameFields(a.health, b.health) &&
  isSameFields(a.cause, b.cause) &&
  isSameFields(a.worst, b.worst);
