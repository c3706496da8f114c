// `watch.reached`: waiting until a watch shows a write.

import { whenAborted } from "../abort.js";
import type { Clock } from "../live/clock.js";
import { expect, isName, isRecord } from "../options/check.js";
import { compareVersions } from "../source/instance.js";
import type { View } from "./view.js";

/** How long events get to settle a wait, before the server is asked. */
const ASK_AFTER_MS = 1000;
/** The same if no event can settle it. It must be well over `CLOCK_SLACK_MS`. */
const ASK_SOON_MS = 50;
/** The core's clock and this one round to whole milliseconds differently. */
const CLOCK_SLACK_MS = 5;

/** What the reply to a write proves. With neither a version nor a uid, only the server can say when it is shown. */
export interface Write {
  /** Present only if a cache at this version holds the write. */
  version?: string | undefined;
  /** With no version: a cache from which all of these have been deleted holds the write, or a later state. */
  uids?: readonly string[] | undefined;
  namespace?: string | undefined;
  name?: string | undefined;
}

const record = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
const text = (value: unknown): string | undefined => (isName(value) ? value.trim() : undefined);
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function readWrite(written: unknown): Write {
  if (isName(written)) return { version: text(written) };
  const reply = record(written);
  if (reply.kind === "Status" && !record(reply.metadata).uid) {
    expect(
      reply.status !== "Failure",
      "written",
      `the reply to a write that worked, but the server said: ${reply.message}`,
    );
    // That of an Eviction or a Binding names no object.
    if (reply.status === "Success") return { uids: uidsOf([reply.details]) };
  }
  const metadata = record(reply.metadata);
  // The DELETE of a collection answers with the list from before it, and a Table may stand for such a list.
  if (!metadata.uid && "items" in reply)
    return { uids: uidsOf(list(reply.items).map((item) => record(item).metadata)) };
  if (!metadata.uid && "rows" in reply)
    return { uids: uidsOf(list(reply.rows).map((row) => record(record(row).object).metadata)) };

  const [version, uids] = [text(metadata.resourceVersion), uidsOf([metadata])];
  expect(
    version !== undefined || uids !== undefined,
    "written",
    "a resourceVersion, or the parsed reply to a write, which has a resourceVersion or a uid",
  );
  return {
    version: isGone(reply) ? undefined : version,
    uids,
    namespace: text(metadata.namespace),
    name: text(metadata.name),
  };
}

/** `undefined` unless there are some, and each has one. */
function uidsOf(identities: readonly unknown[]): string[] | undefined {
  const uids = identities.flatMap((identity) => text(record(identity).uid) ?? []);
  return uids.length > 0 && uids.length === identities.length ? uids : undefined;
}

/** Nothing holds up its deletion, so the write removed it. The reply then has a version from before that. */
function isGone({ kind, metadata, spec }: Record<string, unknown>): boolean {
  const { deletionTimestamp, deletionGracePeriodSeconds, finalizers } = record(metadata);
  const holds = [...list(finalizers), ...(kind === "Namespace" ? list(record(spec).finalizers) : [])];
  return !!deletionTimestamp && !deletionGracePeriodSeconds && holds.length === 0;
}

/** An object that left a selector counts as deleted too, and may have come back since. */
function areDeleted(uids: readonly string[], views: readonly View[]): boolean {
  if (!uids.every((uid) => views.some((view) => view.store.deletedUids.has(uid)))) return false;
  const deleted = new Set(uids);
  return !views.some((view) => view.shown.values().some((entry) => deleted.has(entry.uid)));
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
    private readonly clock: Clock,
  ) {}

  add(write: Write, signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      const delay = write.version || write.uids ? ASK_AFTER_MS : ASK_SOON_MS;
      const cancelAsking = this.clock.after(delay, () => this.#ask(wait));
      const abort = (): void => wait.end(signal?.reason);
      const wait: Wait = {
        write,
        end: (error) => {
          cancelAsking();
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
    wait.askedAt ??= this.clock.now() - CLOCK_SLACK_MS;
    for (const view of this.#viewsOf(wait.write)) view.feed?.send("verify");
  }

  #viewsOf({ namespace }: Write): readonly View[] {
    return this.views().filter((view) => !namespace || !view.namespace || view.namespace === namespace);
  }

  #isSettled({ write, askedAt = Number.POSITIVE_INFINITY }: Wait): boolean {
    const views = this.#viewsOf(write);
    const isCurrent = (view: View): boolean => !view.isPaused && view.store === view.feed?.store;
    const { version, uids, namespace = "", name = "" } = write;
    const heardIt = version
      ? views.some((view) => view.shown.get(namespace, name)?.resourceVersion === version)
      : !!uids && areDeleted(uids, views.filter(isCurrent));
    const isPastIt = (view: View): boolean =>
      (view.content === "synced" && (compareVersions(view.resourceVersion, version ?? "") ?? -1) >= 0) ||
      (isCurrent(view) && view.content === "synced" && (view.store.progress.lastContact ?? 0) >= askedAt);
    return heardIt || views.every(isPastIt);
  }
}
