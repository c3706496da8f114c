// A real etcd, kube-apiserver and kubectl proxy on loopback. There is no kubelet and no controller: pods
// stay as they are written, and their status is set through the `status` subresource.
import { execFile } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { Agent, request as httpsRequest } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { findApiServer, findKubectl, findNewEtcd, findOldEtcd, kubeTool } from "../../scripts/tools/kube.js";
import { startLink } from "./link.js";
import { freePort, removeFolder, root, startProcess, temporaryFolder } from "./processes.js";

const execute = promisify(execFile);

/**
 * Starts a control plane, and resolves once it is ready. Call `stop()` when done.
 * With `oldEtcd` it runs etcd 3.4, on which the server has no streaming lists, sends few bookmarks and
 * reads every list from etcd. `args` are more flags for the API server.
 */
export async function startControlPlane({ oldEtcd = false, args = [] } = {}) {
  const plane = new ControlPlane();
  try {
    await plane.start(oldEtcd, args);
  } catch (error) {
    await plane.stop();
    throw error;
  }
  return plane;
}

class ControlPlane {
  /** The admin's kubectl proxy: see `startProxy`. */
  proxy;
  /** That proxy's origin, such as "http://127.0.0.1:40123". */
  url;
  /** `{ token, kubeconfig }` of `admin`, and of `alice`, who has no rights. The context is "test". */
  users = {};
  /** The path of the kubectl program. */
  kubectlPath;

  #folder = temporaryFolder();
  #caFile = this.#path("certs/apiserver.crt");
  #proxies = [];
  #links = [];
  #oldEtcd;
  #args;
  #ports;
  #serverUrl;
  #etcd;
  #apiServer;
  #agent;

  async start(oldEtcd, args) {
    [this.#oldEtcd, this.#args] = [oldEtcd, args];
    this.kubectlPath = await findKubectl();
    this.#ports = { etcd: await freePort(), peer: await freePort(), server: await freePort() };
    this.#serverUrl = `https://127.0.0.1:${this.#ports.server}`;
    this.#writeCredentials(["admin", "alice"]);
    await this.#startEtcd();
    await this.startApiServer();
    this.proxy = await this.startProxy();
    this.url = this.proxy.url;
  }

  /**
   * Runs kubectl and resolves with its stdout. `input` goes to stdin: text as it is, else as JSON.
   *
   *     await plane.kubectl(["apply", "-f", "-"], { input: pod });
   */
  async kubectl(args, { user = "admin", input = "" } = {}) {
    const flags = ["--kubeconfig", this.users[user].kubeconfig, "--cache-dir", this.#path("kubectl-cache")];
    const running = execute(this.kubectlPath, [...flags, ...args], { maxBuffer: Number.POSITIVE_INFINITY });
    // If kubectl ends without reading, its exit code tells why.
    running.child.stdin.on("error", () => {}).end(typeof input === "string" ? input : JSON.stringify(input));
    return (await running).stdout;
  }

  /**
   * One request straight to the API server, far faster than kubectl. Resolves with the parsed reply; for
   * a status outside 2xx, rejects with an error that has `status` and `body`. A PATCH is a merge patch
   * unless `headers` has another "content-type".
   *
   *     await plane.request("PATCH", "/api/v1/namespaces/default/pods/web/status", { status });
   */
  async request(method, path, body, { user = "admin", headers = {} } = {}) {
    const payload = body === undefined ? "" : JSON.stringify(body);
    const all = {
      authorization: `Bearer ${this.users[user].token}`,
      "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
      "content-length": Buffer.byteLength(payload),
      ...headers,
    };
    this.#agent ??= new Agent({ keepAlive: true, maxSockets: 32, ca: readFileSync(this.#caFile) });
    const response = await new Promise((resolve, reject) => {
      const options = { method, headers: all, agent: this.#agent };
      httpsRequest(this.#serverUrl + path, options, resolve)
        .on("error", reject)
        .end(payload);
    });
    const reply = await text(response);
    const parsed = response.headers["content-type"]?.includes("json") ? JSON.parse(reply) : reply;
    if (response.statusCode < 300) return parsed;
    const error = new Error(`${method} ${path}: ${response.statusCode} ${parsed.message ?? reply}`);
    throw Object.assign(error, { status: response.statusCode, body: parsed });
  }

  /**
   * Starts one more kubectl proxy, which acts as `user`, takes the extra flags `args`, and serves the
   * checkout under /static/. The result has:
   * - `url`, and `staticUrl`, which is the dashboard
   * - `kill()`, which breaks every connection; `start()`, on the same port; `restart()`, which does both
   */
  async startProxy({ user = "admin", args = [] } = {}) {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const flags = ["--kubeconfig", this.users[user].kubeconfig, `--port=${port}`, `--www=${root}`, ...args];
    let running;
    const proxy = {
      url,
      staticUrl: `${url}/static/`,
      kill: async () => void (await running?.kill()),
      start: async () => {
        running = startProcess(this.kubectlPath, ["proxy", ...flags]);
        await running.until(() => running.output().includes("Starting to serve"));
      },
      restart: () => proxy.kill().then(proxy.start),
    };
    this.#proxies.push(proxy);
    await proxy.start();
    return proxy;
  }

  /** Starts a kubectl proxy that reaches the server over a `link`: see `startLink`. */
  async startDistantProxy() {
    const link = await startLink(this.#ports.server);
    this.#links.push(link);
    return { ...(await this.startProxy({ args: [`--server=https://127.0.0.1:${link.port}`] })), link };
  }

  /** The milliseconds of CPU that the API server and etcd have used. */
  cpuMs() {
    const ticks = [this.#apiServer, this.#etcd].flatMap(({ pid }) =>
      readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13),
    );
    return 10 * ticks.reduce((sum, count) => sum + Number(count), 0);
  }

  /** Kills the API server. The proxies stay, and answer 500. */
  async stopApiServer() {
    await this.#apiServer?.kill();
    this.#agent?.destroy();
    this.#agent = undefined;
  }

  /** Starts it on the same port with the same certificate, and resolves once it is ready. */
  async startApiServer() {
    const key = this.#path("service-account.key");
    this.#apiServer = startProcess(await findApiServer(), [
      `--etcd-servers=http://127.0.0.1:${this.#ports.etcd}`,
      `--cert-dir=${this.#path("certs")}`,
      `--secure-port=${this.#ports.server}`,
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      "--endpoint-reconciler-type=none",
      "--service-account-issuer=https://kubernetes.default.svc",
      `--service-account-key-file=${key}`,
      `--service-account-signing-key-file=${key}`,
      `--token-auth-file=${this.#path("tokens.csv")}`,
      "--authorization-mode=RBAC",
      "--service-cluster-ip-range=10.0.0.0/16",
      "--disable-admission-plugins=ServiceAccount",
      ...this.#args,
    ]);
    await this.#apiServer.until(async () => {
      // The certificate may have been half written when the last try read it.
      this.#agent?.destroy();
      this.#agent = undefined;
      await this.request("GET", "/readyz");
      await this.request("GET", "/api/v1/namespaces/default");
    });
  }

  /** Keeps the objects and forgets the watch history, so that an older resourceVersion gets a 410. */
  async restartApiServer() {
    await this.stopApiServer();
    await this.startApiServer();
  }

  /** Puts an empty cluster at the same address. Its resourceVersions start again; the users stay. */
  async replaceCluster() {
    await this.#restartOn(async () => {});
  }

  /** Saves the state of etcd, unnoticed by watches. The result is for `restore`. */
  async backup() {
    const file = this.#path(`${randomUUID()}.db`);
    await this.#etcdctl(["snapshot", "save", file, `--endpoints=127.0.0.1:${this.#ports.etcd}`]);
    return file;
  }

  /** Takes the cluster back to a `backup()`, resourceVersions included. */
  async restore(backup) {
    await this.#restartOn((data) => this.#etcdctl(["snapshot", "restore", backup, `--data-dir=${data}`]));
  }

  /** Ends every process and removes every file. Safe twice. */
  async stop() {
    await Promise.all([...this.#proxies.map((proxy) => proxy.kill()), this.stopApiServer()]);
    for (const link of this.#links) link.close();
    await this.#etcd?.kill();
    removeFolder(this.#folder);
  }

  #path(name) {
    return join(this.#folder, name);
  }

  async #etcdctl(args) {
    await execute(await kubeTool("etcdctl"), args);
  }

  async #restartOn(fillDataFolder) {
    await this.stopApiServer();
    await this.#etcd.kill();
    rmSync(this.#path("etcd"), { recursive: true });
    await fillDataFolder(this.#path("etcd"));
    await this.#startEtcd();
    await this.startApiServer();
  }

  async #startEtcd() {
    const url = `http://127.0.0.1:${this.#ports.etcd}`;
    this.#etcd = startProcess(await (this.#oldEtcd ? findOldEtcd() : findNewEtcd()), [
      `--data-dir=${this.#path("etcd")}`,
      `--listen-client-urls=${url}`,
      `--advertise-client-urls=${url}`,
      `--listen-peer-urls=http://127.0.0.1:${this.#ports.peer}`,
      "--unsafe-no-fsync",
      // A lone member need not wait long to elect itself.
      "--heartbeat-interval=20",
      "--election-timeout=200",
      ...(this.#oldEtcd ? [] : ["--experimental-watch-progress-notify-interval=5s"]),
    ]);
    await this.#etcd.until(async () => (await (await fetch(`${url}/health`)).json()).health === "true");
  }

  #writeCredentials(names) {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    writeFileSync(this.#path("service-account.key"), privateKey.export({ type: "pkcs1", format: "pem" }));
    const rows = names.map((name) => {
      const user = { token: randomUUID(), kubeconfig: this.#path(`${name}.kubeconfig`) };
      const config = {
        apiVersion: "v1",
        kind: "Config",
        clusters: [
          { name: "test", cluster: { server: this.#serverUrl, "certificate-authority": this.#caFile } },
        ],
        users: [{ name, user: { token: user.token } }],
        contexts: [{ name: "test", context: { cluster: "test", user: name } }],
        "current-context": "test",
      };
      writeFileSync(user.kubeconfig, JSON.stringify(config));
      this.users[name] = user;
      return `${user.token},${name},${name}${name === "admin" ? ",system:masters" : ""}\n`;
    });
    writeFileSync(this.#path("tokens.csv"), rows.join(""));
  }
}
