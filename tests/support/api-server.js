// One real kube-apiserver on loopback, and the ways to talk to it: requests, kubectl and kubectl proxy.
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { Agent, request as httpsRequest } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { findKubectl } from "../../scripts/tools/kube.js";
import { BorrowedProcess } from "./borrowed-process.js";
import { startLink } from "./link.js";
import { freePort, removeFolder, root, startProcess, temporaryFolder } from "./processes.js";

const execute = promisify(execFile);

/** What the server answers while it builds a kind's storage anew. The request has had no effect. */
const REBUILDING = /apiserver is shutting down|storage is \(re\)initializing/;

export class ApiServer {
  /** The admin's kubectl proxy: see `startProxy`. */
  proxy;
  /** That proxy's origin, such as "http://127.0.0.1:40123". */
  url;
  /** The server's own port. */
  port;
  /** `{ token, kubeconfig }` of `admin`, and of `alice`, who has no rights. The context is "test". */
  users = {};
  /** The path of the kubectl program. */
  kubectlPath;

  #folder = temporaryFolder();
  /** `{ certFile, keyFile }` for 127.0.0.1. The first file also holds the authority that signed it. */
  certificate = { certFile: this.#path("certs/apiserver.crt"), keyFile: this.#path("certs/apiserver.key") };

  #proxies = [];
  #links = [];
  #command;
  #process;
  #agent;

  /**
   * Starts `program` on the etcd at `etcdPort`, and then the admin's proxy. `credentials` is what
   * `createCredentials` gives, and `args` are more flags.
   */
  async start({ program, etcdPort, credentials, args }) {
    this.port = await freePort();
    this.#addUsers(credentials.tokens);
    const flags = [
      `--etcd-servers=http://127.0.0.1:${etcdPort}`,
      `--cert-dir=${this.#path("certs")}`,
      `--secure-port=${this.port}`,
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      "--endpoint-reconciler-type=none",
      "--service-account-issuer=https://kubernetes.default.svc",
      `--service-account-key-file=${credentials.signingKeyFile}`,
      `--service-account-signing-key-file=${credentials.signingKeyFile}`,
      `--token-auth-file=${credentials.tokenFile}`,
      "--authorization-mode=RBAC",
      "--service-cluster-ip-range=10.0.0.0/16",
      "--disable-admission-plugins=ServiceAccount",
      // No node's name resolves.
      "--kubelet-preferred-address-types=InternalIP",
    ];
    this.#command = [program, [...flags, ...args]];
    await this.startApiServer();
    await this.#startAdminProxy();
  }

  /** What `adopt` needs, in another process. */
  describe() {
    return { port: this.port, certificate: this.certificate, command: this.#command, pid: this.pid };
  }

  /** In place of `start`, takes over a server that is running. */
  async adopt({ port, certificate, command, pid }, credentials) {
    [this.port, this.certificate, this.#command] = [port, certificate, command];
    this.#process = new BorrowedProcess(pid);
    this.#addUsers(credentials.tokens);
    await this.#startAdminProxy();
  }

  /** Whether it is still the process that was adopted. */
  get isIntact() {
    return BorrowedProcess.isIntact(this.#process);
  }

  /** The server's own origin, such as "https://127.0.0.1:40124". */
  get serverUrl() {
    return `https://127.0.0.1:${this.port}`;
  }

  get pid() {
    return this.#process.pid;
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
   * unless `headers` has another "content-type". Like kubectl, it asks again while a kind is being rebuilt.
   *
   *     await plane.request("PATCH", "/api/v1/namespaces/default/pods/web/status", { status });
   */
  async request(...args) {
    for (let triesLeft = 50; ; triesLeft--) {
      try {
        return await this.#requestOnce(...args);
      } catch (error) {
        if (triesLeft === 0 || !REBUILDING.test(error.message)) throw error;
        await sleep(100);
      }
    }
  }

  async #requestOnce(method, path, body, { user = "admin", headers = {} } = {}) {
    const payload = body === undefined ? "" : JSON.stringify(body);
    const all = {
      authorization: `Bearer ${this.users[user].token}`,
      "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
      "content-length": Buffer.byteLength(payload),
      ...headers,
    };
    this.#agent ??= new Agent({
      keepAlive: true,
      maxSockets: 32,
      ca: readFileSync(this.certificate.certFile),
    });
    const response = await new Promise((resolve, reject) => {
      const options = { method, headers: all, agent: this.#agent };
      httpsRequest(this.serverUrl + path, options, resolve)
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
    const link = await startLink(this.port);
    this.#links.push(link);
    return { ...(await this.startProxy({ args: [`--server=https://127.0.0.1:${link.port}`] })), link };
  }

  /** Kills the API server. The proxies stay, and answer 500. */
  async stopApiServer() {
    await this.#process?.kill();
    this.#dropConnections();
  }

  /** Starts it on the same port with the same certificate, and resolves once it is ready. */
  async startApiServer() {
    this.#process = startProcess(...this.#command);
    await this.#process.until(async () => {
      // The certificate may have been half written when the last try read it.
      this.#dropConnections();
      await this.request("GET", "/readyz");
      await this.request("GET", "/api/v1/namespaces/default");
    });
  }

  /** Keeps the objects and forgets the watch history, so that an older resourceVersion gets a 410. */
  async restartApiServer() {
    await this.stopApiServer();
    await this.startApiServer();
  }

  /** Ends every process that is not borrowed, and removes every file. Safe twice. */
  async stop() {
    await Promise.all(this.#proxies.map((proxy) => proxy.kill()));
    if (!this.isIntact) await this.#process?.kill();
    this.#dropConnections();
    for (const link of this.#links) link.close();
    removeFolder(this.#folder);
  }

  #path(name) {
    return join(this.#folder, name);
  }

  #dropConnections() {
    this.#agent?.destroy();
    this.#agent = undefined;
  }

  async #startAdminProxy() {
    this.kubectlPath = await findKubectl();
    this.proxy = await this.startProxy();
    this.url = this.proxy.url;
  }

  #addUsers(tokens) {
    for (const [name, token] of Object.entries(tokens)) this.#addUser(name, token);
  }

  #addUser(name, token) {
    const cluster = { server: this.serverUrl, "certificate-authority": this.certificate.certFile };
    const config = {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name: "test", cluster }],
      users: [{ name, user: { token } }],
      contexts: [{ name: "test", context: { cluster: "test", user: name } }],
      "current-context": "test",
    };
    this.users[name] = { token, kubeconfig: this.#path(`${name}.kubeconfig`) };
    writeFileSync(this.users[name].kubeconfig, JSON.stringify(config));
  }
}
