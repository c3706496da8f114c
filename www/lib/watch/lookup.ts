import type { Discovery, Kinds } from "../discovery/discovery.js";
import { resolve, type Target } from "../discovery/resolve.js";
import { isRefusal, type KubetideError } from "../error.js";
import { explain, Fault } from "../fault.js";
import { onPageEvent } from "../net/lifecycle.js";
import type { Settings } from "../options/connect.js";
import type { WatchPlan } from "../options/watch.js";
import type { Progress } from "../source/change.js";
import { retryDelay } from "../source/instance.js";

export interface LookupServices {
  settings: Settings;
  discovery: Discovery;
  loadCore: () => Promise<unknown>;
}

/** The backoff is in the wasm, so a download of the wasm that fails is repeated at this fixed pace. */
const WASM_RETRY_MS = 2000;
const HOPELESS: readonly Fault["cause"][] = ["no-url", "unwatchable", "unlistable", "not-one-kind"];

/** Gets the wasm and the resource that a name stands for, with the same backoff as a running watch. */
export class Lookup {
  progress: Pick<Progress, "state" | "attempt" | "retryAt"> = { state: "connecting", attempt: 0 };
  error: KubetideError | undefined;
  #cancelWait: (() => void) | undefined;
  #cancelled = false;
  #nextKinds: () => Promise<Kinds>;
  readonly #plan: WatchPlan;
  readonly #services: LookupServices;
  readonly #found: (target: Target) => void;
  readonly #failed: (error: KubetideError) => void;

  constructor(
    plan: WatchPlan,
    services: LookupServices,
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

  cancel(): void {
    this.#cancelled = true;
    this.#cancelWait?.();
    this.#cancelWait = undefined;
  }

  #endWait(): void {
    if (!this.#cancelWait) return;
    this.#cancelWait();
    this.#cancelWait = undefined;
    void this.#attempt();
  }

  async #attempt(): Promise<void> {
    const { settings, discovery, loadCore } = this.#services;
    let target: Target;
    try {
      await loadCore().catch((error: unknown) => Promise.reject(wasmFault(error)));
      if (this.#cancelled) return;
      if (!settings.url) throw new Fault("no-url");
      target = await resolve(this.#plan, discovery.known, this.#nextKinds);
    } catch (error) {
      if (!this.#cancelled) this.#backOff(error as Fault);
      return;
    }
    if (!this.#cancelled) this.#found(target);
  }

  #backOff(fault: Fault): void {
    const { settings } = this.#services;
    const attempt = this.progress.attempt + 1;
    const isHopeless = HOPELESS.includes(fault.cause) || (fault.cause === "wasm" && fault.detail !== "");
    const retrying = !isHopeless && attempt <= settings.maxRetries;
    const error = explain(fault, { resource: this.#plan.label, namespace: "" }, settings, retrying);
    this.error = error;
    this.progress = { state: "failed", attempt };
    if (retrying) {
      const isSlow = isRefusal(error) || fault.cause === "unreadable";
      const delay =
        fault.cause === "wasm"
          ? Math.min(WASM_RETRY_MS, settings.maxMs)
          : retryDelay(settings, attempt, isSlow, fault.retryAfterMs);
      this.progress = { state: "connecting", attempt, retryAt: Date.now() + delay };
      this.#wait(delay, fault.retryAfterMs === 0);
    }
    this.#failed(error);
  }

  #wait(delay: number, mayWakeEarly: boolean): void {
    const timer = setTimeout(() => this.#endWait(), delay);
    const stopObserving = onPageEvent((event) => {
      if (mayWakeEarly && ["back", "slept", "network", "visible"].includes(event)) this.retry();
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
