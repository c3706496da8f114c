// The logs of a changing set of pods as one: which containers are followed, from where, and their joint status.
import type { KubetideError } from "../lib/errors/error.js";
import { Fault } from "../lib/errors/fault.js";
import type { Cluster, KubeObject, WatchStatus } from "../lib/index.js";
import type { Urgency } from "../lib/live/retrier.js";
import { servicesOf } from "../lib/live/services.js";
import { combinedStatus, makeStatus } from "../lib/live/status.js";
import type { LogSink, LogSource } from "./log.js";
import { containerNames, viewContainer } from "./machine/container.js";
import type { FollowPlan } from "./machine/follower.js";
import { Member } from "./member.js";
import type { LogLine } from "./types.js";
import { explainLog } from "./words.js";

/** For so many containers that no longer match, the place is kept in case they match again. */
const MOST_PARKED = 100;

export interface WorkloadPlan {
  namespace: string;
  /** What messages call the pods. */
  labelSelector: string;
  container?: string | undefined;
  tailLines?: number | undefined;
  previous?: boolean | undefined;
  maxPods: number;
  staleAfterMs: number;
  /** Whether a container that was there at the start is read from its previous run on. */
  startsWithPreviousRun?(pod: KubeObject, container: string): boolean;
}

/** The pods, as a watch knows them. */
export interface Pods {
  items: readonly KubeObject[];
  status: WatchStatus;
  ready: boolean;
  /** Those to follow, the most wanted first. By default, all. */
  chosen?: readonly KubeObject[];
}

export class Workload implements LogSource {
  #pods: Pods = { items: [], status: makeStatus("connecting"), ready: false };
  /** The uids of the pods that were there at the start. Only theirs are lines that `tailLines` leaves out. */
  #firstPods: Set<string> | undefined;
  /** For each listed pod, the last time at which it was known not to exist. */
  #absentAt = new Map<string, number>();
  /** Since when the list has not been live. */
  #blindSince: number | undefined;
  readonly #members = new Map<string, Member>();
  /** Why some pods' lines are not being read at all. */
  #shortfall: KubetideError | undefined;
  #isHalted = false;
  readonly #cluster: Cluster;
  readonly #plan: WorkloadPlan;
  readonly #sink: LogSink;

  constructor(cluster: Cluster, plan: WorkloadPlan, sink: LogSink) {
    this.#cluster = cluster;
    this.#plan = plan;
    this.#sink = sink;
  }

  /** The containers of the chosen pods, and any other whose last lines are still being read. */
  get members(): Member[] {
    return [...this.#members.values()].filter((member) => member.isListed || member.log.isRunning);
  }

  setPods(pods: Pods): void {
    if (this.#isHalted) return;
    const now = servicesOf(this.#cluster).clock.now();
    const uids = pods.items.map(({ metadata }) => metadata.uid);
    this.#pods = pods;
    if (pods.ready) this.#firstPods ??= new Set(uids);
    this.#absentAt = new Map(uids.map((uid) => [uid, this.#absentAt.get(uid) ?? this.#blindSince ?? now]));
    this.#blindSince = pods.status.state === "live" ? undefined : (this.#blindSince ?? now);
    this.#update();
  }

  status(): WatchStatus {
    const { status } = this.#pods;
    if (status.state === "failed" || status.state === "stopped") return status;
    const parts = this.members.flatMap((member) => member.statusInWorkload ?? []);
    const error = this.#shortfall;
    if (error)
      parts.push(makeStatus("stale", { error, reason: error.code === "limit" ? "behind" : "refused" }));
    return combinedStatus([status, ...parts]);
  }

  /** One pod in trouble does not hold up the others, so it is ready when each has answered, and one well. */
  readiness(): boolean | KubetideError {
    const { ready, status } = this.#pods;
    if (!ready) return (status.reason === "refused" && status.error) || false;
    const logs = this.members.filter((member) => member.statusInWorkload).map(({ log }) => log);
    if (logs.length === 0) return true;
    if (logs.some((log) => !log.readiness && !log.status.error)) return false;
    return logs.some((log) => log.readiness === true) || (logs[0]?.readiness ?? false);
  }

  pending(): LogLine[] {
    return this.members.flatMap((member) => member.pending ?? []);
  }

  /** It starts with the first `setPods`. */
  start(): void {}

  retry(urgency: Urgency): void {
    for (const { log } of this.members) log.retry(urgency);
  }

  halt(): void {
    this.#isHalted = true;
    for (const { log } of this.#members.values()) log.halt();
  }

  #update(): void {
    if (this.#isHalted) return;
    if (this.#pods.ready) this.#reconcile();
    this.#sink.changed();
  }

  #reconcile(): void {
    const { maxPods, container } = this.#plan;
    const pods = this.#pods.chosen ?? this.#pods.items.toSorted(byClaim);
    const wanted = pods.map((pod) => ({ pod, keys: this.#containersOf(pod) }));
    const listed = new Map(wanted.flatMap(({ pod, keys }) => [...keys.keys()].map((key) => [key, pod])));
    for (const [key, member] of this.#members) member.setPod(listed.get(key));

    // A pod keeps its place until its logs end, so that none is followed in pieces.
    const followed = new Set(
      this.members.filter(({ isListed, log }) => isListed && log.isRunning).map(({ uid }) => uid),
    );
    let leftOut = 0;
    for (const { pod, keys } of wanted) {
      const due = [...keys].filter(([key]) => this.#members.get(key)?.isDue ?? true);
      if (due.length === 0) continue;
      if (followed.size >= maxPods && !followed.has(pod.metadata.uid)) {
        leftOut++;
        continue;
      }
      followed.add(pod.metadata.uid);
      for (const [key, name] of due) (this.#members.get(key) ?? this.#add(key, pod, name)).log.start();
    }
    this.#forgetOldMembers();

    const names = new Set(pods.flatMap(containerNames));
    const isUnknown = container !== undefined && pods.length > 0 && !names.has(container);
    if (leftOut > 0) this.#setShortfall(new Fault("too-many-pods", 0, String(maxPods)));
    else if (isUnknown) this.#setShortfall(new Fault("no-such-container", 0, `"${[...names].join('", "')}"`));
    else this.#shortfall = undefined;
  }

  /** The names of the containers to follow, by a key for their log. */
  #containersOf(pod: KubeObject): Map<string, string> {
    const { container, previous } = this.#plan;
    const names = containerNames(pod).filter((name) => name === (container ?? name));
    if (!previous) return new Map(names.map((name) => [`${pod.metadata.uid} ${name}`, name]));
    // After each restart, another run is the previous one.
    const runs = names.map((name) => [name, viewContainer(pod, name).previousRun] as const);
    return new Map(
      runs.flatMap(([name, run]) =>
        run === undefined ? [] : [[`${pod.metadata.uid} ${name} ${run}`, name]],
      ),
    );
  }

  #add(key: string, pod: KubeObject, container: string): Member {
    const { namespace, previous, staleAfterMs } = this.#plan;
    const { name, uid } = pod.metadata;
    const plan = { namespace, pod: name, podUid: uid, container, previous, staleAfterMs };
    const start = this.#startOf(pod, container);
    const member = new Member(this.#cluster, { ...plan, ...start }, this.#sink, () => this.#update());
    member.setPod(pod);
    this.#members.set(key, member);
    return member;
  }

  /** A pod that came later is read from its very first line, however late it was noticed. */
  #startOf(pod: KubeObject, container: string): Pick<FollowPlan, "tailLines" | "firstRun" | "emptyAt"> {
    const { tailLines, previous, startsWithPreviousRun } = this.#plan;
    const { uid } = pod.metadata;
    if (previous) return { tailLines };
    if (!this.#firstPods?.has(uid)) return { firstRun: 0, emptyAt: this.#absentAt.get(uid) };
    const hasCrashed = startsWithPreviousRun?.(pod, container);
    return { tailLines, firstRun: hasCrashed ? viewContainer(pod, container).previousRun : undefined };
  }

  #forgetOldMembers(): void {
    const parked = [...this.#members].filter(([, { isListed, log }]) => !isListed && !log.isRunning);
    for (const [key] of parked.slice(0, -MOST_PARKED)) this.#members.delete(key);
  }

  #setShortfall(fault: Fault): void {
    const before = this.#shortfall?.fault;
    if (before?.cause === fault.cause && before.detail === fault.detail) return;
    this.#shortfall = explainLog(fault, this.#plan, servicesOf(this.#cluster).settings, true);
    this.#sink.failed(this.#shortfall);
  }
}

/** Pods that have ended come first: each gives its place up as soon as it has been read. Then the newest. */
function byClaim(a: KubeObject, b: KubeObject): number {
  const hasEnded = ({ status }: KubeObject): number =>
    Number(["Succeeded", "Failed"].includes(status?.phase));
  const born = ({ metadata }: KubeObject): number => Date.parse(metadata.creationTimestamp ?? "") || 0;
  return hasEnded(b) - hasEnded(a) || born(b) - born(a);
}
