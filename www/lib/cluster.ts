import { Discovery } from "./discovery/discovery.js";
import { KubetideError } from "./error.js";
import { explain, type Fault } from "./fault.js";
import { Http } from "./net/http.js";
import type { Settings } from "./options/connect.js";
import { readWatchOptions } from "./options/watch.js";
import type { Cluster, ResourceInfo, Watch } from "./types.js";
import { Feeds } from "./watch/feeds.js";
import { WatchHandle } from "./watch/watch.js";

export function createCluster(settings: Settings, loadCore: () => Promise<unknown>): Cluster {
  const http = new Http(settings);
  const services = {
    settings,
    loadCore,
    discovery: new Discovery(http, settings),
    feeds: new Feeds(http, settings),
  };
  const watches = new Set<WatchHandle>();
  let closed = false;
  const closedError = (resource: string): KubetideError =>
    new KubetideError("stopped", `${resource}: this cluster was closed. Call \`connect\` again.`, {
      resource,
      retrying: false,
    });

  return {
    watch<T>(resource: unknown, options: unknown): Watch<T> {
      const plan = readWatchOptions(resource, options);
      const watch: WatchHandle = new WatchHandle(plan, services, () => watches.delete(watch));
      watches.add(watch);
      if (closed || plan.signal?.aborted) watch.stop();
      return watch as Watch as unknown as Watch<T>;
    },

    async resources(): Promise<ResourceInfo[]> {
      const { served } = await services.discovery.load().catch((fault: Fault) => {
        throw closed
          ? closedError("discovery")
          : explain(fault, { resource: "discovery", namespace: "" }, settings, false);
      });
      const preferred = new Map<string, ResourceInfo>();
      for (const { singular: _, ...info } of served) {
        const key = `${info.plural}.${info.group}`;
        if (!preferred.has(key)) preferred.set(key, info);
      }
      return [...preferred.values()];
    },

    retry(): void {
      for (const watch of watches) watch.retry();
    },

    close(): void {
      closed = true;
      for (const watch of watches) watch.stop();
      services.feeds.close();
      services.discovery.close();
    },
  };
}
