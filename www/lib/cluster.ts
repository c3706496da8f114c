import { Discovery } from "./discovery/discovery.js";
import { KubetideError } from "./error.js";
import { explain, type Fault } from "./fault.js";
import { clusterFetch } from "./net/fetch.js";
import { Http } from "./net/http.js";
import { choice, expect } from "./options/check.js";
import type { Settings } from "./options/connect.js";
import { readWatchOptions } from "./options/watch.js";
import { Session } from "./persist/session.js";
import { Storage } from "./persist/storage.js";
import type { Cluster, ResourceInfo } from "./types.js";
import { Feeds } from "./watch/feeds.js";
import { WatchHandle } from "./watch/watch.js";
import { Watches } from "./watch/watches.js";

export function createCluster(settings: Settings, loadCore: () => Promise<unknown>): Cluster {
  const session = new Session(settings);
  const http = new Http(settings, session.answered);
  const discovery = new Discovery(http, settings);
  const feeds = new Feeds(http, settings);
  const watches = new Watches(feeds);
  const storage = settings.persist && new Storage(settings.persist, settings, session);
  const closing = new AbortController();

  return {
    watch(resource: unknown, options: unknown) {
      const plan = readWatchOptions(resource, options);
      const { statusChanged, isHeard } = watches;
      const watch = new WatchHandle(plan, {
        settings,
        loadCore,
        discovery,
        feeds,
        storage,
        statusChanged,
        isHeard,
      });
      watches.add(watch, plan.optional);
      if (watches.isClosed || plan.signal?.aborted) watch.stop();
      return watch as never;
    },

    get status() {
      return watches.status;
    },

    on(name, listener) {
      choice(name ?? null, "name", ["status"]);
      expect(typeof listener === "function", "listener", "a function");
      return watches.listen(listener);
    },

    fetch: (path, init) =>
      clusterFetch(path, init, {
        http,
        settings,
        closed: closing.signal,
        renewWatches: () => feeds.sendAll("verify"),
      }),

    async resources(): Promise<ResourceInfo[]> {
      const { served } = await discovery.load().catch((fault: Fault) => {
        throw watches.isClosed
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
      for (const watch of watches.all) watch.retry();
    },

    forget: session.signOut,

    close(): void {
      watches.close();
      feeds.close();
      discovery.close();
      closing.abort(closedError("fetch"));
    },
  };
}

function closedError(resource: string): KubetideError {
  const message = `${resource}: this cluster was closed. Call \`connect\` again.`;
  return new KubetideError("stopped", message, { resource, retrying: false });
}
