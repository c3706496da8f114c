import type { Discovery, Kinds } from "../discovery/discovery.js";
import { resolve, type Target } from "../discovery/resolve.js";
import type { KubetideError } from "../error.js";
import { explain, Fault, isRefusal } from "../fault.js";
import { onPageEvent } from "../net/lifecycle.js";
import type { Settings } from "../options/connect.js";
import type { WatchPlan } from "../options/watch.js";
import type { WatchStatus } from "../types.js";
import type { Feeds } from "./feeds.js";
import { makeStatus } from "./status.js";

/** What a watch needs of its cluster. */
export interface Services {
  settings: Settings;
  discovery: Discovery;
  feeds: Feeds;
  loadCore: () => Promise<unknown>;
}

/** As in `src/proto/backoff.rs` and `src/proto/watcher/recovery.rs`, which cannot be used before the wasm loads. */
const SLOW_DOUBLINGS = 5;
const MAX_RETRY_AFTER_MS = 24 * 3_600_000;

/** Gets the wasm and the resource that a name stands for, with the same backoff as a running watch. */
export class Lookup {
  status: WatchStatus = makeStatus("connecting");
  #doublings = 0;
  #cancelWait: (() => void) | undefined;
  #cancelled = false;
  #nextKinds: () => Promise<Kinds>;
  readonly #plan: WatchPlan;
  readonly #services: Services;
  readonly #found: (target: Target) => void;
  readonly #failed: (error: KubetideError) => void;

  constructor(
    plan: WatchPlan,
    services: Services,
    found: (target: Target) => void,
    failed: (error: KubetideError) => void,
  ) {
    this.#plan = plan;
    this.#services = services;
    this.#found = found;
    this.#failed = failed;
    this.#nextKinds = services.discovery.follow();
    void this.#attempt();
  }

  retry(): void {
    this.#nextKinds = this.#services.discovery.follow();
    this.#endWait();
  }

  #endWait(): void {
    if (!this.#cancelWait) return;
    this.#cancelWait();
    this.#cancelWait = undefined;
    void this.#attempt();
  }

  cancel(): void {
    this.#cancelled = true;
    this.#cancelWait?.();
    this.#cancelWait = undefined;
  }

  async #attempt(): Promise<void> {
    const { settings, discovery, loadCore } = this.#services;
    let target: Target;
    try {
      await loadCore().catch((error: unknown) => Promise.reject(wasmFault(error)));
      if (this.#cancelled) return;
      if (!settings.url) throw new Fault("no-url");
      target = await resolve(this.#plan.resource, discovery.known, this.#nextKinds);
    } catch (error) {
      if (!this.#cancelled) this.#backOff(error as Fault);
      return;
    }
    if (!this.#cancelled) this.#found(target);
  }

  #backOff(fault: Fault): void {
    const { settings } = this.#services;
    const { label } = this.#plan;
    const attempt = this.status.attempt + 1;
    const hopeless =
      ["no-url", "unwatchable"].includes(fault.cause) || (fault.cause === "wasm" && fault.detail);
    const error = explain(
      fault,
      { resource: label, namespace: "" },
      settings,
      !hopeless && attempt <= settings.maxRetries,
    );
    settings.log?.(error.retrying ? "warn" : "error", label, error.message);
    this.status = makeStatus("failed", { error, attempt });
    if (error.retrying) {
      if (isRefusal(error) || fault.cause === "unreadable")
        this.#doublings = Math.max(this.#doublings, SLOW_DOUBLINGS);
      const step = Math.min(settings.initialMs * 2 ** this.#doublings++, settings.maxMs);
      const jittered = Math.ceil((step * (1 + Math.random())) / 2);
      const delay = Math.max(jittered, Math.min(fault.retryAfterMs, MAX_RETRY_AFTER_MS));
      this.status = makeStatus("connecting", { error, attempt, retryAt: Date.now() + delay });
      this.#wait(delay, fault.retryAfterMs === 0);
    }
    this.#failed(error);
  }

  #wait(delay: number, mayWakeEarly: boolean): void {
    const timer = setTimeout(() => this.#endWait(), delay);
    const stopObserving = onPageEvent((event) => {
      if (mayWakeEarly && event !== "beat" && event !== "leaving") this.retry();
    });
    this.#cancelWait = () => {
      clearTimeout(timer);
      stopObserving();
    };
  }
}

/** A module that the browser refuses will be refused again; a download may work next time. */
function wasmFault(error: unknown): Fault {
  const refused = error instanceof Error && /^(Compile|Link|Eval)Error$/.test(error.name);
  const cure =
    "Under a Content Security Policy, add 'wasm-unsafe-eval' to script-src. Otherwise check that " +
    "the browser has wasm SIMD, and that any `wasm` option leads to this version's kubetide.wasm.";
  return new Fault("wasm", 0, refused ? cure : "", error);
}
