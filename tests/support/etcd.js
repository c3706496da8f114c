// A real etcd on loopback, with one member.
import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { promisify } from "node:util";
import { findNewEtcd, findOldEtcd, kubeTool } from "../../scripts/tools/kube.js";
import { BorrowedProcess } from "./borrowed-process.js";
import { freePort, startProcess } from "./processes.js";

const etcdctl = async (args) => promisify(execFile)(await kubeTool("etcdctl"), args);

/** The keys under which the API server keeps objects. */
const REGISTRY = { key: btoa("/registry/"), range_end: btoa("/registry0") };

export class Etcd {
  /** The port for clients, which stays the same across restarts. */
  port;
  #peerPort;
  #folder;
  #isOld;
  #process;

  /** Keeps its data in `folder`. With `isOld` it is etcd 3.4. */
  constructor(folder, isOld) {
    this.#folder = folder;
    this.#isOld = isOld;
  }

  get pid() {
    return this.#process.pid;
  }

  async start() {
    this.port ??= await freePort();
    this.#peerPort ??= await freePort();
    const url = `http://127.0.0.1:${this.port}`;
    this.#process = startProcess(await (this.#isOld ? findOldEtcd() : findNewEtcd()), [
      `--data-dir=${this.#folder}`,
      `--listen-client-urls=${url}`,
      `--advertise-client-urls=${url}`,
      `--listen-peer-urls=http://127.0.0.1:${this.#peerPort}`,
      "--unsafe-no-fsync",
      // A lone member need not wait long to elect itself.
      "--heartbeat-interval=20",
      "--election-timeout=200",
      ...(this.#isOld ? [] : ["--experimental-watch-progress-notify-interval=5s"]),
    ]);
    await this.#process.until(async () => (await (await fetch(`${url}/health`)).json()).health === "true");
  }

  /** What `adopt` needs, in another process. */
  describe() {
    return { port: this.port, peerPort: this.#peerPort, folder: this.#folder, pid: this.pid };
  }

  adopt({ port, peerPort, folder, pid }) {
    [this.port, this.#peerPort, this.#folder] = [port, peerPort, folder];
    this.#process = new BorrowedProcess(pid);
  }

  /** Ends it, unless it is borrowed. */
  async stop() {
    if (!BorrowedProcess.isIntact(this.#process)) await this.#process?.kill();
  }

  /** Every key and its value, both in base64, as `put` and `delete` take them. */
  async entries() {
    const { kvs } = await this.#call("range", REGISTRY);
    return new Map(kvs.map(({ key, value }) => [key, value]));
  }

  async count() {
    return Number((await this.#call("range", { ...REGISTRY, count_only: true })).count);
  }

  async put(key, value) {
    await this.#call("put", { key, value });
  }

  async delete(key) {
    await this.#call("deleterange", { key });
  }

  async saveSnapshot(file) {
    await etcdctl(["snapshot", "save", file, `--endpoints=127.0.0.1:${this.port}`]);
  }

  /** Starts again with the data of the file `snapshot`, or without it with none. */
  async restartFrom(snapshot) {
    await this.#process.kill();
    rmSync(this.#folder, { recursive: true });
    if (snapshot) await etcdctl(["snapshot", "restore", snapshot, `--data-dir=${this.#folder}`]);
    await this.start();
  }

  async #call(method, request) {
    const url = `http://127.0.0.1:${this.port}/v3/kv/${method}`;
    const response = await fetch(url, { method: "POST", body: JSON.stringify(request) });
    if (!response.ok) throw new Error(`etcd's ${method}: ${await response.text()}`);
    return response.json();
  }
}
