import type { ReactiveController, ReactiveControllerHost } from "lit";
import { sameItems } from "../lib/live/memo.js";

export interface KeeperHooks<T> {
  /** Asked before every render. Its parts are compared by identity, so give an object's content as JSON. */
  key(): readonly unknown[];
  /** It may throw, as `connect` does for a bad URL, and so may `key`. */
  start(): T | undefined;
  /** The last thing has gone, and this one, if any, takes its place. */
  replaced?(value: T | undefined): void;
}

/**
 * Keeps something running while its element is in the page, and starts another when the key changes. It renders
 * the element every second, for the ages and countdowns that it shows.
 */
export class Keeper<T extends { stop(): void }> implements ReactiveController {
  value: T | undefined;
  /** Why nothing could be started: a wrong option. */
  mistake: string | undefined;
  readonly #host: ReactiveControllerHost;
  readonly #hooks: KeeperHooks<T>;
  #startedFor: readonly unknown[] | undefined;
  #ticker: ReturnType<typeof setInterval> | undefined;

  constructor(host: ReactiveControllerHost, hooks: KeeperHooks<T>) {
    this.#host = host;
    this.#hooks = hooks;
    host.addController(this);
  }

  hostConnected(): void {
    this.#ticker = setInterval(() => document.hidden || this.#host.requestUpdate(), 1000);
    this.#host.requestUpdate();
  }

  hostDisconnected(): void {
    clearInterval(this.#ticker);
    this.#ticker = undefined;
    this.#replace(undefined, undefined);
  }

  hostUpdate(): void {
    // An update that was already due still runs after the element has left the page.
    if (this.#ticker === undefined) return;
    let key: readonly unknown[] | undefined;
    try {
      key = this.#hooks.key();
      // The new one starts before the old one stops, so that whatever the two share stays open.
      if (!sameItems(key, this.#startedFor)) this.#replace(this.#hooks.start(), key);
    } catch (error) {
      this.#replace(undefined, key);
      this.mistake = error instanceof Error ? error.message : String(error);
    }
  }

  #replace(value: T | undefined, key: readonly unknown[] | undefined): void {
    const old = this.value;
    [this.value, this.#startedFor, this.mistake] = [value, key, undefined];
    old?.stop();
    this.#hooks.replaced?.(value);
  }
}
