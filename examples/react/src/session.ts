// All that stands between the app and kubetide.
import type { Cluster, ConnectOptions } from "kubetide";
import { acrossTabs } from "kubetide/tabs";

export type Connect = (options: ConnectOptions) => Cluster;
export type Session = ReturnType<typeof openSession>;

const base64url = (text: string) => btoa(text).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

/** The token is kept in this closure and nowhere else. Each request and each WebSocket reads the latest. */
export function openSession(connect: Connect, name: string, token: string, user: string | undefined) {
  const cluster = connect({
    url: `/clusters/${name}`,
    keepMs: 300_000,
    share: user ? acrossTabs({ key: user }) : undefined,
    headers: () => ({ Authorization: `Bearer ${token}` }),
    webSocket: (url) =>
      new WebSocket(url, [
        "base64.binary.k8s.io",
        `base64url.bearer.authorization.k8s.io.${base64url(token)}`,
      ]),
  });

  /** It follows a 401, which has ended the keeping and sharing. So the new token may be another user's. */
  function renew(next: string): void {
    token = next;
    cluster.retry();
  }

  /** For TanStack Query, which needs a refusal to be thrown. */
  async function send<Reply = object>(method: "POST" | "PATCH", path: string, body: object): Promise<Reply> {
    const headers = { "Content-Type": `application/${method === "PATCH" ? "merge-patch+json" : "json"}` };
    const response = await cluster.fetch(path, { method, headers, body: JSON.stringify(body) });
    if (response.ok) return response.json();
    const status = await response.json().catch(() => undefined);
    throw new Error(status?.message ?? `The server answered ${response.status}.`);
  }

  return { name, cluster, renew, send };
}
