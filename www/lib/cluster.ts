import { Discovery } from "./discovery/discovery.js";
import { KubetideError } from "./errors/error.js";
import type { Fault } from "./errors/fault.js";
import { explain } from "./errors/words.js";
import { type Clock, systemClock } from "./live/clock.js";
import { FOR_REQUESTS, requireHost } from "./live/globals.js";
import { type ClusterServices, SERVICES } from "./live/services.js";
import { Members } from "./members.js";
import { clusterFetch } from "./net/fetch.js";
import { Http } from "./net/http.js";
import { choice } from "./options/check.js";
import type { Settings } from "./options/connect.js";
import { readWatchOptions } from "./options/watch.js";
import { Session } from "./persist/session.js";
import { Storage } from "./persist/storage.js";
import { coreSources } from "./source/core-source.js";
import { EarlyRequests } from "./source/early.js";
import type { OpenSource } from "./source/source.js";
import type { Cluster, ResourceInfo, Sharing } from "./types.js";
import { FeedPool } from "./watch/feed-pool.js";
import { WatchHandle } from "./watch/watch.js";

/** What a cluster runs on. */
export interface Platform {
  loadCore(): Promise<unknown>;
  clock?: Clock;
  /** Chooses where changes come from. It is given the default, which runs a core in this tab. */
  sources?(cores: OpenSource): OpenSource;
}

/** What `acrossTabs` gives. */
export interface SharedSources extends Sharing {
  sources(cores: OpenSource, cluster: { settings: Settings; session: Session; clock: Clock }): OpenSource;
}

export function createCluster(settings: Settings, platform: Platform): Cluster {
  const { loadCore, clock = systemClock } = platform;
  const session = new Session(settings);
  const http = new Http(settings, session.answered);
  const discovery = new Discovery(http, settings);
  const early = new EarlyRequests(http, clock);
  const cores = coreSources(http, early, settings, clock);
  const share = settings.share as SharedSources | undefined;
  const sources = platform.sources?.(cores) ?? share?.sources(cores, { settings, session, clock }) ?? cores;
  const feeds = new FeedPool(sources, settings, clock, session);
  const members = new Members(settings, clock, (event) => feeds.onPageEvent(event));
  const storage = settings.persist && new Storage(settings.persist, settings, session);
  const closing = new AbortController();
  const services: ClusterServices = Object.freeze({
    settings,
    clock,
    loadCore,
    adopt: members.add,
    knownKinds: () => discovery.known,
    excuseDenial: members.excuseDenial,
  });

  const cluster: Cluster = {
    watch(resource: unknown, options: unknown) {
      requireHost(settings);
      const plan = readWatchOptions(resource, options, settings.staleAfterMs);
      return new WatchHandle(plan, {
        ...services,
        discovery,
        feeds,
        storage,
        members,
        early,
      }) as never;
    },

    get status() {
      return members.status;
    },

    on(name, listener) {
      choice(name ?? null, "name", ["status"]);
      return members.listen(listener);
    },

    subscribe: (run) => members.subscribe(run),

    async fetch(path, init) {
      requireHost(settings, FOR_REQUESTS);
      return clusterFetch(path, init, {
        http,
        settings,
        closed: closing.signal,
        renewWatches: () => feeds.sendAll("verify"),
      });
    },

    async resources(): Promise<ResourceInfo[]> {
      requireHost(settings);
      const { served } = await discovery.load().catch((fault: Fault) => {
        throw closing.signal.aborted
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

    retry: () => members.skipWaits("asked"),

    forget: session.signOut,

    close(): void {
      members.close();
      feeds.close();
      discovery.close();
      closing.abort(closedError("fetch"));
    },
  };
  return Object.assign(cluster, { [SERVICES]: services });
}

function closedError(resource: string): KubetideError {
  const message = `${resource}: this cluster was closed. Call \`connect\` again.`;
  return new KubetideError("stopped", message, { resource, retrying: false });
}
