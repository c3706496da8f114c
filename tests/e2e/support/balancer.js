// A loopback proxy in front of several API servers, which picks one for each request.
import { once } from "node:events";
import { createServer, request as send } from "node:http";
import { WebSocket, WebSocketServer } from "ws";
import { purposeOf } from "./gateway.js";

/**
 * `choose(purpose)` gives the origin of a kubectl proxy; see `purposeOf`. As OpenShift's console does,
 * it ends a WebSocket with no close frame. The result has its `url`, and the `requests` for collections.
 */
export async function startBalancer(t, choose) {
  const requests = [];
  const route = ({ url }, websocket) => {
    const purpose = purposeOf(url);
    const query = new URL(url, "http://localhost").searchParams;
    if (purpose !== "other") requests.push({ purpose, query, websocket });
    return choose(purpose) + url;
  };
  const server = createServer((request, response) => {
    const upstream = send(route(request, false), { headers: request.headers, agent: false }, (reply) => {
      const { connection: _, ...headers } = reply.headers;
      response.writeHead(reply.statusCode, headers).flushHeaders();
      reply.on("error", () => response.destroy()).pipe(response);
    });
    upstream.on("error", () => response.destroy()).end();
    response.on("close", () => upstream.destroy());
  });
  const sockets = new WebSocketServer({ noServer: true });
  server.on("upgrade", (request, socket, head) => {
    const upstream = new WebSocket(route(request, true).replace("http", "ws"), {
      origin: request.headers.origin,
    });
    upstream.on("error", () => socket.destroy()).on("close", () => socket.end());
    socket.on("error", () => socket.destroy()).on("close", () => upstream.terminate());
    upstream.on("open", () =>
      sockets.handleUpgrade(request, socket, head, (client) => {
        upstream.on("message", (data, binary) => client.send(data, { binary }));
      }),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    for (const client of sockets.clients) client.terminate();
    server.closeAllConnections();
    server.close();
  });
  const count = (purpose) => requests.filter((request) => request.purpose === purpose).length;
  return { url: `http://127.0.0.1:${server.address().port}`, requests, count };
}

/** A `choose` that takes the origins in turn. Discovery goes to the first, and takes no turn. */
export function roundRobin(...origins) {
  let turn = 0;
  return (purpose) => origins[purpose === "other" ? 0 : turn++ % origins.length];
}
