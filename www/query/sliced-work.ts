import { nextTask } from "../lib/tasks.js";

/** How long one task may work before the page gets a turn. */
const SLICE_MS = 8;
/** How many steps are taken between two looks at the clock. A smaller job is never split. */
const STRIDE = 128;

/** A generator that yields after each step. */
type Job = Iterator<unknown>;

/** Does one job after another, a slice to a task, unless a reader needs the present one finished now. */
export class SlicedWork {
  readonly #nextJob: () => Job | undefined;
  readonly #onJobEnd: () => void;
  #job: Job | undefined;
  #isEndUntold = false;
  /** A step may call a caller's key function, which may in turn read a result. */
  #isStepping = false;
  #isRunning = false;
  #isScheduled = false;

  /** `onJobEnd` is called between jobs, and never from within `finishJob`. */
  constructor(nextJob: () => Job | undefined, onJobEnd: () => void) {
    this.#nextJob = nextJob;
    this.#onJobEnd = onJobEnd;
  }

  /** Works for one slice, and leaves the rest to later tasks. */
  run(): void {
    if (this.#isRunning) return;
    if (this.#isStepping) {
      this.#runInNextTask();
      return;
    }
    this.#isRunning = true;
    const end = performance.now() + SLICE_MS;
    for (let steps = 0; ; ) {
      if (this.#isEndUntold && !this.#job) {
        this.#isEndUntold = false;
        this.#onJobEnd();
      }
      this.#job ??= this.#nextJob();
      if (!this.#job || (steps >= STRIDE && performance.now() > end)) break;
      steps += this.#step(STRIDE);
    }
    this.#isRunning = false;
    if (this.#job || this.#isEndUntold) this.#runInNextTask();
  }

  /** Finishes the job in hand. With `alsoNext`, it then does the next one too. */
  finishJob(alsoNext: boolean): void {
    if (this.#isStepping || !(this.#job || alsoNext)) return;
    this.#step(Infinity);
    if (alsoNext) {
      this.#job = this.#nextJob();
      this.#step(Infinity);
    }
    queueMicrotask(() => this.run());
  }

  abandonJob(): void {
    this.#job = undefined;
  }

  /** Gives the number of steps taken. */
  #step(most: number): number {
    this.#isStepping = true;
    let steps = 0;
    for (; this.#job && steps < most; steps++) {
      if (!this.#job.next().done) continue;
      this.#job = undefined;
      this.#isEndUntold = true;
    }
    this.#isStepping = false;
    return steps;
  }

  #runInNextTask(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    void nextTask().then(() => {
      this.#isScheduled = false;
      this.run();
    });
  }
}
