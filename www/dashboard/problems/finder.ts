import { type Health, health } from "../../kube/index.js";
import type { Cluster, Entry, KubeObject, Watch, WatchOptions } from "../../lib/index.js";
import { groupBy } from "../../query/index.js";
import { type LinkTarget, referenceTo } from "../shell.js";

export interface Finding {
  readonly object: KubeObject;
  readonly health: Health;
}

/** All that is wrong under one top owner. */
export interface Problem {
  readonly key: string;
  readonly owner: LinkTarget;
  /** Whether the owner itself was read. If not, it is known only from a reference to it. */
  readonly ownerRead: boolean;
  /** What is wrong with the owner itself, if anything. */
  own: Finding | undefined;
  /** The worst of what it owns. A pod says more than a ReplicaSet or a Job that is as bad. */
  cause: Finding | undefined;
  /** How many of its pods have a problem. */
  pods: number;
  failing: boolean;
}

/** What `health` and the owner chain read. Pod templates and environments, the bulk of a cluster, are left out. */
const METADATA = ["ownerReferences", "deletionTimestamp", "finalizers", "generation"].map(
  (f) => `metadata.${f}`,
);
const SPEC = ["replicas", "paused", "suspend", "updateStrategy", "selector", "unschedulable"].map(
  (f) => `spec.${f}`,
);
const CONTAINER = ["name", "ready", "state", "lastState.terminated"];
const POD_STATUS = [
  ...["phase", "reason", "message"],
  ...["type", "status", "reason", "message"].map((field) => `conditions.${field}`),
  ...CONTAINER.flatMap((field) => [`containerStatuses.${field}`, `initContainerStatuses.${field}`]),
].map((field) => `status.${field}`);
const WHOLE_STATUS = [...METADATA, ...SPEC, "status"];

/** The kinds that are searched, by the name that an owner reference gives them. */
const KINDS = [
  { apiVersion: "apps/v1", kind: "Deployment", resource: "deployments", select: WHOLE_STATUS },
  { apiVersion: "apps/v1", kind: "StatefulSet", resource: "statefulsets", select: WHOLE_STATUS },
  { apiVersion: "apps/v1", kind: "DaemonSet", resource: "daemonsets", select: WHOLE_STATUS },
  { apiVersion: "apps/v1", kind: "ReplicaSet", resource: "replicasets", select: WHOLE_STATUS },
  { apiVersion: "batch/v1", kind: "CronJob", resource: "cronjobs", select: WHOLE_STATUS },
  { apiVersion: "batch/v1", kind: "Job", resource: "jobs", select: WHOLE_STATUS },
  { apiVersion: "v1", kind: "Pod", resource: "pods", select: [...METADATA, ...POD_STATUS] },
  {
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    resource: "persistentvolumeclaims",
    select: WHOLE_STATUS,
  },
  { apiVersion: "v1", kind: "Node", resource: "nodes", select: [...METADATA, ...SPEC, "status.conditions"] },
];

type Top = Pick<Problem, "owner" | "ownerRead">;

interface OwnerReference extends LinkTarget {
  readonly uid: string;
  readonly controller?: boolean;
}

/** A finding, with what is needed to place it. It is worked out once for each version of an object. */
interface Placed extends Finding {
  readonly parent: OwnerReference | undefined;
}

function ownerOf({ metadata }: KubeObject): OwnerReference | undefined {
  const owners = (metadata.ownerReferences ?? []) as OwnerReference[];
  const owner = owners.find(({ controller }) => controller) ?? owners[0];
  // A static pod names its node as its owner, but its trouble is its own.
  return owner?.kind === "Node" ? undefined : owner;
}

function problemState(object: KubeObject): "failing" | "waiting" | "none" {
  const { state } = health(object);
  // A Job waits for as long as it runs. If its pods are in trouble, they are found themselves.
  return state === "failing" || (state === "waiting" && object.kind !== "Job") ? state : "none";
}

const weight = ({ object, health }: Finding): number =>
  2 * Number(health.state === "failing") + Number(object.kind === "Pod");

/** Watches workloads, pods, claims and nodes. Listing the problems takes time by their number, not the cluster's size. */
export class ProblemFinder {
  readonly sources;
  readonly #placed = new WeakMap<Entry, Placed>();
  #problems: Problem[] | undefined;

  constructor(cluster: Cluster, namespace: WatchOptions["namespace"], changed: () => void) {
    this.sources = KINDS.map(({ apiVersion, kind, resource, select }) => {
      const watch: Watch = cluster.watch(resource, { namespace, select });
      const byState = groupBy(watch, problemState);
      byState.subscribe(() => {
        this.#problems = undefined;
        changed();
      });
      return { apiVersion, kind, resource, watch, byState };
    });
  }

  /** Failing ones first, and then by namespace and name. */
  get problems(): readonly Problem[] {
    this.#problems ??= this.#find();
    return this.#problems;
  }

  stop(): void {
    for (const { watch, byState } of this.sources) {
      byState.stop();
      watch.stop();
    }
  }

  #find(): Problem[] {
    const byOwner = new Map<string, Problem>();
    // The pods of one ReplicaSet share the way up.
    const byParent = new Map<string, Problem | undefined>();
    const problemOf = ({ owner, ownerRead }: Top): Problem => {
      const key = [owner.namespace, owner.name, owner.kind].join(" ");
      const problem = byOwner.get(key) ?? {
        key,
        owner,
        ownerRead,
        own: undefined,
        cause: undefined,
        pods: 0,
        failing: false,
      };
      byOwner.set(key, problem);
      return problem;
    };
    for (const finding of this.#findings()) {
      const { object, parent } = finding;
      if (parent && !byParent.has(parent.uid)) {
        const top = this.#topOwner(parent, object.metadata.namespace);
        byParent.set(parent.uid, top && problemOf(top));
      }
      const problem = parent
        ? byParent.get(parent.uid)
        : problemOf({ owner: referenceTo(object), ownerRead: true });
      if (!problem) continue;
      problem.failing ||= finding.health.state === "failing";
      if (!parent) problem.own = finding;
      else if (!problem.cause || weight(finding) > weight(problem.cause)) problem.cause = finding;
      if (parent && object.kind === "Pod") problem.pods++;
    }
    return [...byOwner.values()].sort(
      (a, b) => Number(b.failing) - Number(a.failing) || (a.key < b.key ? -1 : 1),
    );
  }

  *#findings(): Generator<Placed> {
    for (const { byState } of this.sources) {
      for (const entry of [...byState.get("failing"), ...byState.get("waiting")]) {
        const { object } = entry;
        const placed = this.#placed.get(entry) ?? { object, health: health(object), parent: ownerOf(object) };
        this.#placed.set(entry, placed);
        yield placed;
      }
    }
  }

  /** The last owner that is known. `undefined` under a Job that succeeded, whose failed tries no longer matter. */
  #topOwner(first: OwnerReference, namespace: string | undefined): Top | undefined {
    const seen = new Set<string>();
    for (let owner = first; ; ) {
      const { apiVersion, kind, name, uid } = owner;
      const source = this.sources.find((one) => one.kind === kind && one.apiVersion === apiVersion);
      const found = namespace === undefined ? undefined : source?.watch.get(name, namespace);
      const object = found?.metadata.uid === uid ? found : undefined;
      if (object && health(object).state === "done") return undefined;
      const next = object && ownerOf(object);
      seen.add(uid);
      if (!next || seen.has(next.uid))
        return { owner: { apiVersion, kind, namespace, name }, ownerRead: object !== undefined };
      owner = next;
    }
  }
}
