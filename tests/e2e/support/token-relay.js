import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as sendPlain } from "node:http";
import { request as sendSecure } from "node:https";
import { connect } from "node:tls";

/**
 * Plain HTTP/1.1 in front of the API server. Unlike kubectl proxy it adds no credentials, so the server judges
 * the page's own. It serves the checkout under /static/, and counts the WebSockets that the server has accepted.
 */
export async function startTokenRelay(plane) {
  const target = { host: "127.0.0.1", port: plane.port, ca: readFileSync(plane.certificate.certFile) };
  const accepted = new Set();
  const server = createServer((request, response) => {
    const { method, url: path, headers } = request;
    const upstream = path.startsWith("/static/")
      ? sendPlain(plane.url + path)
      : sendSecure({ ...target, method, path, headers });
    upstream.on("error", () => response.destroy());
    upstream.on("response", (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.on("error", () => response.destroy()).pipe(response);
    });
    response.on("close", () => response.writableFinished || upstream.destroy());
    request.pipe(upstream);
  });
  server.on("upgrade", (request, socket) => {
    const upstream = connect(target);
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${request.url} HTTP/1.1\r\n${headers.join("")}\r\n`);
    upstream.once("data", (head) => head.includes("HTTP/1.1 101") && accepted.add(socket));
    const close = () => {
      accepted.delete(socket);
      upstream.destroy();
      socket.destroy();
    };
    socket.on("error", close).on("end", close).on("close", close).pipe(upstream);
    upstream.on("error", close).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    get openSockets() {
      return accepted.size;
    },
    close() {
      for (const socket of accepted) socket.destroy();
      server.close().closeAllConnections();
    },
  };
}
