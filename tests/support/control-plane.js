// A real etcd, kube-apiserver and kubectl proxy on loopback. There is no kubelet and no controller: pods
// stay as they are written, and their status is set through the `status` subresource.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { findApiServer, findOldApiServer } from "../../scripts/tools/kube.js";
import { ApiServer } from "./api-server.js";
import { Etcd } from "./etcd.js";
import { startLink } from "./link.js";
import { removeFolder, temporaryFolder } from "./processes.js";

/** What a borrower tells the pool if the plane's processes are still the ones that it was lent. */
export const INTACT = "intact";

/**
 * Resolves with a control plane that is ready, that holds only what a new one does, and that no other test is
 * using. Call `stop()` when done. With no options, `npm test` lends one that earlier files have used, so its
 * resourceVersions may be high: see plane-pool.js.
 * - `oldEtcd` runs etcd 3.4, on which the server has no streaming lists, sends few bookmarks and reads
 *   every list from etcd.
 * - `oldServer` runs the oldest kube-apiserver that kubetide supports.
 * - `args` are more flags for the API server.
 */
export async function startControlPlane(options = {}) {
  const pool = process.env.KUBETIDE_PLANE_POOL;
  const loan = pool && !Object.values(options).some(Boolean) && (await borrow(pool));
  return loan ? whenReady(new ControlPlane(), (plane) => plane.adopt(loan)) : startOwnControlPlane(options);
}

/** As `startControlPlane`, but always a new one. */
export async function startOwnControlPlane({ oldEtcd = false, oldServer = false, args = [] } = {}) {
  const program = await (oldServer ? findOldApiServer() : findApiServer());
  return whenReady(new ControlPlane(oldEtcd), (plane) => plane.start({ program, args }));
}

async function whenReady(plane, start) {
  try {
    await start(plane);
  } catch (error) {
    await plane.stop();
    throw error;
  }
  return plane;
}

/** Resolves with a plane's description and the `socket` that holds it, or with nothing if the pool has none. */
async function borrow(pool) {
  const socket = connect(pool);
  for await (const line of createInterface({ input: socket }))
    return { ...JSON.parse(line), socket: socket.unref() };
}

/** The first API server, with the etcd behind it. */
class ControlPlane extends ApiServer {
  etcd;
  #folder = temporaryFolder();
  #settings;
  #otherServers = [];
  /** For a borrowed plane, the connection to the pool. */
  #loan;

  constructor(oldEtcd) {
    super();
    this.etcd = new Etcd(join(this.#folder, "etcd"), oldEtcd);
  }

  async start({ program, args }) {
    this.#settings = { program, args, credentials: createCredentials(this.#folder) };
    await this.etcd.start();
    await super.start({ ...this.#settings, etcdPort: this.etcd.port });
  }

  describe() {
    return { server: super.describe(), etcd: this.etcd.describe(), settings: this.#settings };
  }

  async adopt({ server, etcd, settings, socket }) {
    [this.#settings, this.#loan] = [settings, socket];
    this.etcd.adopt(etcd);
    await super.adopt(server, settings.credentials);
  }

  /**
   * Starts one more `ApiServer` on the same etcd, with a proxy of its own and the same users. It reaches
   * etcd over its `etcdLink`, which has `cut()` and `mend()`: see `startLink`. It stops with the plane.
   */
  async addApiServer() {
    const server = new LinkedApiServer(await startLink(this.etcd.port));
    this.#otherServers.push(server);
    await server.start({ ...this.#settings, etcdPort: server.etcdLink.port });
    return server;
  }

  /** The milliseconds of CPU that the API server and etcd have used. */
  cpuMs() {
    const ticks = [this.pid, this.etcd.pid].flatMap((pid) =>
      readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13),
    );
    return 10 * ticks.reduce((sum, count) => sum + Number(count), 0);
  }

  /** Puts an empty cluster at the same address. Its resourceVersions start again; the users stay. */
  async replaceCluster() {
    await this.#restartFrom(undefined);
  }

  /** Saves the state of etcd, unnoticed by watches. The result is for `restore`. */
  async backup() {
    const file = join(this.#folder, `${randomUUID()}.db`);
    await this.etcd.saveSnapshot(file);
    return file;
  }

  /** Takes the cluster back to a `backup()`, resourceVersions included. */
  async restore(backup) {
    await this.#restartFrom(backup);
  }

  /** Ends every process and removes every file, or gives a borrowed plane back. Safe twice. */
  async stop() {
    await Promise.all([super.stop(), ...this.#otherServers.map((server) => server.stop())]);
    await this.etcd.stop();
    if (this.#loan?.writable) this.#loan.end(this.isIntact ? INTACT : "");
    removeFolder(this.#folder);
  }

  async #restartFrom(snapshot) {
    await this.stopApiServer();
    await this.etcd.restartFrom(snapshot);
    await this.startApiServer();
  }
}

class LinkedApiServer extends ApiServer {
  constructor(etcdLink) {
    super();
    this.etcdLink = etcdLink;
  }

  async stop() {
    await super.stop();
    this.etcdLink.close();
  }
}

/** What all API servers of a cluster have in common: the users' tokens, and the key for service accounts. */
function createCredentials(folder) {
  const [tokenFile, signingKeyFile] = [join(folder, "tokens.csv"), join(folder, "service-account.key")];
  const tokens = { admin: randomUUID(), alice: randomUUID() };
  writeFileSync(tokenFile, `${tokens.admin},admin,admin,system:masters\n${tokens.alice},alice,alice\n`);
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  writeFileSync(signingKeyFile, privateKey.export({ type: "sec1", format: "pem" }));
  return { tokens, tokenFile, signingKeyFile };
}
