// The arithmetic of a rollout: how many pods each ReplicaSet should have next.
import type { Deployment } from "../objects.js";

export interface Limits {
  replicas: number;
  /** How many pods may exist at once. */
  mostPods: number;
  /** How many must stay ready. */
  fewestReady: number;
}

interface Size {
  readonly replicas: number;
  readonly ready: number;
}

export function limitsOf({ spec }: Deployment): Limits {
  const replicas = Math.max(0, Math.floor(spec?.replicas ?? 1) || 0);
  if (spec?.strategy?.type === "Recreate") return { replicas, mostPods: replicas, fewestReady: 0 };
  const { maxSurge = "25%", maxUnavailable = "25%" } = spec?.strategy?.rollingUpdate ?? {};
  const pods = (amount: number | string): number => {
    const number = Math.max(0, Number.parseInt(String(amount), 10) || 0);
    return String(amount).endsWith("%") ? (number * replicas) / 100 : number;
  };
  const surge = Math.ceil(pods(maxSurge));
  // With neither allowed, a rollout could not begin.
  const unavailable = Math.floor(pods(maxUnavailable)) || Number(surge === 0);
  return { replicas, mostPods: replicas + surge, fewestReady: Math.max(0, replicas - unavailable) };
}

export function sum<T>(items: readonly T[], count: (item: T) => number): number {
  return items.reduce((total, item) => total + count(item), 0);
}

/** The next ReplicaSet to resize and its new size, or `undefined` if the rollout is done or must wait. */
export function nextStep<T extends Size>(
  limits: Limits,
  current: T,
  old: readonly T[],
): [T, number] | undefined {
  const oldPods = sum(old, (set) => set.replicas);
  // Only old pods limit the new ReplicaSet, and they never make it shrink.
  const wanted = Math.min(limits.replicas, Math.max(current.replicas, limits.mostPods - oldPods));
  if (wanted !== current.replicas) return [current, wanted];

  const spare = oldPods + current.ready - limits.fewestReady;
  if (spare <= 0) return undefined;
  // Old pods that are not ready go first, since that costs no availability.
  const unhealthy = old.find((set) => set.ready < set.replicas);
  if (unhealthy) return [unhealthy, Math.max(unhealthy.ready, unhealthy.replicas - spare)];
  const oldest = old.find((set) => set.replicas > 0);
  return oldest && [oldest, Math.max(0, oldest.replicas - spare)];
}

/** Shares out a change of `replicas` during a rollout in proportion. The largest takes the remainder. */
export function shareOut<T extends Size>(limits: Limits, sets: readonly T[]): [T, number][] {
  const [largest, ...others] = sets.filter((set) => set.replicas > 0).sort((a, b) => b.replicas - a.replicas);
  if (!largest) return [];
  const total = others.length === 0 || limits.replicas === 0 ? limits.replicas : limits.mostPods;
  const factor = total / sum(sets, (set) => set.replicas);
  const shares = others.map((set): [T, number] => [set, Math.floor(set.replicas * factor)]);
  return [[largest, total - sum(shares, ([, share]) => share)], ...shares];
}
