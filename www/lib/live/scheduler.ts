// When work is done. Only `FrameTask` uses a timer, so fake timers hold up nothing else.

/** Calls `run` in a microtask. It uses a promise, since fake timers can replace `queueMicrotask`. */
export function soon(run: () => void): void {
  void Promise.resolve().then(run);
}

/** Resolves in a later task. Unlike a timer, a message is neither throttled nor faked by tests. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(0);
  });
}

/** How long all cores, queries and tables together, listeners included, may work before the page gets a turn. */
const TIME_BUDGET_MS = 12;
let spentMs = 0;
let pageTurn: Promise<void> | undefined;

/** Calls `step` until it gives false. Whenever the budget is spent, it goes on in a later task. */
export async function withinTimeBudget(step: () => boolean): Promise<void> {
  for (let hasMore = true; hasMore; ) {
    while (spentMs > TIME_BUDGET_MS) {
      pageTurn ??= nextTask().then(() => {
        [spentMs, pageTurn] = [0, undefined];
      });
      await pageTurn;
    }
    const began = performance.now();
    hasMore = step();
    spentMs += performance.now() - began;
    // Whoever spends the budget queues behind the others that were waiting, so that none starves.
    if (hasMore && spentMs > TIME_BUDGET_MS) await undefined;
  }
}

/** Settles when no work is waiting for the page's turn to end. */
export async function workSettled(): Promise<void> {
  await nextTask();
  while (pageTurn) await pageTurn.then(nextTask);
}

const requestedTasks = new Set<FrameTask>();

/** Work that is done once before the next frame, however often it is requested. Where no frame comes, a timer does it. */
export class FrameTask {
  #timer: ReturnType<typeof setTimeout> | undefined;
  #frame: number | undefined;
  #ranAt = Number.NEGATIVE_INFINITY;
  readonly #work: () => void;
  readonly #gapMs: number;

  /** `gapMs` is the least time between two runs. */
  constructor(work: () => void, gapMs = 0) {
    this.#work = work;
    this.#gapMs = gapMs;
  }

  /** Does all that has been requested, without waiting for a frame. */
  static runAll(): void {
    for (const task of [...requestedTasks]) task.#run();
  }

  request(): void {
    if (this.#timer !== undefined) return;
    const rest = Math.min(this.#gapMs, this.#ranAt + this.#gapMs - Date.now());
    const paints =
      rest <= 0 && typeof requestAnimationFrame === "function" && globalThis.document?.hidden === false;
    // The tab may be hidden before its frame comes.
    this.#timer = setTimeout(this.#run, paints ? 250 : Math.max(17, rest));
    this.#frame = paints ? requestAnimationFrame(this.#run) : undefined;
    requestedTasks.add(this);
  }

  cancel(): void {
    if (!requestedTasks.delete(this)) return;
    clearTimeout(this.#timer);
    if (this.#frame !== undefined) cancelAnimationFrame(this.#frame);
    this.#timer = undefined;
  }

  readonly #run = (): void => {
    this.cancel();
    this.#ranAt = Date.now();
    this.#work();
  };
}
