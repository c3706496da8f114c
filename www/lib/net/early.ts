import { whenAborted } from "../abort.js";
import type { Reply } from "./head.js";

/** They do not wait for the connection budget, so there must be few. */
const MOST_EARLY = 2;
/** An older answer would be poor evidence. */
const LONGEST_WAIT_MS = 2000;

interface Early {
  sentAt: number;
  reply: Promise<Reply>;
  abort: AbortController;
}

/** Requests that were sent before there was a core to read their answers. */
export class EarlyRequests {
  readonly #waiting = new Map<string, Early>();

  constructor(
    private readonly get: (target: string, accept: string, signal: AbortSignal) => Promise<Reply>,
  ) {}

  /** The age of the oldest that is waiting. No answer that a core gets from here is older. */
  get ageMs(): number | undefined {
    const [oldest] = this.#waiting.values();
    return oldest && Math.ceil(performance.now() - oldest.sentAt);
  }

  /** Unless a core has taken it by then, it ends when `signal` aborts. */
  send(target: string, accept: string, signal: AbortSignal): void {
    const key = accept + target;
    if (signal.aborted || this.#waiting.size >= MOST_EARLY || this.#waiting.has(key)) return;
    const abort = new AbortController();
    const early = { sentAt: performance.now(), reply: this.get(target, accept, abort.signal), abort };
    early.reply.catch(() => {});
    this.#waiting.set(key, early);
    const drop = (): void => {
      if (this.#waiting.get(key) === early && this.#waiting.delete(key)) abort.abort();
    };
    whenAborted(signal, drop);
    whenAborted(AbortSignal.timeout(LONGEST_WAIT_MS), drop);
  }

  /** The answer to an equal request, if one is waiting. It then ends when `signal` aborts. */
  take(target: string, accept: string, signal: AbortSignal): Promise<Reply> | undefined {
    const early = this.#waiting.get(accept + target);
    this.#waiting.delete(accept + target);
    if (early) whenAborted(signal, () => early.abort.abort());
    return early?.reply;
  }
}
