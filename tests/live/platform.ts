import inlined from "../../build/core/inline.js";
import { createCluster } from "../../www/lib/cluster.js";
import { readConnectOptions } from "../../www/lib/options/connect.js";
import { loadCore } from "../../www/lib/source/instance.js";

export const startCore = () => loadCore(() => Buffer.from(inlined, "base64"));

/** As `connect`, with parts of the platform replaced. */
export const clusterOn = (options, platform) =>
  createCluster(readConnectOptions(options), {
    loadCore: startCore,
    ...platform,
  });
