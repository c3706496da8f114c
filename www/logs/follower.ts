// The loop that keeps a log complete. Each round reads the pod, reads the log to its end, and then waits
// for more by following it. Only a read that reaches the end counts as evidence for `live`.
import { Fault } from "../lib/errors/fault.js";
import type { Cluster } from "../lib/index.js";
import type { Clock } from "../lib/live/clock.js";
import { Cadence } from "./cadence.js";
import { Client, toFault } from "./client.js";
import { type ContainerView, viewContainer } from "./container.js";
import { PlaceLost } from "./cursor.js";
import type { LogState } from "./log.js";
import type { LogPlan } from "./options.js";
import { Reader } from "./reader.js";

/** A node can serve a new run before the pod's status shows it, so a log is missed this often before it counts as gone. */
const MISSES_BEFORE_GAP = 3;

export class Follower {
  readonly #plan: LogPlan;
  readonly #state: LogState;
  readonly #clock: Clock;
  readonly #client: Client;
  readonly #reader: Reader;
  readonly #cadence: Cadence;
  /** The container as it was last seen. */
  #view: ContainerView | undefined;
  /** The run being read, and whether all that can be read of it has been. */
  #run: { number: number; isFinished: boolean } | undefined;
  /** How often in a row the node's log did not go on from the last line. */
  #misses = 0;

  constructor(cluster: Cluster, plan: LogPlan, state: LogState, clock: Clock) {
    this.#plan = plan;
    this.#state = state;
    this.#clock = clock;
    this.#client = new Client(cluster, plan, clock, state.ended);
    this.#reader = new Reader(this.#client, state.output, plan.tailLines);
    this.#cadence = new Cadence(plan.staleAfterMs, clock, state.ended);
  }

  /** Makes rounds until the log ends, or one fails. It is called again for the next try. */
  readonly run = async (): Promise<void> => {
    try {
      while (!this.#state.ended.aborted) await this.#cadence.pace(() => this.#round());
    } catch (thrown) {
      const fault = toFault(thrown);
      if (!this.#state.isRetried(fault)) this.#reader.giveUp();
      this.#state.failed(fault, this.run);
    }
  };

  async #round(): Promise<void> {
    const began = this.#clock.now();
    const view = await this.#readPod();
    const { previous } = this.#plan;
    if (view.state === "unstarted" && !previous) return this.#awaitStart(view, view.reason);
    const number = previous ? view.previousRun : view.run;
    if (!this.#run && number !== undefined) this.#run = { number, isFinished: false };
    const run = this.#run;
    if (!run) throw new Fault("no-previous-log", 0, view.name);

    try {
      await this.#read(view, run);
      this.#misses = 0;
    } catch (thrown) {
      return this.#missed(thrown, view, run);
    }
    if (run.number !== view.run && !previous) return this.#beginNextRun(view, run.number);
    if (previous || view.isFinal) return this.#end(view, began);
    this.#state.complete(began);
    if (view.state === "exited") await this.#awaitPodChange(view);
    else await this.#cadence.holdOrPoll("follow", () => this.#follow(view));
  }

  async #readPod(): Promise<ContainerView> {
    const before = this.#view;
    const pod = await this.#client.pod().catch((fault: Fault) => {
      const isGone = fault.cause === "no-log" && fault.httpStatus === 404;
      throw isGone ? new Fault(before ? "pod-deleted" : "no-pod", 404) : fault;
    });
    const isAnother = before && (pod as { metadata?: { uid?: string } })?.metadata?.uid !== before.podUid;
    const view = viewContainer(
      pod,
      isAnother ? this.#plan.container : (before?.name ?? this.#plan.container),
    );
    if (isAnother) throw new Fault("pod-replaced");
    if (view.run !== before?.run || view.state !== before.state) this.#misses = 0;
    this.#view = view;
    return view;
  }

  async #read(view: ContainerView, run: { number: number; isFinished: boolean }): Promise<void> {
    const source = { container: view.name, previous: run.number === view.previousRun };
    if (run.number === view.run && view.state !== "exited") {
      run.isFinished = false;
      if (view.state === "running") this.#state.started();
      return this.#reader.catchUp(source);
    }
    if (run.isFinished) return;
    // A node keeps the logs of only the last two runs.
    if (source.previous || run.number === view.run) await this.#reader.finish(source);
    else this.#reader.skipGap();
    run.isFinished = true;
  }

  /** Handles a read that found no log, or one that does not go on from the last line. Rethrows all else. */
  async #missed(
    thrown: unknown,
    view: ContainerView,
    run: { number: number; isFinished: boolean },
  ): Promise<void> {
    const noLog = thrown instanceof Fault && ["no-log", "node-error"].includes(thrown.cause);
    if (noLog && view.state === "unknown") return this.#awaitStart(view, undefined);
    const hasEnded = run.number !== view.run || view.state === "exited";
    if (!(thrown instanceof PlaceLost || (noLog && hasEnded))) throw thrown;
    this.#misses++;
    if (this.#misses === MISSES_BEFORE_GAP - 1) await this.#cadence.poll();
    if (this.#misses < MISSES_BEFORE_GAP) return;
    this.#reader.skipGap();
    if (noLog) run.isFinished = true;
  }

  #beginNextRun({ run, previousRun = run }: ContainerView, finished: number): void {
    const number = previousRun > finished ? previousRun : run;
    if (number !== finished + 1) this.#reader.skipGap();
    this.#reader.beginNextRun();
    this.#run = { number, isFinished: false };
    this.#cadence.noteProgress();
  }

  async #follow({ name }: ContainerView): Promise<void> {
    try {
      await this.#reader.follow({ container: name, previous: false });
    } catch (thrown) {
      // The next round finds out why.
      if (!(thrown instanceof PlaceLost)) throw thrown;
    }
  }

  async #awaitStart(view: ContainerView, reason = "no status yet"): Promise<void> {
    if (view.isFinal) throw new Fault("never-started", 0, view.name);
    // Whatever it writes will be new, so none of it is cut off.
    this.#reader.tailLines = undefined;
    this.#state.waiting(new Fault("not-started", 0, `container "${view.name}" has not started (${reason})`));
    await this.#awaitPodChange(view);
  }

  #awaitPodChange({ podVersion }: ContainerView): Promise<void> {
    return this.#cadence.holdOrPoll("watch", () => this.#client.podChange(podVersion));
  }

  #end(view: ContainerView, began: number): void {
    if (this.#reader.endsInGap) throw new Fault("log-gone", 0, view.name);
    if (view.isPodDeleted && !this.#plan.previous) throw new Fault("pod-deleted");
    this.#state.complete(began, true);
  }
}
