// A cluster for the portal: the in-memory server on loopback, with writes and WebSocket, as kubectl proxy has.
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createTestServer } from "kubetide/testing";
import { WebSocketServer } from "ws";

/** Resolves with the test server's members, and `url`. Assign a promise to `held`, and the answers to reads wait for it. */
export async function hostCluster(t) {
  const api = await createTestServer({ controllers: true });
  const cluster = { ...api };

  async function ask(request, connection) {
    const closed = new AbortController();
    connection.on("close", () => closed.abort());
    const { url, method, headers } = request;
    const body = method === "GET" ? undefined : await text(request);
    const kept = { accept: headers.accept ?? "*/*", "content-type": headers["content-type"] ?? "" };
    return api.fetch(url, { method, headers: kept, body, signal: closed.signal });
  }

  async function* hold(chunks) {
    for await (const chunk of chunks) {
      await cluster.held;
      yield chunk;
    }
  }

  async function handle(request, response) {
    const reply = await ask(request, response);
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
    const body = Readable.fromWeb(reply.body);
    await pipeline(request.method === "GET" ? hold(body) : body, response);
  }

  const webSockets = new WebSocketServer({ noServer: true });
  async function upgrade(request, socket, head) {
    socket.on("error", () => {});
    const reply = await ask(request, socket);
    if (!reply.ok) return socket.end(`HTTP/1.1 ${reply.status} Refused\r\n\r\n`);
    const webSocket = await new Promise((opened) => webSockets.handleUpgrade(request, socket, head, opened));
    for await (const line of hold(createInterface({ input: Readable.fromWeb(reply.body) })))
      webSocket.send(`${line}\n`);
    webSocket.close(1000);
  }

  const server = createServer((request, response) =>
    handle(request, response).catch(() => response.destroy()),
  );
  server.on("upgrade", (request, socket, head) =>
    upgrade(request, socket, head).catch(() => socket.destroy()),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close().closeAllConnections();
    api.close();
  });
  return Object.assign(cluster, { url: `http://127.0.0.1:${server.address().port}` });
}

export function deployment(name, replicas) {
  const labels = { app: name };
  const container = {
    name: "app",
    image: `${name}:1`,
    resources: { requests: { cpu: "250m", memory: "256Mi" } },
  };
  const template = { metadata: { labels }, spec: { containers: [container] } };
  const spec = { replicas, selector: { matchLabels: labels }, template };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { name }, spec };
}

/** The node on which the server's controllers put every pod. */
export function node(cpu, memory) {
  const status = { allocatable: { cpu, memory }, conditions: [{ type: "Ready", status: "True" }] };
  return { apiVersion: "v1", kind: "Node", metadata: { name: "test-node" }, status };
}

export function sample({ metadata: { name, labels } }, cpu, memory) {
  const containers = [{ name: "app", usage: { cpu, memory } }];
  return { apiVersion: "metrics.k8s.io/v1beta1", kind: "PodMetrics", metadata: { name, labels }, containers };
}
