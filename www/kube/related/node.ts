import type { KubeObject } from "../../lib/index.js";
import { qualifiedKind, text } from "../fields.js";
import { type Health, health } from "../health/index.js";
import type { Reference, RelatedNode, Relation } from "./types.js";

/** Only problems are carried upward. A child that reports nothing does not make its parent unknown. */
const severity = ({ state }: Health): number => ["waiting", "failing"].indexOf(state) + 1;

/** An object depends on these, and not on its owners or on the Services that send to it. */
const DEPENDENCIES: readonly Relation[] = ["owned", "selected", "hosted", "node"];

export function referenceTo({ apiVersion, kind, metadata }: KubeObject): Reference {
  return { apiVersion, kind, name: metadata.name, namespace: metadata.namespace };
}

/** The children whose problems count. A finished Job's failed tries do not, nor a CronJob's earlier Jobs. */
function relevant(
  reference: Reference,
  own: Health,
  children: readonly RelatedNode[],
): readonly RelatedNode[] {
  const dependencies = children.filter(({ relation }) => DEPENDENCIES.includes(relation));
  if (own.state === "done") return [];
  if (qualifiedKind({ ...reference }) !== "CronJob.batch") return dependencies;
  const created = ({ object }: RelatedNode): string => text(object?.metadata.creationTimestamp);
  return dependencies
    .sort((a, b) => (created(a) < created(b) ? -1 : Number(created(a) > created(b))))
    .slice(-1);
}

/** At equal severity the cause wins over its effect: a pod over its Deployment, and a node over its pod. */
export function worstOf(
  reference: Reference,
  own: Health,
  children: readonly RelatedNode[],
): RelatedNode["worst"] {
  const below = relevant(reference, own, children).map(({ worst }) => worst);
  const level = below.reduce((most, worst) => Math.max(most, severity(worst)), severity(own));
  const isNode = qualifiedKind({ ...reference }) === "Node";
  const isOwn = level === 0 || (isNode && level === severity(own));
  return (isOwn ? undefined : below.find((worst) => severity(worst) === level)) ?? { ...reference, ...own };
}

/** An owner is above the object that it was reached from, so it also takes that object's problem. */
export function ownerWorst(
  reference: Reference,
  own: Health,
  below: RelatedNode["worst"],
): RelatedNode["worst"] {
  const isBelow = own.state !== "done" && severity(below) > 0 && severity(below) >= severity(own);
  return isBelow ? below : { ...reference, ...own };
}

const healths = new WeakMap<KubeObject, Health>();

export function healthOf(object: KubeObject): Health {
  const known = healths.get(object) ?? health(object);
  healths.set(object, known);
  return known;
}

const hasSameFields = <T extends object>(a: T, b: T): boolean =>
  (Object.keys(a) as (keyof T)[]).every((key) => a[key] === b[key]);

/** `next`, with every unchanged node of `previous` in its place, so that a view can skip those. */
export function reusing(previous: RelatedNode | undefined, next: RelatedNode): RelatedNode {
  const keyOf = ({ relation, kind, namespace, name }: RelatedNode): string =>
    `${relation} ${kind} ${namespace} ${name}`;
  const earlier = new Map(previous?.children.map((child) => [keyOf(child), child]));
  const children = next.children.map((child) => reusing(earlier.get(keyOf(child)), child));
  const isSame =
    previous !== undefined &&
    previous.object === next.object &&
    hasSameFields(previous.health, next.health) &&
    hasSameFields(previous.worst, next.worst) &&
    previous.children.length === children.length &&
    hasSameFields(previous.children, children);
  return isSame ? previous : Object.freeze({ ...next, children });
}
