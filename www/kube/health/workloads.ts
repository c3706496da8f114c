import { condition, count, type Fields, holds, record, records, text } from "../fields.js";
import { type Health, isOutdated, outdated, type Parts, type Rule, tally, verdict } from "./verdict.js";

/** A rule for a kind with `spec.replicas`. It runs once the controller has seen the spec. */
function replicated(rule: (want: number, parts: Parts) => Health): Rule {
  return (parts) => {
    const { object, metadata, spec, status } = parts;
    if (!object.spec) return undefined;
    if (spec.paused === true) return verdict("suspended", "Its rollout is paused");
    if (isOutdated(metadata, status.observedGeneration)) return outdated();
    const refusal = condition(status, "ReplicaFailure");
    if (refusal.status === "True") return verdict("failing", "It cannot create or delete pods", refusal);
    const want = count(spec.replicas ?? 1);
    if (want === 0 && count(status.replicas) === 0) return verdict("ok", "It is scaled to zero");
    return rule(want, parts);
  };
}

/** Pods count as available `minReadySeconds` after they are ready. */
const available = (status: Fields): number => count(status.availableReplicas);

function settled(want: number, status: Fields): Health {
  const surplus = count(status.replicas) - want;
  const isShort = available(status) < want;
  const recent = count(status.readyReplicas) - available(status);
  const why = isShort && recent > 0 ? `, as ${recent} must first stay ready for minReadySeconds` : "";
  if (surplus <= 0 || isShort) return tally(available(status), want, `replicas are available${why}`);
  return verdict("waiting", `${surplus} old ${surplus === 1 ? "replica has" : "replicas have"} yet to stop`);
}

/** Too few replicas are the more urgent news, so an update is mentioned only if there are enough. */
function rollout(updated: number, toUpdate: number, want: number, status: Fields): Health {
  const isUpdating = updated < toUpdate && available(status) >= want;
  return isUpdating ? tally(updated, toUpdate, "replicas are updated") : settled(want, status);
}

export const deploymentHealth: Rule = replicated((want, { status }) => {
  const progress = condition(status, "Progressing");
  if (progress.status === "False") return verdict("failing", "Its rollout is stuck", progress);
  return rollout(count(status.updatedReplicas), want, want, status);
});

export const replicaSetHealth: Rule = replicated((want, { status }) => settled(want, status));

export const statefulSetHealth: Rule = replicated((want, { spec, status }) => {
  const strategy = record(spec.updateStrategy);
  // The two revisions are no guide: after a rollback they are equal while pods of a third remain.
  const toUpdate = strategy.type === "OnDelete" ? 0 : want - count(record(strategy.rollingUpdate).partition);
  // Before Kubernetes 1.22 a StatefulSet had neither `minReadySeconds` nor this count.
  const availableReplicas = status.availableReplicas ?? (spec.minReadySeconds ? 0 : status.readyReplicas);
  return rollout(count(status.updatedReplicas), toUpdate, want, { ...status, availableReplicas });
});

export function daemonSetHealth({ metadata, spec, status }: Parts): Health | undefined {
  // A new one has counts of zero before its controller has seen it.
  if (isOutdated(metadata, status.observedGeneration ?? 0)) return outdated();
  if (typeof status.desiredNumberScheduled !== "number") return undefined;
  const want = status.desiredNumberScheduled;
  const [have, updated] = [count(status.numberAvailable), count(status.updatedNumberScheduled)];
  // A lost node is tainted, and then no longer counts as one that should run it.
  if (want === 0 && count(status.numberMisscheduled) > 0) {
    return verdict("waiting", "Its only pods are on nodes that are lost, or that may no longer run it");
  }
  if (want === 0) return verdict("ok", "No node is meant to run it");
  const isUpdating = record(spec.updateStrategy).type !== "OnDelete" && updated < want && have >= want;
  return isUpdating ? tally(updated, want, "pods are updated") : tally(have, want, "pods are available");
}

export function jobHealth({ spec, status }: Parts): Health {
  for (const type of ["Failed", "FailureTarget"]) {
    if (holds(status, type)) return verdict("failing", "It failed", condition(status, type));
  }
  if (holds(status, "Complete") || holds(status, "SuccessCriteriaMet"))
    return verdict("done", "It ran to completion");
  if (spec.suspend === true || holds(status, "Suspended")) return verdict("suspended", "It is suspended");
  const pods = `${count(status.active)} active, ${count(status.succeeded)} succeeded`;
  return verdict("waiting", `It has not finished: its pods are ${pods} and ${count(status.failed)} failed`);
}

export function cronJobHealth({ spec, status }: Parts): Health {
  if (spec.suspend === true) return verdict("suspended", "Its schedule is suspended");
  const [scheduled, succeeded] = [text(status.lastScheduleTime), text(status.lastSuccessfulTime)];
  // While a job is active, the status does not say how the one before it ended.
  if (records(status.active).length > 0) {
    const past = succeeded ? `the last success was at ${succeeded}` : "none has succeeded yet";
    return verdict("unknown", `A job is active, and ${past}`);
  }
  // Both are UTC in one format, so they compare as text.
  if (succeeded < scheduled) return verdict("failing", `The job scheduled at ${scheduled} did not succeed`);
  return succeeded ? verdict("ok", "Its last job succeeded") : verdict("unknown", "It has not run yet");
}

/** autoscaling/v1 has no conditions in its status, and keeps them as JSON in an annotation. */
function annotatedConditions(metadata: Fields): unknown {
  try {
    return JSON.parse(text(record(metadata.annotations)["autoscaling.alpha.kubernetes.io/conditions"]));
  } catch {
    return [];
  }
}

export function autoscalerHealth({ metadata, status: given }: Parts): Health {
  const status = { conditions: given.conditions ?? annotatedConditions(metadata) };
  const [able, active] = [condition(status, "AbleToScale"), condition(status, "ScalingActive")];
  const failure = [able, active].find(({ reason }) => /^(Failed|Invalid|Ambiguous)/.test(text(reason)));
  if (failure) return verdict("failing", "It cannot scale its target", failure);
  if (active.reason === "ScalingDisabled") return verdict("suspended", "It is not scaling", active);
  if (able.status === "True") return verdict("ok", "It is able to scale its target");
  return verdict("waiting", "It is not able to scale its target yet", able);
}

export function disruptionBudgetHealth({ metadata, status }: Parts): Health {
  const allowed = condition(status, "DisruptionAllowed");
  if (isOutdated(metadata, status.observedGeneration ?? 0)) return outdated();
  if (allowed.reason === "SyncFailed") return verdict("failing", "Its pods cannot be counted", allowed);
  const [have, want] = [count(status.currentHealthy), count(status.desiredHealthy)];
  return verdict(have < want ? "failing" : "ok", `It has ${have} healthy pods, and needs ${want}`);
}
