import type { ReactiveController, ReactiveControllerHost } from "lit";

/**
 * Keeps something running while its element is in the page, and starts another when `key` changes. It renders
 * the element every second. `Feed` does the same for a single watch.
 */
export class Keeper<T extends { stop(): void }> implements ReactiveController {
  value: T | undefined;
  /** What `start` threw: a wrong option. */
  mistake: string | undefined;
  readonly #host: ReactiveControllerHost;
  readonly #key: () => unknown;
  readonly #start: () => T | undefined;
  #startedFor: string | undefined;
  #ticker: ReturnType<typeof setInterval> | undefined;

  /** `key` is asked before every render, and compared as JSON. */
  constructor(host: ReactiveControllerHost, hooks: { key(): unknown; start(): T | undefined }) {
    this.#host = host;
    this.#key = hooks.key;
    this.#start = hooks.start;
    host.addController(this);
  }

  hostConnected(): void {
    this.#ticker = setInterval(() => document.hidden || this.#host.requestUpdate(), 1000);
    this.#host.requestUpdate();
  }

  hostDisconnected(): void {
    clearInterval(this.#ticker);
    this.value?.stop();
    this.value = this.#ticker = this.#startedFor = undefined;
  }

  hostUpdate(): void {
    const key = JSON.stringify([this.#key()]);
    // An update that was already due still runs after the element has left the page.
    if (this.#ticker === undefined || key === this.#startedFor) return;
    const old = this.value;
    this.#startedFor = key;
    this.value = this.mistake = undefined;
    try {
      this.value = this.#start();
    } catch (error) {
      this.mistake = error instanceof Error ? error.message : String(error);
    }
    // Stopped last, so that whatever the two share stays open.
    old?.stop();
  }
}
