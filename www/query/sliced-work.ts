import { soon, withinTimeBudget } from "../lib/live/scheduler.js";

/** How many steps are taken between two looks at the clock. A smaller job is never split. */
const STRIDE = 128;

/** A generator that yields after each step. */
type Job = Iterator<unknown>;

/** Does one job after another, within the time budget, unless a reader needs the present one finished now. */
export class SlicedWork {
  readonly #nextJob: () => Job | undefined;
  readonly #onJobEnd: () => void;
  #job: Job | undefined;
  #isEndUntold = false;
  /** A step may call a caller's key function, which may in turn read a result. */
  #isStepping = false;
  #isRunning = false;
  #isWaiting = false;

  /** `onJobEnd` is called between jobs, and never from within `finishJob`. */
  constructor(nextJob: () => Job | undefined, onJobEnd: () => void) {
    this.#nextJob = nextJob;
    this.#onJobEnd = onJobEnd;
  }

  /** Takes a stride now, and the rest as the time budget allows. */
  run(): void {
    if (this.#isRunning) return;
    if (this.#isStepping) soon(() => this.run());
    else if (this.#stride() && !this.#isWaiting) {
      this.#isWaiting = true;
      void withinTimeBudget(() => {
        this.#isWaiting = this.#stride();
        return this.#isWaiting;
      });
    }
  }

  /** Finishes the job in hand. With `alsoNext`, it then does the next one too. */
  finishJob(alsoNext: boolean): void {
    if (this.#isStepping || !(this.#job || alsoNext)) return;
    this.#step(Infinity);
    if (alsoNext) {
      this.#job = this.#nextJob();
      this.#step(Infinity);
    }
    soon(() => this.run());
  }

  abandonJob(): void {
    this.#job = undefined;
  }

  /** Tells whether there is more to do. */
  #stride(): boolean {
    this.#isRunning = true;
    for (let steps = 0; ; steps += this.#step(STRIDE)) {
      if (this.#isEndUntold && !this.#job) {
        this.#isEndUntold = false;
        this.#onJobEnd();
      }
      this.#job ??= this.#nextJob();
      if (!this.#job || steps >= STRIDE) break;
    }
    this.#isRunning = false;
    return this.#job !== undefined || this.#isEndUntold;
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
}
