// A real node: kubelet, containerd and runc in an emulated guest. It is for *.slow.test.js files.
import { readFileSync } from "node:fs";
import { eventually } from "../eventually.js";
import { freePort } from "../processes.js";
import { IMAGES } from "./disk.js";
import { API_ADDRESS, Guest } from "./guest.js";

export { IMAGES };

/** Options for `eventually`. Emulation is slow, above all on a busy machine. */
export const PATIENTLY = { timeoutMs: 300_000, intervalMs: 250 };

const NAME = "guest";
const NODE = `/api/v1/nodes/${NAME}`;

/**
 * Joins a node to `plane`, and resolves once it is Ready. Call `stop()` when done. `kubelet` holds fields of a
 * KubeletConfiguration. Workloads, and the loss of a node, also need `startControllers`.
 *
 *     const node = await startNode(plane, { kubelet: { containerLogMaxSize: "16Ki" } });
 *     await node.runPod("hello", "echo hello; sleep 600");
 */
export async function startNode(plane, { kubelet = {} } = {}) {
  const node = new RealNode(plane);
  try {
    await node.start(kubelet);
  } catch (error) {
    await node.stop();
    throw error;
  }
  return node;
}

class RealNode {
  name = NAME;
  #plane;
  #guest = new Guest();
  #kubeletConfig;

  constructor(plane) {
    this.#plane = plane;
  }

  async start(kubelet) {
    const port = await freePort();
    this.#kubeletConfig = {
      apiVersion: "kubelet.config.k8s.io/v1beta1",
      kind: "KubeletConfiguration",
      port,
      authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
      authorization: { mode: "AlwaysAllow" },
      containerRuntimeEndpoint: "unix:///run/containerd/containerd.sock",
      makeIPTablesUtilChains: false,
      // Nothing answers there, but without it every pod gets a Warning.
      clusterDNS: ["10.0.0.10"],
      // It sends a heartbeat four times in this period.
      nodeLeaseDurationSeconds: 20,
      // The least allowed: how often it looks for logs to rotate.
      containerLogMonitorInterval: "3s",
      ...kubelet,
    };
    await this.#guest.start({ apiPort: this.#plane.port, kubeletPort: port });
    await this.#guest.setClock();
    await this.#writeJson("/etc/kubeconfig", kubeconfigFor(this.#plane));
    await this.startKubelet();
    await this.#register().catch(async (cause) => {
      throw new Error(`The node is not Ready:\n${await this.exec("tail -n 20 /var/log/kubelet.log")}`, {
        cause,
      });
    });
  }

  /** A pod's `spec`, whose container "app" runs a shell script. `container` and the rest add fields. */
  podSpec(script, { container, ...spec } = {}) {
    const app = { name: "app", image: IMAGES[0], command: ["sh", "-c", script], ...container };
    // A shell that is process 1 ignores SIGTERM.
    return { nodeName: NAME, terminationGracePeriodSeconds: 1, containers: [app], ...spec };
  }

  /** Creates a pod from `podSpec`, and resolves with it once it is no longer Pending. */
  async runPod(name, script, { namespace = "default", labels, ...spec } = {}) {
    const pods = `/api/v1/namespaces/${namespace}/pods`;
    await this.#plane.request("POST", pods, { metadata: { name, labels }, spec: this.podSpec(script, spec) });
    return eventually(async () => {
      const pod = await this.#plane.request("GET", `${pods}/${name}`);
      if (pod.status.phase === "Pending")
        throw new Error(`${name} is Pending: ${JSON.stringify(pod.status)}`);
      return pod;
    }, PATIENTLY);
  }

  /** As `runPod`, but resolves with a function. In `script`, each `await_go` waits for one call of that. */
  async runInSteps(name, script, spec) {
    const signals = `/tmp/${name}`;
    await this.exec(`mkdir ${signals} && mkfifo ${signals}/go`);
    await this.runPod(name, `await_go() { read _ </signals/go; }\n${script}`, {
      restartPolicy: "Never",
      volumes: [{ name: "signals", hostPath: { path: signals } }],
      container: { volumeMounts: [{ name: "signals", mountPath: "/signals" }] },
      ...spec,
    });
    return () => this.exec(`echo >${signals}/go`);
  }

  /** A shell pattern for the current log file of a pod from `podSpec`, in its first run. */
  logFile(name) {
    return `/var/log/pods/*_${name}_*/app/0.log`;
  }

  /** Puts something that is no record at that file's start, as a crash of the node can. */
  async damageLog(name) {
    await this.exec(
      `file=$(echo ${this.logFile(name)}); { echo damaged; cat $file; } >/tmp/copy; cat /tmp/copy >$file`,
    );
  }

  /** Runs a shell script on the node, and resolves with its output. */
  exec(script) {
    return this.#guest.exec(script);
  }

  /** Freezes the whole machine. Its connections stay open and silent, as those of a lost node do. */
  pause() {
    this.#guest.pause();
  }

  async resume() {
    await this.#guest.resume();
  }

  /** Kills the kubelet. Its containers go on running. */
  async stopKubelet() {
    await this.exec("kill -9 $(pidof kubelet); while pidof kubelet; do sleep 0.1; done");
  }

  /** Starts it, with `changes` to its configuration for this run. It does not wait for it to answer. */
  async startKubelet(changes = {}) {
    await this.#writeJson("/etc/kubelet.json", { ...this.#kubeletConfig, ...changes });
    const flags = "--config /etc/kubelet.json --kubeconfig /etc/kubeconfig --cloud-provider external";
    await this.exec(`kubelet ${flags} >>/var/log/kubelet.log 2>&1 &`);
  }

  async restartKubelet(changes) {
    await this.stopKubelet();
    await this.startKubelet(changes);
  }

  /** Ends the guest. The Node and its pods stay in the API. Safe twice. */
  async stop() {
    await this.#guest.stop();
  }

  /** A kubelet will not report a loopback address, so this plays its cloud provider and sets one. */
  async #register() {
    const addresses = [{ type: "InternalIP", address: "127.0.0.1" }];
    await eventually(async () => {
      const { status } = await this.#plane.request("PATCH", `${NODE}/status`, { status: { addresses } });
      return status.conditions.some(({ type, status }) => type === "Ready" && status === "True");
    }, PATIENTLY);
    await this.#plane.request("PATCH", NODE, { spec: { taints: null } });
  }

  #writeJson(path, value) {
    return this.exec(`cat >${path} <<'END'\n${JSON.stringify(value)}\nEND`);
  }
}

function kubeconfigFor(plane) {
  const config = JSON.parse(readFileSync(plane.users.admin.kubeconfig, "utf8"));
  config.clusters[0].cluster = {
    server: `https://${API_ADDRESS}`,
    "tls-server-name": "kubernetes.default.svc",
    "certificate-authority-data": readFileSync(plane.certificate.certFile, "base64"),
  };
  return config;
}
