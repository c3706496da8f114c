// `watch.reached`: waiting until a watch shows a write.
import { expect, isName, isRecord } from "../options/check.js";
import { compareVersions } from "../source/instance.js";
import { whenAborted } from "../tasks.js";
import type { View } from "./view.js";

/** How long events get to settle a wait, before the server is asked. */
const ASK_AFTER_MS = 1000;

/** What the reply to a write says of it. A deletion's Status has a uid and no version. */
export interface Write {
  version: string | undefined;
  uid: string | undefined;
  namespace: string | undefined;
  name: string | undefined;
}

export function readWrite(written: unknown): Write {
  const record = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
  const text = (value: unknown): string | undefined => (isName(value) ? value.trim() : undefined);
  const { kind, status, message, metadata, details } = record(written);
  const isStatus = kind === "Status";
  expect(
    !isStatus || status !== "Failure",
    "written",
    `the reply to a write that worked, but the server said: ${message}`,
  );
  const { resourceVersion, uid, namespace, name } = record(isStatus ? details : metadata);
  const write = {
    version: text(written) ?? text(resourceVersion),
    uid: text(uid),
    namespace: text(namespace),
    name: text(name),
  };
  expect(
    write.version !== undefined || write.uid !== undefined,
    "written",
    "a resourceVersion, or the parsed reply to a write, which has a resourceVersion or a uid",
  );
  return write;
}

interface Wait {
  write: Write;
  /** When the server was asked. Evidence from then or later shows that the cache holds the write. */
  askedAt?: number;
  end(error?: unknown): void;
}

/** The calls of `reached` on one watch that have not settled. */
export class Waits {
  readonly #waits = new Set<Wait>();

  constructor(
    private readonly views: () => readonly View[],
    /** Makes listeners hear all that the cache holds. */
    private readonly flush: () => void,
  ) {}

  add(write: Write, signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => this.#ask(wait), ASK_AFTER_MS);
      const abort = (): void => wait.end(signal?.reason);
      const wait: Wait = {
        write,
        end: (error) => {
          clearTimeout(timer);
          signal?.removeEventListener("abort", abort);
          this.#waits.delete(wait);
          if (error === undefined) resolve();
          else reject(error);
        },
      };
      this.#waits.add(wait);
      if (signal) whenAborted(signal, abort);
      this.check();
    });
  }

  /** To be called when a view may have moved on. */
  check(): void {
    const settled = [...this.#waits].filter((wait) => this.#isSettled(wait));
    // Promises run their callbacks later, so these still come after the listeners.
    for (const wait of settled) wait.end();
    if (settled.length > 0) this.flush();
  }

  /** To be called when the views have joined other feeds, or resumed. */
  askAgain(): void {
    for (const wait of this.#waits) if (wait.askedAt !== undefined) this.#ask(wait);
  }

  rejectAll(error: Error): void {
    for (const wait of this.#waits) wait.end(error);
  }

  #ask(wait: Wait): void {
    // The core's clock and this one round to whole milliseconds differently.
    wait.askedAt ??= Date.now() - 5;
    for (const view of this.#viewsOf(wait.write)) view.feed?.send("verify");
  }

  #viewsOf({ namespace }: Write): readonly View[] {
    return this.views().filter((view) => !namespace || !view.namespace || view.namespace === namespace);
  }

  #isSettled({ write, askedAt = Number.POSITIVE_INFINITY }: Wait): boolean {
    const views = this.#viewsOf(write);
    const isCurrent = (view: View): boolean => !view.isPaused && view.store === view.feed?.store;
    const heardIt = (view: View): boolean =>
      write.version === undefined
        ? isCurrent(view) && view.store.deletedUids.has(write.uid ?? "")
        : view.shown.get(write.namespace ?? "", write.name ?? "")?.resourceVersion === write.version;
    const isPastIt = (view: View): boolean =>
      (view.content === "synced" &&
        (compareVersions(view.resourceVersion, write.version ?? "") ?? -1) >= 0) ||
      (isCurrent(view) && view.content === "synced" && (view.store.progress.lastContact ?? 0) >= askedAt);
    return views.some(heardIt) || views.every(isPastIt);
  }
}
