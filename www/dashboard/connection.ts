import { findKind, pathOf } from "../lib/discovery/names.js";
import { type Cluster, connect, KubetideError, type ResourceInfo } from "../lib/index.js";
import { Retrier } from "../lib/live/retrier.js";
import { servicesOf } from "../lib/live/services.js";
import { acrossTabs } from "../tabs/index.js";
import { ServerClock } from "./clock.js";
import { type ClusterIdentity, readIdentity } from "./identity.js";
import type { KubeContext } from "./site.js";

/** A server forgets old versions after about this long, and a return then needs a list anyway. */
const KEEP_MS = 300_000;

/** One context's cluster, and what the panes need to know about it. */
export class Connection {
  readonly context: KubeContext;
  readonly cluster: Cluster;
  readonly clock: ServerClock;
  /** The kinds that can be watched. Empty until discovery has answered. */
  kinds: readonly ResourceInfo[] = [];
  /** Those that have been chosen, for a user who may not list namespaces. */
  readonly usedNamespaces = new Set<string>();
  /** Which cluster answered last. `undefined` until the first question has ended. */
  identity: ClusterIdentity | undefined;
  /** Whether the last such question got no answer. */
  identifyFailed = false;
  readonly #changed: () => void;
  readonly #rediscovery: Retrier;

  /** `changed` is called whenever discovery or `identify` ends. */
  constructor(context: KubeContext, changed: () => void) {
    this.context = context;
    // The command's URL names the cluster and the user. Behind any other host, either may change unseen.
    const reuse = context.server && { keepMs: KEEP_MS, share: acrossTabs({ key: "dashboard" }) };
    this.cluster = connect({ url: context.url || "/", ...reuse });
    this.clock = new ServerClock(this.cluster);
    this.#changed = changed;
    const { settings, clock } = servicesOf(this.cluster);
    this.#rediscovery = new Retrier(settings, clock);
    this.cluster.on("status", ({ state }) => state === "live" && this.#rediscovery.skip("hint"));
    void this.discover();
    void this.identify();
  }

  get discoveryFailed(): boolean {
    return this.#rediscovery.attempt > 0;
  }

  /** The kind that a watch of this name would find. */
  kindOf(name: string): ResourceInfo | undefined {
    return findKind(name, this.kinds) ?? findKind(name, this.kinds, true);
  }

  async identify(): Promise<void> {
    const found = await readIdentity(this.cluster, this.context);
    this.identifyFailed = !found;
    this.identity = found ?? this.identity ?? { cluster: "", server: this.context.server ?? "" };
    this.#changed();
  }

  async discover(): Promise<void> {
    this.#rediscovery.cancel();
    try {
      const all = await this.cluster.resources();
      this.kinds = all.filter(({ verbs }) => verbs.includes("watch"));
      this.#rediscovery.succeeded();
    } catch (thrown) {
      // `resources` asks once, so its error says that nothing is retried.
      const { code, message, resource, fault } = thrown as KubetideError;
      const error = new KubetideError(code, message, { resource, fault, retrying: code !== "stopped" });
      this.#rediscovery.failed(error, () => void this.discover());
    }
    this.#changed();
  }

  /** Gets one object, past the cache. `undefined` if the cluster does not answer, or the kind is not known. */
  async get(
    resource: string,
    object: { namespace?: string | undefined; name: string },
  ): Promise<{ status: number; body: string } | undefined> {
    if (this.kinds.length === 0) await this.discover();
    const kind = this.kindOf(resource);
    if (!kind) return undefined;
    try {
      const response = await this.cluster.fetch(pathOf(kind, object), {
        signal: AbortSignal.timeout(10_000),
      });
      return { status: response.status, body: await response.text() };
    } catch {
      return undefined;
    }
  }

  close(): void {
    this.#rediscovery.cancel();
    this.cluster.close();
  }
}
