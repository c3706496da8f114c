// How a context is named to a page, in URLs and in copied commands. Nothing here is made from a secret.
import { createHash } from "node:crypto";
import { delimiter, resolve } from "node:path";

/** One entry of `contexts` in /kubetide.json. */
export interface ContextInfo {
  name: string;
  /** For `connect`. It leads to this cluster as this user, or to nothing. */
  url: string;
  namespace?: string | undefined;
  /** The same in every kubeconfig that reaches this server in the same way. */
  server?: string | undefined;
  /** What makes kubectl choose this context from any terminal. The demo has none. */
  kubectl?: { flags: string[]; KUBECONFIG?: string } | undefined;
}

export interface ClusterEntry {
  server?: string;
  "proxy-url"?: string;
  "tls-server-name"?: string;
  "certificate-authority"?: string;
  "certificate-authority-data"?: string;
}

const digest = (value: unknown, length: number): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, length);

/** Without a password or a last slash. */
const plainUrl = (url = ""): string => url.replace(/\/\/[^/]*@/, "//").replace(/\/+$/, "");

/** Many clusters share an address such as 127.0.0.1:6443, so the certificates in `authority` count too. */
export function serverId(cluster: ClusterEntry, authority: string): string {
  const address = [
    plainUrl(cluster.server),
    plainUrl(cluster["proxy-url"]),
    cluster["tls-server-name"] || "",
  ];
  return digest([address, authority.replace(/\s/g, "")], 8);
}

/** The path under which a context's API is served. It changes when any of `identity` does. */
export const contextUrl = (...identity: unknown[]): string => `/contexts/${digest(identity, 16)}`;

/** Names even the default file, since the terminal that gets the command may have another KUBECONFIG. */
export function kubectlFor(name: string, files: string[]): ContextInfo["kubectl"] {
  const paths = files.map((file) => resolve(file));
  const context = ["--context", name];
  // Only the variable takes several files.
  if (paths.length > 1) return { flags: context, KUBECONFIG: paths.join(delimiter) };
  return { flags: ["--kubeconfig", ...paths, ...context] };
}
