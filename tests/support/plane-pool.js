// Keeps control planes between test files, since a start costs seconds of CPU. A plane is lent to one file at a
// time, as it was when new. Between files it is frozen, since an idle one costs CPU too.
//
// A borrower connects to the pool's socket, and gets a plane's description as a line of JSON. The plane is kept
// only if the borrower sends INTACT before it hangs up.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { INTACT, startOwnControlPlane } from "./control-plane.js";
import { eventually } from "./eventually.js";
import { removeFolder, temporaryFolder } from "./processes.js";

/** A new plane is quicker than undoing more changes than this. */
const MOST_CHANGES = 1500;
/** The server writes these by itself, some only after it is ready. */
const LAST_OBJECTS = [
  "/api/v1/namespaces/default/services/kubernetes",
  "/api/v1/namespaces/kube-node-lease",
  "/api/v1/namespaces/kube-public",
  "/api/v1/namespaces/kube-system/configmaps/kube-apiserver-legacy-service-account-token-tracking",
];

/** Resolves with `{ env, stop() }`. In a process with that environment, `startControlPlane()` borrows. */
export async function startPlanePool() {
  const folder = temporaryFolder();
  const [all, idle] = [new Set(), []];

  async function discard(kept) {
    all.delete(kept);
    await kept.plane.stop();
  }

  async function take() {
    const kept = idle.pop();
    if (kept) {
      return kept.renew().then(
        () => kept,
        () => discard(kept).then(take),
      );
    }
    const added = new KeptPlane(await startOwnControlPlane());
    all.add(added);
    await added.rememberState();
    return added;
  }

  async function lend(socket) {
    let said = "";
    socket.on("error", () => {}).on("data", (text) => (said += text));
    const hungUp = new Promise((resolve) => socket.on("close", resolve));
    const kept = await take();
    socket.write(`${JSON.stringify(kept.plane.describe())}\n`);
    await hungUp;
    if (said !== INTACT) return discard(kept);
    kept.signal("SIGSTOP");
    idle.push(kept);
  }

  // A borrower that gets no plane starts its own, and so sees for itself what is wrong.
  const server = createServer((socket) => lend(socket).catch(() => socket.destroy()));
  await once(server.listen(join(folder, "socket")).unref(), "listening");
  return {
    env: { KUBETIDE_PLANE_POOL: server.address() },
    async stop() {
      server.close();
      await Promise.all([...all].map(discard));
      removeFolder(folder);
    },
  };
}

class KeptPlane {
  /** What etcd held, and what discovery said, when it was new. */
  #entries;
  #discovery;

  constructor(plane) {
    this.plane = plane;
  }

  async rememberState() {
    // Each borrower starts its own.
    await this.plane.proxy.kill();
    for (const path of LAST_OBJECTS) await eventually(() => this.plane.request("GET", path));
    this.#entries = await this.plane.etcd.entries();
    this.#discovery = await this.#discover();
  }

  signal(name) {
    for (const { pid } of [this.plane.etcd, this.plane]) process.kill(pid, name);
  }

  /** Thaws it, and undoes every write. That is done in etcd, where no finalizer or webhook has a say. */
  async renew() {
    this.signal("SIGCONT");
    const { etcd } = this.plane;
    if ((await etcd.count()) > this.#entries.size + MOST_CHANGES) throw new Error("too much has changed");
    const entries = await etcd.entries();
    for (const key of entries.keys()) if (!this.#entries.has(key)) await etcd.delete(key);
    for (const [key, value] of this.#entries) if (entries.get(key) !== value) await etcd.put(key, value);
    await eventually(async () => {
      await this.plane.request("GET", "/readyz");
      assert.deepEqual(await this.#discover(), this.#discovery);
    });
  }

  /** The API groups, in both forms of discovery. */
  #discover() {
    const accepts = [
      "application/json",
      "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList",
    ];
    return Promise.all(
      accepts.map((accept) => this.plane.request("GET", "/apis", undefined, { headers: { accept } })),
    );
  }
}
