import type { SharedSources } from "../lib/cluster.js";
import { expect, fields, isName } from "../lib/options/check.js";
import type { Sharing } from "../lib/types.js";
import { SharedSource } from "./shared-source.js";
import { Tab } from "./tab.js";

export interface TabsOptions {
  /** Names the user, so that another sees nothing of these rows. It is stored in the clear: never pass a token. */
  key: string;
}

/**
 * For `connect({ share })`. Tabs with the same key and URL then share their connections and caches. Where the
 * browser cannot do that, and on a server, each works alone.
 */
export function acrossTabs(options: TabsOptions): Sharing {
  const { key } = fields(options, "options", ["key"]);
  expect(isName(key), "key", "a string that names the user, and is not a token");
  const [locks, Channel] = [globalThis.navigator?.locks, globalThis.BroadcastChannel];
  const sharing: SharedSources = {
    key,
    sources(cores, cluster) {
      if (!locks || !Channel || !globalThis.indexedDB) return cores;
      const tab = new Tab({ ...cluster, key, cores, locks, openChannel: (name) => new Channel(name) });
      return (query, reader) => new SharedSource(tab, query, reader);
    },
  };
  return sharing;
}
