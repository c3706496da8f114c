// A container that is killed again and again looks well between two kills. Only the time tells it from one
// that has recovered.
import { count, type Fields, record, records, text } from "../fields.js";

const MIN_RESTARTS = 2;
/** The kubelet forgets a container's crashes once it has run for this long. */
const LONG_RUN_MS = 600_000;
const MARGIN_MS = 10_000;

export const containersOf = (status: Fields): Fields[] => [
  ...records(status.initContainerStatuses),
  ...records(status.containerStatuses),
];

export const lastExit = (container: Fields): Fields => record(record(container.lastState).terminated);

const timeOf = (value: unknown): number => Date.parse(text(value));

const runningSince = (container: Fields): number => timeOf(record(record(container.state).running).startedAt);

/**
 * How long the run before this one lasted, if that was short and was not its only restart. The kubelet loses the
 * last exit when it removes the dead container. The mean of the runs since the pod started then stands in.
 */
export function shortRunMs(container: Fields, status: Fields): number | undefined {
  const { startedAt, finishedAt } = lastExit(container);
  const restarts = count(container.restartCount);
  const ms = startedAt
    ? timeOf(finishedAt) - timeOf(startedAt)
    : (runningSince(container) - timeOf(status.startTime)) / restarts;
  return restarts >= MIN_RESTARTS && ms < LONG_RUN_MS ? Math.max(0, ms) : undefined;
}

/** When a running container will have outlived its last run by enough to count as recovered. Else 0. */
export function recoversAt(container: Fields, status: Fields): number {
  const ms = shortRunMs(container, status);
  return (ms !== undefined && runningSince(container) + 2 * ms + MARGIN_MS) || 0;
}

/** The next time after `now` at which a pod's health changes though the pod does not. */
export function settlesAt(status: unknown, now: number): number | undefined {
  const times = containersOf(record(status))
    .map((container) => recoversAt(container, record(status)))
    .filter((time) => time > now);
  return times.length > 0 ? Math.min(...times) : undefined;
}
