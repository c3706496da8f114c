// `kubetide/testing`: an API server in memory, for testing what is built on kubetide.
import { connect } from "../../www/lib/index.js";
import { settleClients } from "../../www/lib/settle.js";
import type { Cluster } from "../../www/lib/types.js";
import { VERBS } from "./access.js";
import { checkObject, checkOptions } from "./check.js";
import { runControllers } from "./controllers/index.js";
import { type Engine, startEngine } from "./engine.js";
import { withLogs } from "./logs/route.js";
import { WrittenLogs } from "./logs/written.js";
import { applyManifests } from "./manifests.js";
import { Network } from "./network.js";
import { instantHost, restartContainer } from "./pods.js";
import type { Faults, TestServer, TestServerOptions } from "./types.js";

export type { Faults, Manifest, TestServer, TestServerOptions } from "./types.js";

/** One recovery can meet several backoffs, as when a break is followed by a 410. */
const MOST_RETRIES = 4;

/** Starts an empty cluster that serves the built-in kinds. */
export async function createTestServer(options: TestServerOptions = {}): Promise<TestServer> {
  checkOptions("createTestServer", options, ["controllers"]);
  const { controllers = false } = options;
  if (typeof controllers !== "boolean") throw new TypeError("controllers must be true or false");
  const engine = await startEngine();
  if (controllers) runControllers(engine, instantHost(engine));
  const logs = new WrittenLogs(engine);
  const network = new Network(withLogs(engine, (run) => logs.open(run)));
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
    apply: ((given: unknown) => engine.edit(() => applyManifests(engine, given))) as TestServer["apply"],
    remove: (object) => engine.edit(() => engine.remove(checkObject("remove", object))),
    writeLog: (target, lines) => logs.write(target, lines),
    restartContainer: (target) => engine.edit(() => restartContainer(engine, target)),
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
      checkOptions("refuse", options, ["namespace", "resource", "verb"]);
      for (const [name, value] of Object.entries(options)) {
        if (value !== undefined && (typeof value !== "string" || value === "")) {
          throw new TypeError(`${name} must be one name; leave it out to refuse all`);
        }
      }
      if (options.verb && !VERBS.includes(options.verb)) {
        throw new TypeError(`verb must be one of ${VERBS.join(", ")}`);
      }
      if (options.resource && !/^[a-z\d-]+(\/[a-z]+)?$/.test(options.resource)) {
        throw new TypeError('resource must be a plural as a role names it, such as "pods" or "pods/log"');
      }
      network.refuse(status, options);
    },
    throttle(ms) {
      if (!Number.isFinite(ms) || ms <= 0) throw new TypeError("throttle takes milliseconds, above 0");
      network.throttle(ms);
    },
    compact: () => engine.compact(),
    clear: () => network.clear(),
  };
}
