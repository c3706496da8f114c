// The machine that keeps one container's log complete. Each round reads the pod, reads the log to its end, and
// then waits for more by following it. Only a read that reaches the end counts as evidence for `live`.
import { Fault } from "../../lib/errors/fault.js";
import type { LogLine } from "../types.js";
import { Cadence } from "./cadence.js";
import { type ContainerView, viewContainer } from "./container.js";
import { hasCause, recordTime, unless } from "./probes.js";
import { Reader } from "./reader.js";
import { awaitPod, getPod, type LogFile, type Steps } from "./steps.js";
import { msBetween } from "./time.js";

/** How often in a row a node must fail to give a log before that is believed. */
const MOST_MISSES = 3;
/** The wait for a rotation to finish, during which a node has no file to give. */
const ROTATION_MS = 100;
/** A log is taken not to fill a file and be rotated within this time of its start. */
const FIRST_ROTATION_MS = 5000;
/** A kubelet needs this long to notice an exit and start the container again. */
const SHORTEST_RUN_MS = 2000;
/** For how many polls a restart that the node shows is awaited in the pod's status. */
const MOST_STATUS_WAITS = 5;

export interface FollowPlan {
  container?: string | undefined;
  tailLines?: number | undefined;
  previous?: boolean | undefined;
  staleAfterMs: number;
  /** The pod must be this one. */
  podUid?: string;
  /** The run to begin with. By default, the latest. */
  firstRun?: number | undefined;
  /** Every line of `firstRun` is owed, and it had written none at this time. */
  emptyAt?: number | undefined;
}

/** The node serves another run than the one being read. */
class RunChanged extends Error {}

export class Follower {
  readonly #plan: FollowPlan;
  readonly #now: () => number;
  readonly #reader: Reader;
  readonly #cadence: Cadence;
  /** The container as it was last seen. */
  #view: ContainerView | undefined;
  /** The run being read, and whether all that can be read of it has been. */
  #run: { number: number; isFinished: boolean } | undefined;
  /** How often in a row the node did not give the log, in one and the same way, and since when. */
  #misses = { count: 0, since: 0, httpStatus: 0 };
  #statusWaits = 0;
  /** When the log was last known to hold nothing unread. */
  #watchedAt: number | undefined;
  /** Whether the run went unread for long enough to be rotated. It matters only until its first line. */
  #wasStartUnseen = false;
  #wasFollowSilent = false;
  /** The count of lines when the run was seen to have no more. It stands in for a log that is then removed. */
  #drainedAt: number | undefined;
  /** Whether the last try failed only because the node had no log. That casts no doubt on `#drainedAt`. */
  #isLogRemoved = false;
  /** Whether a follow has ended though its run went on, as behind a proxy with a time limit. */
  #areFollowsCut = false;

  constructor(plan: FollowPlan, now: () => number) {
    this.#plan = plan;
    this.#now = now;
    this.#cadence = new Cadence(plan.staleAfterMs, now);
    this.#watchedAt = plan.emptyAt;
    if (plan.firstRun !== undefined) this.#run = { number: plan.firstRun, isFinished: false };
    const runs = {
      confirm: (file: LogFile, last: LogLine, first?: LogLine) => this.#confirmRun(file, last, first),
      mayHaveRotated: (first: LogLine) => this.#mayHaveRotated(first),
    };
    this.#reader = new Reader(plan.tailLines, runs, now);
  }

  /** Makes rounds until the log is complete for good, or throws a `Fault`. It is called again for the next try. */
  *run(): Steps {
    // Anything may have been written since the last try.
    if (!this.#isLogRemoved) this.#drainedAt = undefined;
    this.#isLogRemoved = false;
    while (!(yield* this.#cadence.pace(this.#round())));
  }

  /** When no try will follow: the lines that it still holds. */
  giveUp(): LogLine[] {
    this.#reader.cutPending();
    return this.#reader.outbox.take();
  }

  /** Whether all is known to have been delivered that the container wrote before its pod went. */
  get isWhole(): boolean {
    return this.#drainedAt === this.#reader.outbox.count;
  }

  /** Tells whether it was the last. */
  *#round(): Steps<boolean> {
    const began = this.#now();
    const view = yield* this.#readPod();
    const { previous } = this.#plan;
    if (view.state === "unstarted" && !previous) return yield* this.#awaitStart(view, view.reason);
    const number = previous ? view.previousRun : view.run;
    if (!this.#run && number !== undefined) this.#run = { number, isFinished: false };
    const run = this.#run;
    if (!run) throw new Fault("no-previous-log", 0, view.name);

    const [wasStartUnseen, wasFollowSilent] = [this.#wasStartUnseen, this.#wasFollowSilent];
    this.#wasFollowSilent = false;
    this.#noteTimeUnseen();
    try {
      yield* this.#read(view, run);
      // If this read found no first line either, the follow was silent because the container was.
      if (wasFollowSilent) this.#wasStartUnseen = wasStartUnseen;
      [this.#misses.count, this.#statusWaits] = [0, 0];
    } catch (thrown) {
      return yield* this.#missed(thrown, view, run);
    }
    yield* this.#reader.outbox.flush();
    if (run.number !== view.run && !previous) return this.#beginNextRun(view, run.number);
    if (previous || view.isFinal) return yield* this.#end(view, began);
    yield { do: "report-complete", time: began, isLast: false };
    this.#watchedAt = began;
    if (view.state === "exited") yield* this.#awaitPodChange(view);
    else yield* this.#awaitLines(view);
    return false;
  }

  *#readPod(): Steps<ContainerView> {
    const before = this.#view;
    const uid = before?.podUid ?? this.#plan.podUid;
    let pod: unknown;
    try {
      pod = yield* getPod();
    } catch (thrown) {
      const isGone = hasCause(thrown, ["no-log"]) && thrown.httpStatus === 404;
      throw isGone ? new Fault(uid ? "pod-deleted" : "no-pod", 404) : thrown;
    }
    const foundUid = (pod as { metadata?: { uid?: string } } | undefined)?.metadata?.uid;
    if (uid && foundUid && foundUid !== uid) throw new Fault("pod-replaced");
    const view = viewContainer(pod, before?.name ?? this.#plan.container);
    if (view.run !== before?.run || view.state !== before.state) this.#misses.count = 0;
    // A run that has begun since may have written anything.
    if (before && (view.run !== before.run || ["unstarted", "unknown"].includes(before.state)))
      this.#drainedAt = undefined;
    this.#view = view;
    return view;
  }

  *#read(view: ContainerView, run: { number: number; isFinished: boolean }): Steps {
    const file = { container: view.name, previous: run.number === view.previousRun };
    if (run.number === view.run && view.state !== "exited") {
      run.isFinished = false;
      if (view.state === "running") yield { do: "report-started" };
      yield* this.#reader.catchUp(file);
      return;
    }
    if (run.isFinished) return;
    const noteDrained = (): void => {
      if (run.number === view.run && !this.#reader.endsInGap) this.#noteDrained();
    };
    // A node keeps the logs of only the last two runs.
    if (file.previous || run.number === view.run) yield* this.#reader.finish(file, noteDrained);
    else this.#reader.skipGap();
    noteDrained();
    // An empty reply may have been of the next run, if that has just started.
    run.isFinished = file.previous || run.number !== view.run || this.#reader.hasPlaceInRun;
  }

  /** Handles a read that found no log, or another run's. Rethrows all else. */
  *#missed(thrown: unknown, view: ContainerView, run: { number: number; isFinished: boolean }): Steps<false> {
    if (thrown instanceof RunChanged) {
      if (this.#statusWaits++ > 0) yield* this.#cadence.poll();
      return false;
    }
    if (!hasCause(thrown, ["no-log", "node-error"])) throw thrown;
    if (view.state === "unknown") return yield* this.#awaitStart(view, undefined);
    const isAlike = this.#misses.count > 0 && this.#misses.httpStatus === thrown.httpStatus;
    if (!isAlike) this.#misses = { count: 0, since: this.#now(), httpStatus: thrown.httpStatus };
    const misses = this.#misses;
    misses.count++;
    const hasEnded = run.number !== view.run || view.state === "exited";
    // A kubelet that is starting answers 404, which says nothing about the log.
    if (!hasEnded || thrown.httpStatus === 404) {
      this.#isLogRemoved = misses.count >= MOST_MISSES;
      if (this.#isLogRemoved) throw thrown;
      if (misses.count > 1 || thrown.cause === "node-error") yield { do: "sleep", ms: ROTATION_MS };
      return false;
    }
    // A runtime that is restarting fails as a removed log does. Where giving up is final, it is given time.
    const mayPass = thrown.cause === "node-error" && (this.#plan.previous || view.isFinal) && !this.isWhole;
    const isEarly = mayPass && Math.abs(this.#now() - misses.since) < this.#plan.staleAfterMs / 3;
    if (misses.count < MOST_MISSES || isEarly) {
      if (misses.count > 1) yield* this.#cadence.poll();
      return false;
    }
    if (this.isWhole) this.#reader.cutPending();
    else this.#reader.skipGap();
    if (!this.#reader.endsInGap) this.#noteDrained();
    run.isFinished = true;
    return false;
  }

  /** A file without the last line read has been rotated, unless it is another run's. */
  *#confirmRun(file: LogFile, last: LogLine, first?: LogLine): Steps {
    const [before, startedAt] = [this.#view, this.#startedAt];
    if (!before?.mayRestart) return;
    if (first && startedAt && msBetween(startedAt, first.time) < SHORTEST_RUN_MS) return;
    const pod = yield* unless(["no-log"], getPod());
    if (!pod || this.#statusWaits >= MOST_STATUS_WAITS) return;
    const view = viewContainer(pod, before.name);
    const isSame = file.previous ? view.previousRun === before.previousRun : view.run === before.run;
    if (!isSame || view.podUid !== before.podUid) throw new RunChanged();
    if (file.previous) return;
    // A node serves a new run before the pod's status shows it. The last line is then in the previous log.
    const probe = recordTime({ ...file, previous: true }, 1);
    const previousEnd = yield* unless(["no-log", "node-error", "log-damaged"], probe);
    if (previousEnd === undefined) return;
    // Before a new run's first line, it is there in any case, and later lines are what shows another restart.
    const hasRestarted = first ? previousEnd > last.time : previousEnd >= last.time;
    if (hasRestarted) throw new RunChanged();
  }

  #mayHaveRotated({ time }: LogLine): boolean {
    const startedAt = this.#startedAt;
    return this.#wasStartUnseen && startedAt !== undefined && msBetween(startedAt, time) > FIRST_ROTATION_MS;
  }

  get #startedAt(): string | undefined {
    const view = this.#view;
    return this.#run?.number === view?.previousRun ? view?.previousStartedAt : view?.startedAt;
  }

  #noteTimeUnseen(): void {
    const [watchedAt, startedAt] = [this.#watchedAt, this.#startedAt];
    if (watchedAt === undefined || startedAt === undefined) return;
    this.#wasStartUnseen ||= this.#now() - Math.max(watchedAt, Date.parse(startedAt)) > FIRST_ROTATION_MS;
  }

  #beginNextRun({ run, previousRun = run }: ContainerView, finished: number): false {
    const number = previousRun > finished ? previousRun : run;
    if (number !== finished + 1) this.#reader.skipGap();
    this.#reader.beginNextRun();
    this.#run = { number, isFinished: false };
    [this.#drainedAt, this.#wasStartUnseen] = [undefined, false];
    this.#cadence.noteProgress();
    return false;
  }

  *#awaitLines(view: ContainerView): Steps {
    const drainedAt = this.#drainedAt;
    this.#drainedAt = undefined;
    if (this.#reader.canFollow) yield* this.#cadence.holdOrPoll("follow", this.#follow(view, drainedAt));
    else yield* this.#cadence.poll();
  }

  /** A node ends a follow when the run has ended and all its lines are sent. */
  *#follow({ name }: ContainerView, drainedAt: number | undefined): Steps {
    const { count } = this.#reader.outbox;
    try {
      const ending = yield* this.#reader.follow({ container: name, previous: false });
      const hasEnded = ending === "end";
      this.#areFollowsCut ||=
        drainedAt !== undefined && (!hasEnded || drainedAt !== this.#reader.outbox.count);
      if (hasEnded && !this.#reader.endsInGap && !this.#areFollowsCut) this.#noteDrained();
      this.#wasFollowSilent = ending === "time-up" && count === this.#reader.outbox.count;
    } catch (thrown) {
      if (hasCause(thrown, ["no-log", "node-error"])) this.#drainedAt = drainedAt;
      // The next round finds out which run it is.
      if (!(thrown instanceof RunChanged)) throw thrown;
    }
  }

  #noteDrained(): void {
    this.#drainedAt = this.#reader.outbox.count;
  }

  *#awaitStart(view: ContainerView, reason = "no status yet"): Steps<false> {
    this.#noteDrained();
    if (view.isFinal) throw new Fault("never-started", 0, view.name);
    // Whatever it writes will be new, so none of it is cut off.
    this.#reader.outbox.tailLines = undefined;
    this.#run ??= { number: view.run, isFinished: false };
    this.#watchedAt = this.#now();
    const fault = new Fault("not-started", 0, `container "${view.name}" has not started (${reason})`);
    yield { do: "report-waiting", fault };
    yield* this.#awaitPodChange(view);
    return false;
  }

  *#awaitPodChange({ podVersion }: ContainerView): Steps {
    yield* this.#cadence.holdOrPoll("watch", awaitPod(podVersion));
  }

  *#end(view: ContainerView, began: number): Steps<true> {
    if (this.#reader.endsInGap && !this.isWhole) throw new Fault("log-gone", 0, view.name);
    if (view.isPodDeleted && !this.#plan.previous) throw new Fault("pod-deleted");
    yield { do: "report-complete", time: began, isLast: true };
    return true;
  }
}
