// The in-memory server behind node:http, WebSocket watches included.
import { type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex, Writable } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import type { EngineRequest, Reply } from "../testing/engine.js";

/** A little over the server's own limit, so that it is the server that refuses. */
const MOST_BODY_BYTES = 4 << 20;

export interface Handlers {
  handle(request: IncomingMessage, response: ServerResponse): void;
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  /** Ends the open responses, and frees the server. */
  close(): void;
}

export interface Api {
  request(request: EngineRequest): Reply | Promise<Reply>;
  close(): void;
}

export function serve(api: Api): Handlers {
  const webSockets = new WebSocketServer({ noServer: true, maxPayload: 1024 });
  const ask = ({ method = "GET", url = "/", headers }: IncomingMessage, body: Uint8Array) => {
    const [accept, contentType] = [headers.accept ?? "", headers["content-type"] ?? ""];
    return api.request({ method, target: url, accept, contentType, body });
  };

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const reply = await ask(request, await readBody(request));
    response.writeHead(reply.status, reply.headers).flushHeaders();
    await send(reply, response);
  }

  async function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer) {
    socket.on("error", () => socket.destroy());
    const reply = await ask(request, new Uint8Array());
    if (reply.isWatch && !socket.destroyed) {
      socket.on("close", reply.cancel);
      webSockets.handleUpgrade(request, socket, head, (webSocket) => void sendLines(reply, webSocket));
      return;
    }
    // Only a watch that has started is upgraded. All else gets its plain answer.
    const headers = Object.entries({ ...reply.headers, connection: "close" }).map((pair) => pair.join(": "));
    socket.write([`HTTP/1.1 ${reply.status} ${STATUS_CODES[reply.status]}`, ...headers, "\r\n"].join("\r\n"));
    await send(reply, socket.resume());
  }

  return {
    handle: (request, response) => void handle(request, response).catch(() => response.destroy()),
    upgrade: (request, socket, head) => void upgrade(request, socket, head).catch(() => socket.destroy()),
    close() {
      for (const webSocket of webSockets.clients) webSocket.terminate();
      api.close();
    },
  };
}

async function readBody(request: IncomingMessage): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    if (size < MOST_BODY_BYTES) chunks.push(chunk);
    size += chunk.length;
  }
  return Buffer.concat(chunks);
}

/** Takes a chunk only when the last has left, so that a slow reader fills nothing but its watch's queue. */
async function send(reply: Reply, destination: Writable): Promise<void> {
  destination.on("close", reply.cancel);
  while (!destination.destroyed) {
    const chunk = await reply.read();
    if (!chunk) break;
    await new Promise((written) => destination.write(chunk, written));
    // A fast reader of a long list would else hold up every other request and timer.
    await new Promise(setImmediate);
  }
  reply.cancel();
  destination.end();
}

/** One event a message, as text. */
async function sendLines(reply: Reply, webSocket: WebSocket): Promise<void> {
  webSocket.on("error", () => webSocket.terminate());
  for (let chunk = await reply.read(); chunk; chunk = await reply.read()) {
    const lines = chunk;
    await new Promise((written) => {
      for (let start = 0, end = 0; start < lines.length; start = end) {
        end = lines.indexOf(0x0a, start) + 1 || lines.length;
        webSocket.send(
          lines.subarray(start, end),
          { binary: false },
          end === lines.length ? written : undefined,
        );
      }
    });
    await new Promise(setImmediate);
  }
  webSocket.close(1000);
}
