import type { KubeObject } from "../../lib/index.js";
import { type Fields, isFinished, qualifiedKind, record, records, text } from "../fields.js";
import { settlesAt } from "../health/restarts.js";
import { healthAt } from "../health/rules.js";
import type { Health } from "../health/verdict.js";
import type { Reference } from "../types.js";

export interface Owner {
  readonly uid: string;
  /** An owner reference has no namespace, so this has that of the owned object. */
  readonly reference: Reference;
}

/** The keys under which items are filed. */
export const KEYS = {
  id: (id: string) => `id ${id}`,
  kind: (kind: string, namespace = "") => `kind ${kind} ${namespace}`,
  name: (kind: string, namespace: string | undefined, name: string) =>
    `name ${kind} ${namespace ?? ""} ${name}`,
  ownedBy: (uid: string) => `owner ${uid}`,
  /** Pods, by their node. */
  hostedBy: (node: string) => `host ${node}`,
  /** Pods, with one key for each label. */
  labelled: (namespace: string | undefined, labels: unknown) =>
    Object.entries(record(labels)).map(([key, value]) => `label ${namespace} ${key}=${text(value)}`),
  slicesOf: (namespace: string | undefined, service: string) => `slices ${namespace} ${service}`,
  /** Events, by the key that names their object. */
  about: (key: string) => `about ${key}`,
};

/** The keys by which a Service or a Node finds a pod. */
function podKeys({ metadata, spec }: KubeObject): string[] {
  const node = text(record(spec).nodeName);
  return [...KEYS.labelled(metadata.namespace, metadata.labels), ...(node ? [KEYS.hostedBy(node)] : [])];
}

function keysByKind(kind: string, object: KubeObject): string[] {
  const { name, namespace, labels } = object.metadata;
  if (kind === "EndpointSlice.discovery.k8s.io") {
    return [KEYS.slicesOf(namespace, text(record(labels)["kubernetes.io/service-name"]))];
  }
  if (kind !== "Event") return [KEYS.name(kind, namespace, name), KEYS.kind(kind, namespace)];
  const about = record(object.involvedObject);
  const byName = KEYS.name(text(about.kind), text(about.namespace), text(about.name));
  return [KEYS.about(about.uid ? KEYS.id(text(about.uid)) : byName)];
}

/** One version of one object, with what is asked of every object. The rest stays packed until it is read. */
export class Item {
  /** Its uid, if it has one. */
  readonly id: string;
  readonly reference: Reference;
  /** Such as "Deployment.apps". */
  readonly kind: string;
  /** In epoch milliseconds, or 0. */
  readonly createdAt: number;
  readonly owners: readonly Owner[];
  /** It is a pod or a Job, and has ended for good. */
  readonly isFinished: boolean;
  readonly keys: readonly string[];
  readonly podKeys: readonly string[];
  #health: Health;
  #settlesAt: number | undefined;
  readonly #holder: { readonly object: KubeObject };

  /** `object` is read now and not kept. `holder` gives it again. */
  constructor(id: string, object: KubeObject, holder: { readonly object: KubeObject }, now: number) {
    const { name, namespace, creationTimestamp, ownerReferences } = object.metadata;
    this.id = id;
    this.reference = { apiVersion: object.apiVersion, kind: object.kind, name, namespace };
    this.kind = qualifiedKind(object);
    this.createdAt = Date.parse(text(creationTimestamp)) || 0;
    this.owners = records(ownerReferences).map(({ uid, apiVersion, kind, name }) => ({
      uid: text(uid),
      reference: { apiVersion: text(apiVersion), kind: text(kind), name: text(name), namespace },
    }));
    this.#holder = holder;
    this.#health = healthAt(object, now);
    const isPod = this.kind === "Pod";
    this.#settlesAt = isPod ? settlesAt(object.status, now) : undefined;
    const { state } = this.#health;
    this.isFinished = isPod
      ? isFinished(record(object.status)) || state === "done"
      : this.kind === "Job.batch" && (state === "done" || state === "failing");
    this.podKeys = isPod ? podKeys(object) : [];
    this.keys = [
      KEYS.id(id),
      ...this.owners.map(({ uid }) => KEYS.ownedBy(uid)),
      ...(isPod ? this.podKeys : keysByKind(this.kind, object)),
    ];
  }

  get object(): KubeObject {
    return this.#holder.object;
  }

  get spec(): Fields {
    return record(this.object.spec);
  }

  get status(): Fields {
    return record(this.object.status);
  }

  /** What `health` says of the object alone. */
  get health(): Health {
    return this.#health;
  }

  /** Brings `health` up to `now`, and gives the time at which that is next needed. */
  age(now: number): number | undefined {
    if (this.#settlesAt !== undefined && now >= this.#settlesAt) {
      this.#health = healthAt(this.object, now);
      this.#settlesAt = settlesAt(this.status, now);
    }
    return this.#settlesAt;
  }
}
