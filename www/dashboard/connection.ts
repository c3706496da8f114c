import { type Cluster, connect, type ResourceInfo } from "../lib/index.js";
import { ServerClock } from "./clock.js";
import { type Identity, readIdentity } from "./identity.js";
import { findKind } from "./kinds.js";
import type { Context } from "./settings.js";

const REDISCOVER_MS = 15_000;

/** One context's cluster, and what the panes need to know about it. */
export class Connection {
  readonly context: Context;
  readonly cluster: Cluster;
  readonly clock: ServerClock;
  /** The kinds that can be watched. Empty until discovery has answered. */
  kinds: readonly ResourceInfo[] = [];
  servesMetrics = false;
  /** Those that have been chosen, for a user who may not list namespaces. */
  readonly usedNamespaces = new Set<string>();
  discoveryFailed = false;
  /** Which cluster answered last. `undefined` until the first question has ended. */
  identity: Identity | undefined;
  /** Whether the last such question got no answer. */
  identifyFailed = false;
  readonly #changed: () => void;
  #rediscovery: ReturnType<typeof setTimeout> | undefined;
  #closed = false;

  /** `changed` is called whenever discovery or `identify` ends. */
  constructor(context: Context, changed: () => void) {
    this.context = context;
    this.cluster = connect({ url: context.url || "/" });
    this.clock = new ServerClock(this.cluster);
    this.#changed = changed;
    void this.discover();
    void this.identify();
  }

  async identify(): Promise<void> {
    const found = await readIdentity(this.cluster, this.context);
    this.identifyFailed = !found;
    this.identity = found ?? this.identity ?? { cluster: "", server: this.context.server ?? "" };
    this.#changed();
  }

  async discover(): Promise<void> {
    const all = await this.cluster.resources().catch(() => undefined);
    if (this.#closed) return;
    clearTimeout(this.#rediscovery);
    this.discoveryFailed = !all;
    if (all) {
      this.kinds = all.filter(({ verbs }) => verbs.includes("watch"));
      this.servesMetrics = all.some(({ group }) => group === "metrics.k8s.io");
    } else this.#rediscovery = setTimeout(() => this.discover(), REDISCOVER_MS);
    this.#changed();
  }

  /** Gets one object, past the cache. `undefined` if the cluster does not answer, or the kind is not known. */
  async get(
    resource: string,
    { namespace, name }: { namespace?: string | undefined; name: string },
  ): Promise<{ status: number; body: string } | undefined> {
    if (this.kinds.length === 0) await this.discover();
    const kind = findKind(resource, this.kinds);
    if (!kind) return undefined;
    const api = kind.group ? ["apis", kind.group] : ["api"];
    const segments = [
      ...api,
      kind.version,
      ...(namespace ? ["namespaces", namespace] : []),
      kind.plural,
      name,
    ];
    try {
      const path = `/${segments.map(encodeURIComponent).join("/")}`;
      const response = await this.cluster.fetch(path, { signal: AbortSignal.timeout(10_000) });
      return { status: response.status, body: await response.text() };
    } catch {
      return undefined;
    }
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#rediscovery);
    this.cluster.close();
  }
}
