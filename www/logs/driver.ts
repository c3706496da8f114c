// Carries out the steps of the machine in machine/, for one try.
import { unlessAborted } from "../lib/abort.js";
import type { Fault } from "../lib/errors/fault.js";
import type { Clock } from "../lib/live/clock.js";
import { withinTimeBudget } from "../lib/live/scheduler.js";
import { type Body, type Client, toFault } from "./client.js";
import type { LogQuery, Step, Steps } from "./machine/steps.js";

/** The steps that are not requests. */
export type Report = Extract<Step, { do: "deliver" | `report-${string}` }>;

export interface World {
  client: Client;
  clock: Clock;
  /** Ends the try: the machine is left at its present step. */
  signal: AbortSignal;
  /** Acts at once. Only the answer to "deliver" may take time. */
  report(step: Report): unknown;
  /** Present if the pod is watched elsewhere: resolves once it has changed since the last call of `forget`. */
  podNews?: { changed(): Promise<void>; forget(): void; waitMs: number } | undefined;
}

/** Less text than this takes no time worth counting. */
const LITTLE_CHARACTERS = 4096;

/** Rejects with the machine's `Fault`. */
export async function drive(machine: Steps, world: World): Promise<void> {
  const bodies = new Map<LogQuery, Body>();
  let outcome: { answer?: unknown; fault?: Fault } = {};
  let next: Promise<typeof outcome> | undefined;
  // A step is begun in the same turn as the machine makes it, so that no line is ever between the two.
  const resume = (): false => {
    next = undefined;
    if (world.signal.aborted) return false;
    const { done, value } = outcome.fault ? machine.throw(outcome.fault) : machine.next(outcome.answer);
    if (done) return false;
    next = perform(value, world, bodies).then(
      (answer) => ({ answer }),
      (thrown) => ({ fault: toFault(thrown) }),
    );
    return false;
  };
  for (resume(); next; ) {
    outcome = await next;
    const isMuch = typeof outcome.answer === "string" && outcome.answer.length > LITTLE_CHARACTERS;
    // Only a page has frames to keep up.
    if (isMuch && typeof document === "object") await withinTimeBudget(resume);
    else resume();
  }
}

async function perform(step: Step, world: World, bodies: Map<LogQuery, Body>): Promise<unknown> {
  const { client, podNews } = world;
  switch (step.do) {
    case "get-pod":
      podNews?.forget();
      return client.pod();
    case "await-pod":
      return podNews ? sleep(podNews.waitMs, world) : client.podChange(step.version);
    case "sleep":
      return sleep(step.ms, world);
    case "read": {
      const body = bodies.get(step.query) ?? client.log(step.query);
      bodies.set(step.query, body);
      return (await body.next()).value;
    }
    case "close": {
      const body = bodies.get(step.query);
      bodies.delete(step.query);
      return body?.return({ endedBy: "timer" });
    }
    default:
      return world.report(step);
  }
}

/** News of the pod ends it early: a container that has stopped must be read before its log is removed. */
function sleep(ms: number, { clock, signal, podNews }: World): Promise<void> {
  let cancel = (): void => {};
  const woken = new Promise<void>((resolve) => {
    cancel = clock.after(ms, resolve);
    podNews?.changed().then(resolve);
  });
  return unlessAborted(signal, woken).finally(cancel);
}
