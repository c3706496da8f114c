// A loopback proxy between the browser and kubectl proxy, which sees every request and can break them.
import { once } from "node:events";
import { createServer, request as send } from "node:http";
import { connect } from "node:net";
import { gzipSync } from "node:zlib";

/** What a request asks of the API server: "watch", "list", "check" (a list of one, or a probe) or "other". */
export function purposeOf(url) {
  const { pathname, searchParams: query } = new URL(url, "http://localhost");
  if (!/^\/(api\/v1|apis\/[^/]+\/[^/]+)\/./.test(pathname)) return "other";
  if (query.has("watch")) return "watch";
  return query.get("limit") === "1" ? "check" : "list";
}

export async function startGateway(target) {
  const gateway = new Gateway(new URL(target));
  await gateway.listen();
  return gateway;
}

class Gateway {
  url;
  /** `{ url, purpose, headers, websocket }` for each request but those for files. */
  requests = [];
  /** Bytes of API replies passed on. */
  bytes = 0;
  /** If set, `(request) => { status, headers?, body? } | undefined` answers in the server's place. */
  intercept;
  /** If true, a watch that accepts gzip gets a new gzip member for each chunk, as from Kubernetes 1.37. */
  gzipsWatches = false;
  /** If true, upgrades are refused, as many ingresses do. */
  refuseWebSocket = false;

  #target;
  #server = createServer((request, response) => this.#forward(request, response));
  #sockets = new Set();
  #streams = new Set();

  constructor(target) {
    this.#target = { host: target.hostname, port: Number(target.port) };
    this.#server.on("upgrade", (request, socket) => this.#tunnel(request, socket));
    this.#server.on("connection", (socket) => {
      this.#sockets.add(socket);
      socket.on("close", () => this.#sockets.delete(socket));
    });
  }

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
  }

  /** Connections from the browser, idle ones included. */
  get sockets() {
    return this.#sockets.size;
  }

  /** API replies that have not ended, WebSockets included. */
  get streams() {
    return this.#streams.size;
  }

  count(purpose) {
    return this.requests.filter((request) => request.purpose === purpose).length;
  }

  /** Resets every open reply. */
  cut() {
    for (const { client } of this.#streams) client.destroy();
  }

  /** Leaves every open reply half-open: nothing more arrives, not even its end. */
  stall() {
    for (const stream of this.#streams) stream.stalled = true;
  }

  /** Passes on half of each open reply's next chunk, then resets it. */
  tear() {
    for (const stream of this.#streams) stream.tearing = true;
  }

  close() {
    for (const socket of this.#sockets) socket.destroy();
    this.#server.close();
  }

  #note({ url, headers }, websocket) {
    this.requests.push({ url, purpose: purposeOf(url), headers, websocket });
  }

  #track(client, upstream) {
    const stream = { client, stalled: false, tearing: false };
    this.#streams.add(stream);
    client.on("close", () => {
      this.#streams.delete(stream);
      upstream.destroy();
    });
    upstream.on("error", () => stream.stalled || client.destroy());
    return stream;
  }

  #relay(source, stream, encode = (chunk) => chunk) {
    const { client } = stream;
    source.on("data", (chunk) => {
      if (stream.stalled) return;
      this.bytes += chunk.length;
      if (!stream.tearing) return void client.write(encode(chunk));
      stream.stalled = true;
      client.write(chunk.subarray(0, chunk.length >> 1), () => client.destroy());
    });
    source.on("end", () => stream.stalled || client.end());
    source.on("error", () => stream.stalled || client.destroy());
  }

  #forward(request, response) {
    const isFile = request.url.startsWith("/static/");
    if (!isFile) this.#note(request, false);
    const reply = isFile ? undefined : this.intercept?.(request);
    if (reply) return void response.writeHead(reply.status, reply.headers).end(reply.body);
    const { method, url: path, headers } = request;
    const upstream = send({ ...this.#target, method, path, headers, agent: false });
    const stream = isFile ? undefined : this.#track(response, upstream);
    if (isFile) upstream.on("error", () => response.destroy());
    upstream.on("response", (source) => {
      if (stream?.stalled) return;
      const { connection: _, ...replyHeaders } = source.headers;
      const gzips =
        this.gzipsWatches && purposeOf(path) === "watch" && /gzip/.test(headers["accept-encoding"]);
      if (gzips) replyHeaders["content-encoding"] = "gzip";
      response.writeHead(source.statusCode, replyHeaders).flushHeaders();
      if (isFile) source.pipe(response);
      else this.#relay(source, stream, gzips ? gzipSync : undefined);
    });
    upstream.end();
  }

  #tunnel(request, socket) {
    this.#note(request, true);
    socket.on("error", () => socket.destroy()).on("end", () => socket.destroy());
    const status = this.refuseWebSocket ? 400 : this.intercept?.(request)?.status;
    if (status) return void socket.resume().end(`HTTP/1.1 ${status} Refused\r\nconnection: close\r\n\r\n`);
    const upstream = connect(this.#target);
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${request.url} HTTP/1.1\r\n${headers.join("")}\r\n`);
    const stream = this.#track(socket, upstream);
    socket.on("data", (chunk) => stream.stalled || upstream.write(chunk));
    this.#relay(upstream, stream);
  }
}
