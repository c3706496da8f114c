// Controllers leave failed pods and Jobs in place. This tells which of them are still news.
import { type Item, KEYS } from "../live/item.js";
import { isAtWork } from "./context.js";
import { type Evidence, timeOf } from "./evidence.js";

/** These make a new pod for each that fails, and their status says whether they have enough. */
const REPLACES_PODS = [
  "ReplicaSet.apps",
  "ReplicationController",
  "StatefulSet.apps",
  "DaemonSet.apps",
  "Job.batch",
];

/**
 * Gives the test for whether a finished pod or Job no longer says anything about its owner. `owner` is
 * `undefined` if only its uid is known.
 */
export function pastOf(
  uid: string,
  owner: Item | undefined,
  { objects }: Evidence,
): (finished: Item) => boolean {
  const latestOf = (isSuccessor: (sibling: Item) => boolean) => {
    const latest = new Map<string, number>();
    for (const sibling of objects.get(KEYS.ownedBy(uid)).values()) {
      if (isSuccessor(sibling))
        latest.set(sibling.kind, Math.max(latest.get(sibling.kind) ?? 0, sibling.createdAt));
    }
    return ({ kind }: Item): number => latest.get(kind) ?? -1;
  };
  const state = owner?.health.state;
  if (state === "done") return () => true;
  if (owner?.kind === "CronJob.batch") {
    const [latest, succeededAt] = [
      latestOf((job) => job.isFinished),
      timeOf(owner.status.lastSuccessfulTime),
    ];
    return (job) => job.createdAt < Math.max(latest(job), succeededAt);
  }
  if (owner && REPLACES_PODS.includes(owner.kind)) {
    // A Job fails because of its pods. The others fail for a reason of their own.
    if (state === "failing") return () => owner.kind !== "Job.batch";
    if (state === "ok" || state === "suspended" || isAtWork(owner)) return () => true;
  } else if (owner && state !== "ok") {
    // An operator's pods may each have another task, so a newer one proves nothing by itself.
    return () => false;
  }
  const latest = latestOf((sibling) => !sibling.isFinished || sibling.health.state === "done");
  return (item) => item.createdAt <= latest(item);
}
