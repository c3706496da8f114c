// A stand-in kubelet: an HTTPS server on loopback that a real kube-apiserver reads containers' logs from.
// It shares no code with the in-memory server.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";

/**
 * Registers a Node with `plane`, and serves the logs of the pods added to it. Call `stop()` when done.
 *
 *     const kubelet = await startKubelet(plane);
 *     const { app } = await kubelet.addPod({ name: "web" });
 *     app.write("listening");
 *     await app.restart();
 */
export async function startKubelet(plane, { node = "stand-in" } = {}) {
  const kubelet = new Kubelet(plane, node);
  await kubelet.start();
  return kubelet;
}

class Kubelet {
  /** Each request so far, as `{ pod, query }`. */
  requests = [];
  #plane;
  #node;
  #server;
  /** By "namespace/pod/container". */
  #containers = new Map();

  constructor(plane, node) {
    this.#plane = plane;
    this.#node = node;
  }

  async start() {
    // The API server checks no kubelet's certificate unless it is told to, so its own will do.
    const { certFile, keyFile } = this.#plane.certificate;
    const [cert, key] = [readFileSync(certFile), readFileSync(keyFile)];
    this.#server = createServer({ cert, key }, (request, response) => this.#serve(request, response));
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    await this.#plane.request("POST", "/api/v1/nodes", {
      metadata: { name: this.#node },
      status: {
        addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
        daemonEndpoints: { kubeletEndpoint: { Port: this.#server.address().port } },
        conditions: [{ type: "Ready", status: "True" }],
      },
    });
  }

  /**
   * Creates a pod on this node, and resolves with a `Container` for each of `containers`, by name. They are
   * running unless `started` is false. Other options go to the pod's `metadata`.
   */
  async addPod({ namespace = "default", containers = ["app"], started = true, restartPolicy, ...metadata }) {
    const path = `/api/v1/namespaces/${namespace}/pods`;
    const specs = containers.map((name) => ({ name, image: `${name}:1` }));
    await this.#plane.request("POST", path, {
      metadata,
      spec: { nodeName: this.#node, restartPolicy, containers: specs },
    });
    const publish = async () => {
      const containerStatuses = all.map((container) => container.status);
      const phase = all.every((container) => container.hasRun) ? "Running" : "Pending";
      const patch = [{ op: "replace", path: "/status", value: { phase, containerStatuses } }];
      const headers = { "content-type": "application/json-patch+json" };
      await this.#plane.request("PATCH", `${path}/${metadata.name}/status`, patch, { headers });
    };
    const all = containers.map((name) => new Container(metadata.name, name, publish, started));
    for (const one of all) this.#containers.set(`${namespace}/${metadata.name}/${one.name}`, one);
    await publish();
    return Object.fromEntries(all.map((container) => [container.name, container]));
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  #serve(request, response) {
    const { pathname, searchParams } = new URL(request.url, "https://kubelet");
    const container = this.#containers.get(pathname.replace("/containerLogs/", ""));
    const query = Object.fromEntries(searchParams);
    this.requests.push({ pod: container?.pod, query });
    if (container) container.serve(query, response);
    else response.writeHead(404).end("pod does not exist");
  }
}

let linesWritten = 0;

class Container {
  #publish;
  /** `{ lines, exit, isRemoved }` for each start. */
  #runs = [];
  #isWaiting;
  /** The open replies that follow the log, each with a function that sends it a line. */
  #followers = new Map();

  constructor(pod, name, publish, started) {
    Object.assign(this, { pod, name });
    this.#publish = publish;
    this.#isWaiting = !started;
    if (started) this.#runs.push({ lines: [] });
  }

  get hasRun() {
    return this.#runs.length > 0;
  }

  /** How many replies follow the log now. */
  get followers() {
    return this.#followers.size;
  }

  get status() {
    const [last, current] = [this.#lastRun, this.#runs.at(-1)];
    const reason = this.hasRun ? "CrashLoopBackOff" : "ContainerCreating";
    const started = current?.exit ? { terminated: current.exit } : { running: {} };
    return {
      name: this.name,
      image: `${this.name}:1`,
      imageID: "",
      ready: !this.#isWaiting && !current.exit,
      restartCount: Math.max(0, this.#runs.length - 1),
      state: this.#isWaiting ? { waiting: { reason } } : started,
      lastState: last ? { terminated: last.exit } : {},
    };
  }

  get #lastRun() {
    return this.#runs.at(this.#isWaiting ? -1 : -2);
  }

  /** Adds lines to the log. Each is text, or `{ text, time, end }`, where `end: ""` leaves out the line break. */
  write(...lines) {
    for (const line of lines) {
      const now = `${new Date().toISOString().slice(0, -1)}${String(++linesWritten % 1e6).padStart(6, "0")}Z`;
      const entry = { time: now, end: "\n", ...(typeof line === "string" ? { text: line } : line) };
      this.#runs.at(-1).lines.push(entry);
      for (const send of this.#followers.values()) send(entry);
    }
  }

  /** Starts a new log file. The lines so far can no longer be asked for. */
  rotate() {
    this.#runs.at(-1).lines = [];
  }

  /** Removes the log of the latest run, as the kubelet's garbage collection does. */
  removeLog() {
    this.#runs.at(-1).isRemoved = true;
  }

  /** Ends the run. With `backOff` the container then waits to restart. */
  async exit({ exitCode = 1, backOff = false } = {}) {
    this.#endRun(exitCode);
    this.#isWaiting = backOff;
    await this.#publish();
  }

  /** Starts the next run, and ends any that is going on. With `publish: false` the API server is not told. */
  async restart({ publish = true } = {}) {
    if (this.hasRun) this.#endRun(1);
    this.#isWaiting = false;
    this.#runs.push({ lines: [] });
    if (publish) await this.#publish();
  }

  /** Writes the pod's status to the API server. */
  publish() {
    return this.#publish();
  }

  /** Breaks the connections that follow the log, after sending them `text`. */
  cutFollowers(text = "") {
    for (const response of this.#followers.keys()) response.write(text, () => response.destroy());
    this.#followers.clear();
  }

  /** Leaves the connections that follow the log open, and sends them nothing more. */
  silenceFollowers() {
    this.#followers.clear();
  }

  serve(query, response) {
    const subject = `container "${this.name}" in pod "${this.pod}"`;
    const run = query.previous ? this.#lastRun : this.#runs.at(-1);
    if (!run) {
      const waiting = `${subject} is waiting to start: ContainerCreating`;
      return response
        .writeHead(400)
        .end(query.previous ? `previous terminated ${subject} not found` : waiting);
    }
    response.writeHead(200, { "content-type": "text/plain" }).flushHeaders();
    if (run.isRemoved) return response.end("unable to retrieve container logs for containerd://0");

    const { sinceTime, sinceSeconds, tailLines = run.lines.length } = query;
    const since = sinceSeconds ? Date.now() - sinceSeconds * 1000 : Date.parse(sinceTime ?? "1970");
    let bytesLeft = Number(query.limitBytes ?? Number.POSITIVE_INFINITY);
    const send = ({ time, text, end }) => {
      if (Date.parse(time) < since || bytesLeft === 0) return;
      const bytes = Buffer.from(`${query.timestamps ? `${time} ` : ""}${text}${end}`).subarray(0, bytesLeft);
      bytesLeft -= bytes.length;
      response.write(bytes);
    };
    // As in a kubelet, the tail is taken before the times are compared.
    for (const line of run.lines.slice(Math.max(0, run.lines.length - tailLines))) send(line);
    if (!query.follow || run.exit || bytesLeft === 0) return response.end();
    this.#followers.set(response, send);
    response.on("close", () => this.#followers.delete(response));
  }

  #endRun(exitCode) {
    const containerID = `containerd://${this.#runs.length}`;
    this.#runs.at(-1).exit ??= { exitCode, reason: exitCode === 0 ? "Completed" : "Error", containerID };
    for (const response of this.#followers.keys()) response.end();
    this.#followers.clear();
  }
}
