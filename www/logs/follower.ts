// The loop that keeps a log complete. Each round reads the pod, reads the log to its end, and then waits
// for more by following it. Only a read that reaches the end counts as evidence for `live`.
import type { Cluster } from "../lib/index.js";
import { Client } from "./client.js";
import { type ContainerView, viewContainer } from "./container.js";
import { PlaceLost } from "./cursor.js";
import type { Settings } from "./options.js";
import type { Output } from "./output.js";
import { Pacer } from "./pacer.js";
import { Problem, thrownProblem } from "./problem.js";
import { Reader } from "./reader.js";

/** A node can serve a new run before the pod's status shows it, so a log is missed this often before it counts as gone. */
const MISSES_BEFORE_GAP = 3;

export class Follower {
  readonly #cluster: Cluster;
  readonly #settings: Settings;
  readonly #output: Output;
  readonly #client: Client;
  readonly #reader: Reader;
  readonly #pacer: Pacer;
  /** The container as it was last seen. */
  #view: ContainerView | undefined;
  /** The run being read, and whether all that can be read of it has been. */
  #run: { number: number; isFinished: boolean } | undefined;
  /** How often in a row the node's log did not go on from the last line. */
  #misses = 0;

  constructor(cluster: Cluster, settings: Settings, output: Output) {
    this.#cluster = cluster;
    this.#settings = settings;
    this.#output = output;
    this.#client = new Client(cluster, settings, output.ended);
    this.#reader = new Reader(this.#client, output, settings.tailLines);
    this.#pacer = new Pacer(settings.staleAfterMs, output.ended);
  }

  async run(): Promise<void> {
    const stopListening = this.#cluster.on("status", ({ state }) => {
      if (state === "stopped") this.#output.end();
      // The watches are through again, so this log may be too.
      if (state === "live") this.#pacer.skipBackoff();
    });
    while (!this.#output.ended.aborted) {
      try {
        await this.#pacer.pace(() => this.#round());
      } catch (thrown) {
        await this.#recover(thrownProblem(thrown));
      }
    }
    stopListening();
  }

  async #round(): Promise<void> {
    const began = Date.now();
    const view = await this.#readPod();
    const { previous } = this.#settings;
    if (view.state === "unstarted" && !previous) return this.#awaitStart(view, view.reason);
    const number = previous ? view.previousRun : view.run;
    if (!this.#run && number !== undefined) this.#run = { number, isFinished: false };
    const run = this.#run;
    if (!run) throw gone(`container "${view.name}" has not restarted, so it has no previous log.`);

    try {
      await this.#read(view, run);
      this.#misses = 0;
    } catch (thrown) {
      return this.#missed(thrown, view, run);
    }
    if (run.number !== view.run && !previous) return this.#beginNextRun(view, run.number);
    if (previous || view.isFinal) return this.#end(view);
    this.#output.status.complete(began);
    if (view.state === "exited") await this.#awaitPodChange(view);
    else await this.#pacer.holdOrPoll("follow", () => this.#follow(view));
  }

  async #readPod(): Promise<ContainerView> {
    const before = this.#view;
    const pod = await this.#client.pod().catch((problem: Problem) => {
      if (problem.code !== "not-found" || problem.details.httpStatus !== 404) throw problem;
      throw gone(before ? "the pod was deleted." : "there is no such pod. Check `namespace` and `pod`.", 404);
    });
    const isAnother = before && (pod as { metadata?: { uid?: string } })?.metadata?.uid !== before.podUid;
    const view = viewContainer(
      pod,
      isAnother ? this.#settings.container : (before?.name ?? this.#settings.container),
    );
    if (isAnother)
      throw gone("the pod was deleted, and another has its name. Call `followLog` again to follow that one.");
    if (view.run !== before?.run || view.state !== before.state) this.#misses = 0;
    this.#view = view;
    return view;
  }

  async #read(view: ContainerView, run: { number: number; isFinished: boolean }): Promise<void> {
    const source = { container: view.name, previous: run.number === view.previousRun };
    if (run.number === view.run && view.state !== "exited") {
      run.isFinished = false;
      if (view.state === "running") this.#output.status.stopWaiting();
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
    const noLog = thrown instanceof Problem && thrown.details.noLog;
    if (noLog && view.state === "unknown") return this.#awaitStart(view, undefined);
    const hasEnded = run.number !== view.run || view.state === "exited";
    if (!(thrown instanceof PlaceLost || (noLog && hasEnded))) throw thrown;
    this.#misses++;
    if (this.#misses === MISSES_BEFORE_GAP - 1) await this.#pacer.poll();
    if (this.#misses < MISSES_BEFORE_GAP) return;
    this.#reader.skipGap();
    if (noLog) run.isFinished = true;
  }

  #beginNextRun({ run, previousRun = run }: ContainerView, finished: number): void {
    const number = previousRun > finished ? previousRun : run;
    if (number !== finished + 1) this.#reader.skipGap();
    this.#reader.beginNextRun();
    this.#run = { number, isFinished: false };
    this.#pacer.noteProgress();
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
    if (view.isFinal) throw gone(`the pod ended before container "${view.name}" started.`);
    // Whatever it writes will be new, so none of it is cut off.
    this.#reader.tailLines = undefined;
    const problem = new Problem(
      "not-found",
      `container "${view.name}" has not started (${reason}). Its lines will come when it does.`,
    );
    this.#output.status.waiting(problem.toError(this.#settings));
    await this.#awaitPodChange(view);
  }

  #awaitPodChange({ podVersion }: ContainerView): Promise<void> {
    return this.#pacer.holdOrPoll("watch", () => this.#client.podChange(podVersion));
  }

  #end(view: ContainerView): void {
    if (this.#reader.endsInGap)
      throw gone(`the node no longer has all of the log of container "${view.name}".`);
    if (view.isPodDeleted && !this.#settings.previous) throw gone("the pod was deleted.");
    this.#output.end();
  }

  async #recover(problem: Problem): Promise<void> {
    const { status, ended } = this.#output;
    if (ended.aborted || problem.code === "stopped") return this.#output.end();
    const error = problem.toError(this.#settings);
    if (problem.details.final) {
      this.#reader.giveUp();
      return this.#output.end(error);
    }
    const waitMs = this.#pacer.backoffMs(problem, status.attempt);
    this.#output.report(error);
    status.retrying(error, problem.isRefusal, Date.now() + waitMs);
    await this.#pacer.backOff(problem, waitMs);
  }
}

function gone(message: string, httpStatus?: number): Problem {
  return new Problem("not-found", message, { final: true, ...(httpStatus && { httpStatus }) });
}
