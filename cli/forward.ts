// Passes requests that the guard allowed to a cluster, and its answers back.
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import type { ContextClient } from "./context-client.js";
import { CommandError, sentences } from "./error.js";
import { type Refusal, refuse, refuseUpgrade } from "./reply.js";
import type { Backend } from "./server.js";
import { LoginError } from "./session.js";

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
const LINE_END = 0x0a;
const NORMAL_CLOSURE = 1000;

type Send = ContextClient["send"];

const webSockets = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: 1024 });

/** With `contextUrl`, requests are refused once the context means another cluster or user. */
export function forwardTo(client: ContextClient, contextUrl: string | undefined): Backend {
  const send: Send = (request) => client.send({ ...request, contextUrl });
  return {
    handle(incoming, response) {
      forwardRequest(send, incoming, response).catch((error) => refuse(response, refusalFor(error)));
    },
    upgrade(incoming, socket, head) {
      forwardWatch(send, incoming, socket, head).catch((error) => refuseUpgrade(socket, refusalFor(error)));
    },
  };
}

async function forwardRequest(
  send: Send,
  { method, url: path = "/", headers }: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const signal = whenClosed(response);
  const answer = await send({ method, path, headers: only(REQUEST_HEADERS, headers), signal });
  // A quiet watch or log has no body for minutes, and its client is waiting for the headers.
  response.writeHead(answer.statusCode ?? 502, only(RESPONSE_HEADERS, answer.headers)).flushHeaders();
  // If the answer breaks off, this destroys the page's socket. A clean end would pass for a watch that
  // ended on time, which is evidence of health.
  pipeline(answer, response, () => {});
}

/**
 * The WebSocket ends here, and the cluster gets a plain watch. kubectl would dial an upgrade straight to
 * the server, past `proxy-url` and HTTPS_PROXY, and many gateways refuse upgrades.
 */
async function forwardWatch(
  send: Send,
  incoming: IncomingMessage,
  socket: Duplex,
  head: Buffer,
): Promise<void> {
  const headers = { ...only(["user-agent"], incoming.headers), accept: "application/json" };
  // Node keeps an upgraded socket half open when the page has closed its side.
  const signal = whenClosed(socket.once("end", () => socket.destroy()));
  const answer = await send({ path: incoming.url ?? "/", headers, signal });
  if (answer.statusCode !== 200 || !answer.headers["content-type"]?.includes("json")) {
    const message = "the cluster refused this watch; the same URL by fetch tells why";
    throw new CommandError(message, answer.statusCode === 200 ? 502 : answer.statusCode);
  }
  webSockets.handleUpgrade(incoming, socket, head, (webSocket) => {
    webSocket.on("error", () => webSocket.terminate());
    sendLines(answer, webSocket).then(
      () => webSocket.close(NORMAL_CLOSURE),
      () => webSocket.terminate(),
    );
  });
}

/** Sends each line as one message. A line that spans chunks goes in fragments, so nothing is held. */
async function sendLines(chunks: AsyncIterable<Buffer>, webSocket: WebSocket): Promise<void> {
  let fin = true;
  for await (const chunk of chunks) {
    await new Promise((written) => {
      for (let start = 0, end = 0; start < chunk.length; start = end) {
        end = chunk.indexOf(LINE_END, start) + 1 || chunk.length;
        fin = chunk[end - 1] === LINE_END;
        const isLast = end === chunk.length;
        webSocket.send(chunk.subarray(start, end), { binary: false, fin }, isLast ? written : undefined);
      }
    });
  }
  if (!fin) throw new Error("the watch ended within a line");
}

function only(names: string[], headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.includes(name)));
}

function whenClosed(stream: ServerResponse | Duplex): AbortSignal {
  const closed = new AbortController();
  stream.once("close", () => closed.abort());
  return closed.signal;
}

function refusalFor(error: Error): Refusal {
  const code = error instanceof CommandError ? error.code : 502;
  const said = error instanceof LoginError && error.pluginText && `The plugin said: ${error.pluginText}`;
  return { code, message: said ? `${sentences(error.message)} ${said}` : error.message };
}
