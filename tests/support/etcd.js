// A real etcd on loopback, with one member.
import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { promisify } from "node:util";
import { findNewEtcd, findOldEtcd, kubeTool } from "../../scripts/tools/kube.js";
import { freePort, startProcess } from "./processes.js";

const etcdctl = async (args) => promisify(execFile)(await kubeTool("etcdctl"), args);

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

  async stop() {
    await this.#process?.kill();
  }

  async saveSnapshot(file) {
    await etcdctl(["snapshot", "save", file, `--endpoints=127.0.0.1:${this.port}`]);
  }

  /** Starts again with the data of the file `snapshot`, or without it with none. */
  async restartFrom(snapshot) {
    await this.stop();
    rmSync(this.#folder, { recursive: true });
    if (snapshot) await etcdctl(["snapshot", "restore", snapshot, `--data-dir=${this.#folder}`]);
    await this.start();
  }
}
