import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";

/** An answer that the command gives in place of the cluster's. */
export interface Refusal {
  code: number;
  message: string;
}

/** As a Kubernetes Status, so that a client shows the message. */
function body({ code, message }: Refusal): string {
  const reason = STATUS_CODES[code]?.replaceAll(" ", "");
  return JSON.stringify({ kind: "Status", apiVersion: "v1", status: "Failure", message, reason, code });
}

export function refuse(response: ServerResponse, refusal: Refusal): void {
  const allow = refusal.code === 405 ? { allow: "GET, HEAD" } : {};
  response.writeHead(refusal.code, { "content-type": "application/json", ...allow }).end(body(refusal));
}

export function refuseUpgrade(socket: Duplex, refusal: Refusal): void {
  const text = body(refusal);
  const head = [
    `HTTP/1.1 ${refusal.code} ${STATUS_CODES[refusal.code]}`,
    "Connection: close",
    "Content-Type: application/json",
    `Content-Length: ${Buffer.byteLength(text)}`,
  ];
  socket.end(`${head.join("\r\n")}\r\n\r\n${text}`, () => socket.destroy());
}
