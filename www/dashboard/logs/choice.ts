import { health } from "../../kube/index.js";
import type { KubeObject } from "../../lib/index.js";
import { isProblem } from "../../ui/health.js";
import { containersOf, defaultContainer } from "../containers.js";
import type { LogSource } from "./stream.js";

export const MAX_PODS = 20;
/** Choices of pods, beside a pod's name. No name can look like these. */
export const [ALL, TROUBLED] = ["*all", "*troubled"];

/**
 * Which of a workload's logs to show. The defaults are chosen once, and a pod that is shown stays so: a crashing
 * pod looks well for a moment at each restart, and the view should not change under the reader.
 */
export class LogChoice {
  /** `ALL`, `TROUBLED` or a pod's name. */
  which = ALL;
  /** The pods that have had a problem since the logs were opened. */
  troubled: readonly KubeObject[] = [];
  /** The pods that `which` stands for, and those of them that are shown. */
  matching: readonly KubeObject[] = [];
  shown: readonly KubeObject[] = [];
  /** The container to show unless the user chooses one. `undefined` until there is a pod. */
  usualContainer: string | undefined;

  update(pods: readonly KubeObject[]): void {
    const uids = (list: readonly KubeObject[]): Set<string> =>
      new Set(list.map(({ metadata }) => metadata.uid));
    const wasTroubled = uids(this.troubled);
    this.troubled = pods.filter((pod) => wasTroubled.has(pod.metadata.uid) || isProblem(health(pod).state));
    const first = this.troubled.find((pod) => health(pod).state === "failing") ?? this.troubled[0] ?? pods[0];
    if (first && this.usualContainer === undefined) {
      this.usualContainer = defaultContainer(containersOf(first), first)?.name ?? "";
      // The cause of a failure would be lost among the lines of the pods that are well.
      if (this.troubled.length > 0 && this.troubled.length < pods.length) this.which = TROUBLED;
    }
    this.matching =
      this.which === TROUBLED
        ? this.troubled
        : pods.filter(({ metadata }) => this.which === ALL || metadata.name === this.which);
    const [wasShown, isTroubled] = [uids(this.shown), uids(this.troubled)];
    const claim = ({ metadata: { uid } }: KubeObject): number =>
      2 * Number(wasShown.has(uid)) + Number(isTroubled.has(uid));
    this.shown = this.matching.toSorted((a, b) => claim(b) - claim(a)).slice(0, MAX_PODS);
  }

  choose(which: string): void {
    this.which = which;
    this.shown = [];
  }
}

/** A pod's log, or why it has none. */
export function sourceFor(pod: KubeObject, name: string, previous: boolean): LogSource | string {
  const container = containersOf(pod).find((one) => one.name === name);
  if (!container) return `There is no container “${name}”.`;
  const { state, lastState, restartCount = 0 } = container.status ?? {};
  if (previous && !lastState?.terminated) return "There is no previous run.";
  if (!state?.running && !state?.terminated && !lastState?.terminated) {
    return `The container has not started${state?.waiting?.reason ? ` (${state.waiting.reason})` : ""}.`;
  }
  const { uid, namespace = "" } = pod.metadata;
  // After each restart, another run is the previous one.
  const id = previous ? `${uid} ${restartCount}` : uid;
  return { id, namespace, pod: pod.metadata.name, container: name, previous };
}
