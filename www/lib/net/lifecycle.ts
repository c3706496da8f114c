/** What happened to the page. */
export type PageEvent =
  /** It is about to be frozen or cached, and must hold no connection or lock. */
  | "leaving"
  | "back"
  /** The machine slept, so every connection is suspect. */
  | "slept"
  | "network"
  | "visible"
  | "hidden"
  /** A second has passed. */
  | "beat";

const BEAT_MS = 1000;
/** A beat this late means sleep. */
const SLEEP_MS = 5000;

const listeners = new Set<(event: PageEvent) => void>();
let stopListening: (() => void) | undefined;

/** The page is observed only while something listens. Returns the remover. */
export function onPageEvent(listener: (event: PageEvent) => void): () => void {
  listeners.add(listener);
  stopListening ??= listen();
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    stopListening?.();
    stopListening = undefined;
  };
}

function announce(event: PageEvent): void {
  for (const listener of [...listeners]) listener(event);
}

function listen(): () => void {
  const page: Document | undefined = globalThis.document;
  const read = () => ({ wall: Date.now(), monotonic: performance.now(), hidden: page?.hidden });
  let last = read();
  const beat = (): void => {
    const [before, now] = [last, read()];
    last = now;
    // A hidden tab's timers are late anyway, so there only a monotonic clock that stood still counts.
    const expected = before.hidden ? now.monotonic - before.monotonic : BEAT_MS;
    announce(now.wall - before.wall - expected > SLEEP_MS ? "slept" : "beat");
  };
  const back = (): void => {
    last = read();
    announce("back");
  };
  const visibility = (): void => {
    beat();
    announce(page?.hidden ? "hidden" : "visible");
  };
  const handlers: [Partial<EventTarget> | undefined, string, (event: Event) => void][] = [
    [globalThis, "pagehide", () => announce("leaving")],
    [globalThis, "pageshow", back],
    [page, "freeze", () => announce("leaving")],
    [page, "resume", back],
    // Being offline is no reason to stop: loopback still works.
    [globalThis, "offline", () => announce("network")],
    [globalThis, "online", () => announce("network")],
    [page, "visibilitychange", visibility],
  ];
  for (const [target, name, handler] of handlers) target?.addEventListener?.(name, handler);
  const timer = setInterval(beat, BEAT_MS);
  // Node may exit while every watch is paused.
  (timer as { unref?: () => void }).unref?.();
  return () => {
    clearInterval(timer);
    for (const [target, name, handler] of handlers) target?.removeEventListener?.(name, handler);
  };
}
