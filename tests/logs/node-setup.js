// The in-memory server's pods, with logs from the model node, on a fake clock.
import { ModelContainer, queryOf } from "../support/log-node.js";
import { fakeCluster, pod } from "./setup.js";

export const kubeletStatus = (code, message) =>
  Response.json({ kind: "Status", message, details: { kind: "pods/log" }, code }, { status: code });

/**
 * `addPod` gives a `ModelContainer`, with `publish()` for its status and `remove()` for its pod. While
 * `node.isBehind`, the kubelet sends nothing. `node.bytes` counts what it has sent.
 */
export async function fakeNode(t, connectOptions) {
  const world = await fakeCluster(t, connectOptions);
  const { server, link } = world;
  server.remove(pod());
  const containers = new Map();
  const pumps = new Set();
  const node = { isBehind: false, bytes: 0, isCutOff: false };

  function stream(body) {
    let pump;
    return new ReadableStream({
      start(controller) {
        pump = () => {
          if (node.isCutOff) {
            pumps.delete(pump);
            return controller.error(new TypeError("broken"));
          }
          const bytes = Buffer.from(body.pull());
          node.bytes += bytes.length;
          if (bytes.length > 0) controller.enqueue(bytes);
          if (body.isEnded && pumps.delete(pump)) controller.close();
        };
        pumps.add(pump);
        pump();
      },
      cancel() {
        pumps.delete(pump);
        body.close();
      },
    });
  }

  node.answer = async (url, send) => {
    if (node.isCutOff) throw new TypeError("broken");
    const [, name] = /pods\/([^/]+)\/log/.exec(url) ?? [];
    const container = containers.get(name);
    if (!container) return send();
    const { status, message, body } = container.open(queryOf(url));
    return body ? new Response(stream(body)) : kubeletStatus(status, message);
  };
  link.answer = node.answer;

  function addPod(name = "web", { runtime, spec, labels = { app: "web" }, started = true } = {}) {
    const container = new ModelContainer(Date.now, { runtime });
    const object = () => pod(container.status, spec, { name, labels });
    container.publish = () => server.apply(object());
    container.remove = () => {
      containers.delete(name);
      server.remove(object());
    };
    containers.set(name, container);
    if (started) container.start();
    container.publish();
    return container;
  }

  /** `each` is called every 250 ms. */
  async function advance(ms = 0, each = () => {}) {
    for (let left = ms; left >= 0; left -= 250) {
      if (left > 0) each();
      if (!node.isBehind) for (const pump of [...pumps]) pump();
      await world.advance(Math.min(left, 250));
    }
  }

  return { ...world, node, addPod, advance };
}

/** The numbers from `from` to `to`, as lines of text. */
export const numbers = (from, to, padding = "") =>
  Array.from({ length: to - from + 1 }, (_, index) => `${from + index}${padding}`);

export const asOutput = (lines) => `${lines.join("\n")}\n`;
