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

/** How long all cores together, listeners included, may work before the page gets a turn. */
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
  }
}

/** Settles when no work is waiting for the page's turn to end. */
export async function workSettled(): Promise<void> {
  while (pageTurn) await pageTurn.then(nextTask);
}

/** Runs `work` before the next frame, or soon where none will come. Returns its canceller. */
export function nextFrame(work: () => void): () => void {
  const paints = typeof requestAnimationFrame === "function" && globalThis.document?.hidden === false;
  const cancel = (): void => {
    clearTimeout(timer);
    if (frame !== undefined) cancelAnimationFrame(frame);
  };
  const run = (): void => {
    cancel();
    work();
  };
  // The tab may be hidden before its frame comes.
  const timer = setTimeout(run, paints ? 250 : 17);
  const frame = paints ? requestAnimationFrame(run) : undefined;
  return cancel;
}

/** Calls `act` when `signal` aborts, or now if it has. */
export function whenAborted(signal: AbortSignal, act: () => void): void {
  if (signal.aborted) act();
  else signal.addEventListener("abort", act, { once: true });
}

/** Settles as `work` does, or rejects when `signal` aborts, even if `work` ignores it. */
export function unlessAborted<T>(signal: AbortSignal, work: T | Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    whenAborted(signal, () => reject(signal.reason));
    Promise.resolve(work).then(resolve, reject);
  });
}

/** Shows an exception from a caller's function as uncaught, without ending a Node process. */
export function reportThrown(error: unknown): void {
  if (typeof document === "object" && typeof reportError === "function") reportError(error);
  else console.error("kubetide: a callback threw", error);
}
