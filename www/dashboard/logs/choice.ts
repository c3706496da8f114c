import { health } from "../../kube/index.js";
import type { KubeObject } from "../../lib/index.js";
import { isProblem } from "../../ui/health.js";
import { type Container, containersOf, defaultContainer, isFailing } from "../containers.js";

export const MAX_PODS = 20;
const RECENT_CRASH_MS = 600_000;
/** Choices of pods, beside a pod's name. No name can look like these. */
export const [ALL, TROUBLED] = ["*all", "*troubled"];

const uids = (list: readonly KubeObject[]): Set<string> => new Set(list.map(({ metadata }) => metadata.uid));
const isPodFailing = (pod: KubeObject): boolean => health(pod).state === "failing";
const containerNamed = (pod: KubeObject, name: string): Container | undefined =>
  containersOf(pod).find((one) => one.name === name);

/**
 * Which of a workload's logs to show. The defaults are chosen once, and a pod that is shown stays so: a crashing
 * pod looks well for a moment at each restart, and the view should not change under the reader.
 */
export class LogChoice {
  /** `ALL`, `TROUBLED` or a pod's name. */
  which = ALL;
  /** Counts the user's choices. Each starts the view afresh. */
  choices = 0;
  /** The pods that have had a problem since the logs were opened. */
  troubled: readonly KubeObject[] = [];
  /** The pods that `which` stands for, and those of them that are shown. */
  matching: readonly KubeObject[] = [];
  shown: readonly KubeObject[] = [];
  /** The container to show unless the user chooses one. `undefined` until there is a pod. */
  #usualContainer: string | undefined;
  /** The pods for whose sake `TROUBLED` was chosen. */
  #reasons = new Set<string>();

  update(pods: readonly KubeObject[]): void {
    const wasTroubled = uids(this.troubled);
    this.troubled = pods.filter((pod) => wasTroubled.has(pod.metadata.uid) || isProblem(health(pod).state));
    // The cause of a failure would be lost among the lines of the pods that are well.
    const standsOut = this.troubled.length > 0 && this.troubled.length < pods.length;
    if (this.#usualContainer === undefined && standsOut) this.#setWhich(TROUBLED);
    if (this.which === TROUBLED && this.#hasTroubleGone()) this.which = ALL;

    this.matching =
      this.which === TROUBLED
        ? this.troubled
        : pods.filter(({ metadata }) => this.which === ALL || metadata.name === this.which);
    const [wasShown, isTroubled] = [uids(this.shown), uids(this.troubled)];
    const claim = ({ metadata: { uid } }: KubeObject): number =>
      2 * Number(wasShown.has(uid)) + Number(isTroubled.has(uid));
    this.shown = this.matching.toSorted((a, b) => claim(b) - claim(a)).slice(0, MAX_PODS);

    const first = this.shown.find(isPodFailing) ?? this.shown[0];
    if (first && !this.has(this.#usualContainer ?? "")) this.#usualContainer = likelyContainer(first);
  }

  choose(which: string): void {
    this.#setWhich(which);
    this.shown = [];
    this.choices++;
  }

  /** Whether a pod that is shown has this container. */
  has(container: string): boolean {
    return this.shown.some((pod) => containerNamed(pod, container));
  }

  /** The one that the user asked for, unless it is in none of the pods. */
  container(asked: string): string {
    return asked && (this.has(asked) || this.shown.length === 0) ? asked : (this.#usualContainer ?? "");
  }

  #setWhich(which: string): void {
    [this.which, this.#reasons] = [which, uids(this.troubled)];
  }

  /** Once a failed rollout is mended, the pods that replace the failed ones are what the reader wants to see. */
  #hasTroubleGone(): boolean {
    const remains = (pod: KubeObject): boolean => this.#reasons.has(pod.metadata.uid) || isPodFailing(pod);
    return this.#reasons.size > 0 && !this.troubled.some(remains);
  }
}

/** Whether it runs again between two crashes. The error is then in its previous run. */
export function isBetweenCrashes(pod: KubeObject, name: string): boolean {
  const { state, lastState, restartCount = 0 } = containerNamed(pod, name)?.status ?? {};
  if (!state?.running || !lastState?.terminated) return false;
  // The pod may count as recovered by the time the reader has clicked through to its log.
  const isRecent = Date.now() - Date.parse(lastState.terminated.finishedAt ?? "") < RECENT_CRASH_MS;
  return (isRecent && restartCount > 1) || isPodFailing(pod);
}

function likelyContainer(pod: KubeObject): string {
  const containers = containersOf(pod);
  const endOf = ({ status }: Container): string => status?.lastState?.terminated?.finishedAt ?? "";
  const [crashed] = containers
    .filter(({ name }) => isBetweenCrashes(pod, name))
    .sort((a, b) => endOf(b).localeCompare(endOf(a)));
  return ((!containers.some(isFailing) && crashed) || defaultContainer(containers, pod))?.name ?? "";
}

/** Why a pod has no such log, if it has none. */
export function whyNoLog(pod: KubeObject, name: string, previous: boolean): string | undefined {
  const container = containerNamed(pod, name);
  if (!container) return `There is no container “${name}”.`;
  const { state, lastState } = container.status ?? {};
  if (previous && !lastState?.terminated) return "There is no previous run.";
  if (state?.running || state?.terminated || lastState?.terminated) return undefined;
  return `The container has not started${state?.waiting?.reason ? ` (${state.waiting.reason})` : ""}.`;
}
