// `kubetide/testing`: an API server in memory, for testing what is built on kubetide.
import { connect } from "../lib/index.js";
import { settleClients } from "../lib/settle.js";
import type { Cluster } from "../lib/types.js";
import { type Engine, startEngine } from "./engine.js";
import { Network } from "./network.js";
import type { Faults, TestServer, TestServerOptions } from "./types.js";

export type { Faults, Manifest, TestServer, TestServerOptions } from "./types.js";

const STREAMING_LISTS = ["supported", "invalid", "error", "ignored"];
/** One recovery can meet several backoffs, as when a break is followed by a 410. */
const MOST_RETRIES = 4;

/** Starts an empty cluster that serves the built-in kinds. */
export async function createTestServer(options: TestServerOptions = {}): Promise<TestServer> {
  checkOptions("createTestServer", options, "streamingLists");
  const { streamingLists = "supported" } = options;
  if (!STREAMING_LISTS.includes(streamingLists)) {
    throw new TypeError(`streamingLists must be one of ${STREAMING_LISTS.join(", ")}`);
  }
  const engine = await startEngine({ streamingLists });
  const network = new Network(engine);
  const fetch: TestServer["fetch"] = (input, init) => network.fetch(input, init);
  const clusters: Cluster[] = [];
  let closed = false;

  /** Lets both sides run until nothing has moved for two rounds. Returns whether anything did. */
  async function drain(retry: boolean): Promise<boolean> {
    const start = network.activity;
    for (let quiet = 0, first = true; quiet < 2; first = false) {
      const before = network.activity;
      // A bookmark proves to a resumed watch that it has caught up, which else takes it a second.
      if (!closed && !network.isStalled) engine.bookmark();
      await settleClients(fetch, { retry: retry && first });
      quiet = network.activity === before ? quiet + 1 : 0;
    }
    return network.activity !== start;
  }

  return {
    fetch,
    faults: faultsOf(engine, network),
    apply: (object) => JSON.parse(engine.apply(checkObject("apply", object))),
    remove: (object) => engine.remove(checkObject("remove", object)),
    connect(options) {
      if (closed) throw new Error("the test server is closed");
      // A scheme other than HTTP lifts the browser's connection budget.
      const cluster = connect({ url: "memory://kubetide", ...options, fetch: options?.fetch ?? fetch });
      clusters.push(cluster);
      return cluster;
    },
    async settled() {
      await drain(false);
      const refusals = network.refusals;
      for (let retries = 0; retries < MOST_RETRIES && network.refusals === refusals; retries++) {
        if (!(await drain(true))) break;
      }
    },
    close() {
      closed = true;
      for (const cluster of clusters.splice(0)) cluster.close();
      network.close();
      engine.close();
    },
  };
}

function faultsOf(engine: Engine, network: Network): Faults {
  return {
    drop: () => network.drop(),
    stall: () => network.stall(),
    refuse(status, options = {}) {
      if (!Number.isInteger(status) || status < 400 || status > 599) {
        throw new TypeError("refuse takes an HTTP status from 400 to 599");
      }
      checkOptions("refuse", options, "namespace");
      const { namespace } = options;
      if (namespace !== undefined && (typeof namespace !== "string" || namespace === "")) {
        throw new TypeError("namespace must be one name; leave it out to refuse all");
      }
      network.refuse(status, namespace);
    },
    throttle(ms) {
      if (!Number.isFinite(ms) || ms <= 0) throw new TypeError("throttle takes milliseconds, above 0");
      network.throttle(ms);
    },
    compact: () => engine.compact(),
    clear: () => network.clear(),
  };
}

function checkOptions(caller: string, options: object, known: string): void {
  const unknown = Object.keys(checkObject(caller, options)).find((name) => name !== known);
  if (unknown) throw new TypeError(`${caller} has no option "${unknown}"; it takes "${known}"`);
}

function checkObject(caller: string, object: unknown): object {
  if (typeof object === "object" && object !== null && !Array.isArray(object)) return object;
  throw new TypeError(`${caller} takes one object`);
}
