// A real etcd, kube-apiserver and kubectl proxy on loopback. There is no kubelet and no controller: pods
// stay as they are written, and their status is set through the `status` subresource.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findApiServer, findOldApiServer } from "../../scripts/tools/kube.js";
import { ApiServer } from "./api-server.js";
import { Etcd } from "./etcd.js";
import { startLink } from "./link.js";
import { removeFolder, temporaryFolder } from "./processes.js";

/**
 * Starts a control plane, and resolves once it is ready. Call `stop()` when done.
 * - `oldEtcd` runs etcd 3.4, on which the server has no streaming lists, sends few bookmarks and reads
 *   every list from etcd.
 * - `oldServer` runs the oldest kube-apiserver that kubetide supports.
 * - `args` are more flags for the API server.
 */
export async function startControlPlane({ oldEtcd = false, oldServer = false, args = [] } = {}) {
  const plane = new ControlPlane(oldEtcd);
  try {
    await plane.start({ program: await (oldServer ? findOldApiServer() : findApiServer()), args });
  } catch (error) {
    await plane.stop();
    throw error;
  }
  return plane;
}

/** The first API server, with the etcd behind it. */
class ControlPlane extends ApiServer {
  #folder = temporaryFolder();
  #etcd;
  #settings;
  #otherServers = [];

  constructor(oldEtcd) {
    super();
    this.#etcd = new Etcd(join(this.#folder, "etcd"), oldEtcd);
  }

  async start({ program, args }) {
    this.#settings = { program, args, credentials: createCredentials(this.#folder) };
    await this.#etcd.start();
    await super.start({ ...this.#settings, etcdPort: this.#etcd.port });
  }

  /**
   * Starts one more `ApiServer` on the same etcd, with a proxy of its own and the same users. It reaches
   * etcd over its `etcdLink`, which has `cut()` and `mend()`: see `startLink`. It stops with the plane.
   */
  async addApiServer() {
    const server = new LinkedApiServer(await startLink(this.#etcd.port));
    this.#otherServers.push(server);
    await server.start({ ...this.#settings, etcdPort: server.etcdLink.port });
    return server;
  }

  /** The milliseconds of CPU that the API server and etcd have used. */
  cpuMs() {
    const ticks = [this.pid, this.#etcd.pid].flatMap((pid) =>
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
    await this.#etcd.saveSnapshot(file);
    return file;
  }

  /** Takes the cluster back to a `backup()`, resourceVersions included. */
  async restore(backup) {
    await this.#restartFrom(backup);
  }

  /** Ends every process and removes every file. Safe twice. */
  async stop() {
    await Promise.all([super.stop(), ...this.#otherServers.map((server) => server.stop())]);
    await this.#etcd.stop();
    removeFolder(this.#folder);
  }

  async #restartFrom(snapshot) {
    await this.stopApiServer();
    await this.#etcd.restartFrom(snapshot);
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
