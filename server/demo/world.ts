// What every actor of the demo cluster works with: the store, time, chance and Events.
import type { Engine } from "../testing/engine.js";
import { randomText, type Subject, timestamp } from "../testing/objects.js";

interface Report {
  reason: string;
  message: string;
  /** The component that reports. */
  from: string;
  warning?: boolean;
}

export class World {
  readonly #engine: Engine;
  readonly #timers = new Set<NodeJS.Timeout>();
  /** The Events that exist, least recently seen first, by subject and reason. */
  readonly #events = new Map<string, { name: string; namespace: string; count: number; first: string }>();
  readonly #mostEvents: number;
  #stopped = false;
  #secondsBack = 0;

  constructor(engine: Engine, mostEvents: number) {
    this.#engine = engine;
    this.#mostEvents = mostEvents;
  }

  get isInThePast(): boolean {
    return this.#secondsBack > 0;
  }

  now(): number {
    return Date.now() - this.#secondsBack * 1000;
  }

  /** Runs `act` with `now()` set back, to give the cluster a history. */
  inThePast(seconds: number, act: () => void): void {
    this.#secondsBack = seconds;
    act();
    this.#secondsBack = 0;
  }

  get<T>(object: Subject): T | undefined {
    return this.#engine.get(object);
  }

  /** Applies as a user would, so that the controllers act on it. */
  edit(object: object): void {
    this.#engine.edit(() => this.#engine.apply(object, this.now()));
  }

  apply(object: object): void {
    if (!this.#stopped) this.#engine.apply(object);
  }

  remove(object: Subject): void {
    if (!this.#stopped) this.#engine.remove(object);
  }

  /** Waits between half and one and a half times this long. After `stop`, for ever, which ends the actor. */
  pause(seconds: number): Promise<void> {
    return new Promise((resolve) => {
      if (this.#stopped) return;
      const wake = () => {
        this.#timers.delete(timer);
        resolve();
      };
      const timer = setTimeout(wake, seconds * (500 + Math.random() * 1000));
      this.#timers.add(timer);
    });
  }

  /** Records an Event. As in a cluster, a repeat raises the count of the first. */
  report({ apiVersion, kind, metadata }: Subject, { reason, message, from, warning }: Report): void {
    const { name, namespace, uid } = metadata;
    const key = `${uid} ${message}`;
    const now = ago(0);
    const fresh = {
      name: `${name}.${randomText("0123456789abcdef", 16)}`,
      namespace: namespace ?? "default",
      count: 0,
      first: now,
    };
    const event = this.#events.get(key) ?? fresh;
    this.#events.delete(key);
    this.#events.set(key, event);
    this.apply({
      apiVersion: "v1",
      kind: "Event",
      metadata: { name: event.name, namespace: event.namespace },
      involvedObject: { apiVersion, kind, name, namespace, uid },
      type: warning ? "Warning" : "Normal",
      reason,
      message,
      count: ++event.count,
      firstTimestamp: event.first,
      lastTimestamp: now,
      source: { component: from },
      reportingComponent: from,
    });
    for (const [oldest, metadata] of this.#events) {
      if (this.#events.size <= this.#mostEvents) break;
      this.#events.delete(oldest);
      this.remove({ apiVersion: "v1", kind: "Event", metadata });
    }
  }

  stop(): void {
    this.#stopped = true;
    for (const timer of this.#timers) clearTimeout(timer);
  }
}

export const HOUR = 3600;
export const DAY = 24 * HOUR;

/** The timestamp of so many seconds ago. */
export function ago(seconds: number): string {
  return timestamp(Date.now() - seconds * 1000);
}

/** A whole number from `least` up to and including `most`. */
export function between(least: number, most: number): number {
  return least + Math.floor(Math.random() * (most - least + 1));
}

export function pick<T>(items: ArrayLike<T>): T {
  return items[between(0, items.length - 1)] as T;
}
