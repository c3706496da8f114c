// Passes requests that the guard allowed to kubectl proxy, and its answers back.
import {
  Agent,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request,
  type ServerResponse,
} from "node:http";
import { type Duplex, pipeline } from "node:stream";
import type { Upstream } from "./proxy.js";
import { type Refusal, refuse, refuseUpgrade } from "./reply.js";
import type { Backend } from "./server.js";

// Only listed headers pass. Credentials and impersonation stay out of requests; CORS and cookies stay out
// of answers.
const REQUEST_HEADERS = ["accept", "accept-encoding", "user-agent"];
// Only its Audit-Id tells the API server's plain 404 for a removed CRD from a gateway's.
const RESPONSE_HEADERS = [
  "audit-id",
  "content-encoding",
  "content-type",
  "date",
  "location",
  "retry-after",
  "warning",
];
const UPGRADE_HEADERS = ["origin", "sec-websocket-key", "sec-websocket-version", "user-agent"];

function only(names: string[], headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.includes(name)));
}

const noAnswer = (error: Error): Refusal => ({
  code: 502,
  message: `kubectl proxy did not answer: ${error.message}`,
});

export function forwardTo(upstream: Upstream): Backend {
  const agent = new Agent({ keepAlive: true });
  return {
    handle: (incoming, response) => forwardRequest(upstream, agent, incoming, response),
    upgrade: (incoming, socket, head) => forwardUpgrade(upstream, incoming, socket, head),
  };
}

function forwardRequest(
  upstream: Upstream,
  agent: Agent,
  incoming: IncomingMessage,
  response: ServerResponse,
): void {
  const headers = { ...only(REQUEST_HEADERS, incoming.headers), host: upstream.host };
  const outgoing = request({
    ...upstream.address,
    agent,
    method: incoming.method,
    path: incoming.url,
    headers,
  });
  outgoing.on("response", (answer) => {
    // A quiet watch has no body for minutes, and its client is waiting for the headers.
    response.writeHead(answer.statusCode ?? 502, only(RESPONSE_HEADERS, answer.headers)).flushHeaders();
    // If the answer breaks off, this destroys the page's socket. A clean end would pass for a watch that
    // ended on time, which is evidence of health.
    pipeline(answer, response, () => {});
  });
  outgoing.on("error", (error) =>
    response.headersSent ? response.destroy() : refuse(response, noAnswer(error)),
  );
  response.on("close", () => {
    if (!response.writableFinished) outgoing.destroy();
  });
  outgoing.end();
}

function forwardUpgrade(upstream: Upstream, incoming: IncomingMessage, socket: Duplex, head: Buffer): void {
  const headers = {
    // The API server refuses a WebSocket that has no Origin.
    origin: "http://localhost",
    ...only(UPGRADE_HEADERS, incoming.headers),
    host: upstream.host,
    connection: "Upgrade",
    upgrade: "websocket",
  };
  const outgoing = request({ ...upstream.address, agent: false, path: incoming.url, headers });
  outgoing.on("upgrade", (answer, peer, peerHead) => {
    const accept = `Sec-WebSocket-Accept: ${answer.headers["sec-websocket-accept"]}`;
    socket.write(
      `HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n${accept}\r\n\r\n`,
    );
    socket.write(peerHead);
    peer.write(head);
    pipeline(peer, socket, () => socket.destroy());
    pipeline(socket, peer, () => peer.destroy());
  });
  outgoing.on("response", (answer) => {
    answer.resume();
    const message = "the cluster refused this WebSocket; the same URL by fetch tells why";
    refuseUpgrade(socket, { code: answer.statusCode ?? 502, message });
  });
  outgoing.on("error", (error) => refuseUpgrade(socket, noAnswer(error)));
  socket.on("close", () => outgoing.destroy());
  outgoing.end();
}
