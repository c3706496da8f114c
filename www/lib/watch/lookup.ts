import type { Discovery, Kinds } from "../discovery/discovery.js";
import { resolve, type Target } from "../discovery/resolve.js";
import type { KubetideError } from "../errors/error.js";
import { Fault } from "../errors/fault.js";
import { explain } from "../errors/words.js";
import { Retrier, type Urgency } from "../live/retrier.js";
import type { ClusterServices } from "../live/services.js";
import type { Progress } from "../live/status.js";
import type { WatchPlan } from "../options/watch.js";

export interface LookupServices extends Pick<ClusterServices, "settings" | "clock" | "loadCore"> {
  readonly discovery: Discovery;
}

const HOPELESS: readonly Fault["cause"][] = ["no-url", "unwatchable", "unlistable", "not-one-kind"];

/** Gets the wasm and the resource that a name stands for, and tries again until it has both. */
export class Lookup {
  error: KubetideError | undefined;
  #isCancelled = false;
  #nextKinds: () => Promise<Kinds>;
  readonly #retrier: Retrier;

  constructor(
    private readonly plan: WatchPlan,
    private readonly services: LookupServices,
    private readonly found: (target: Target) => void,
    private readonly failed: (error: KubetideError) => void,
  ) {
    this.#retrier = new Retrier(services.settings, services.clock);
    this.#nextKinds = services.discovery.follow();
    void this.#try();
  }

  get progress(): Pick<Progress, "state" | "attempt" | "retryAt"> {
    const { attempt, retryAt } = this.#retrier;
    return { state: this.error?.retrying === false ? "failed" : "connecting", attempt, retryAt };
  }

  /** The next try asks the server, and does not take a round of discovery that has ended already. */
  skipWait(urgency: Urgency): void {
    this.#nextKinds = this.services.discovery.follow();
    this.#retrier.skip(urgency);
  }

  cancel(): void {
    this.#isCancelled = true;
    this.#retrier.cancel();
  }

  readonly #try = async (): Promise<void> => {
    const { settings, discovery, loadCore } = this.services;
    let target: Target;
    try {
      await loadCore().catch((error: unknown) => Promise.reject(wasmFault(error)));
      if (this.#isCancelled) return;
      if (!settings.url) throw new Fault("no-url");
      target = await resolve(this.plan, discovery.known, this.#nextKinds);
    } catch (fault) {
      if (!this.#isCancelled) this.#backOff(fault as Fault);
      return;
    }
    if (!this.#isCancelled) this.found(target);
  };

  #backOff(fault: Fault): void {
    const isHopeless = HOPELESS.includes(fault.cause) || (fault.cause === "wasm" && fault.detail !== "");
    const retrying = !isHopeless && this.#retrier.hasTriesLeft;
    this.error = explain(
      fault,
      { resource: this.plan.label, namespace: "" },
      this.services.settings,
      retrying,
    );
    this.#retrier.failed(this.error, this.#try);
    this.failed(this.error);
  }
}

/** A module that the browser refuses will be refused again; a download may work next time. */
function wasmFault(error: unknown): Fault {
  const isRefused = error instanceof Error && /^(Compile|Link|Eval)Error$/.test(error.name);
  return new Fault("wasm", 0, isRefused ? error.name : "", error);
}
