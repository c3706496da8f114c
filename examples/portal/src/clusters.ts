import { type Cluster, connect } from "kubetide";

/** Set by vite.config.ts. */
declare const CLUSTER_NAMES: [string, ...string[]];

/** The page's place is all in its address. A link loads the page again, which `persist` makes instant. */
export const place = {
  cluster: CLUSTER_NAMES[0],
  namespace: "default",
  ...Object.fromEntries(new URLSearchParams(location.search)),
} as { cluster: string; namespace: string; page?: string; pod?: string };

export function linkTo(more: Partial<typeof place> = {}): string {
  return `?${new URLSearchParams({ cluster: place.cluster, namespace: place.namespace, ...more })}`;
}

// A portal with logins passes the user's name as the key.
const open = (name: string): Cluster => connect({ url: `/clusters/${name}`, persist: { key: "developer" } });

export const clusters = new Map(CLUSTER_NAMES.map((name) => [name, open(name)]));
if (!clusters.has(place.cluster)) place.cluster = CLUSTER_NAMES[0];
export const cluster = clusters.get(place.cluster) as Cluster;

/** Resolves with the server's reply, or rejects with its reason. */
export async function write(method: "PATCH" | "DELETE", path: string, body: object = {}): Promise<object> {
  const headers = {
    "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
  };
  const response = await cluster.fetch(path, { method, headers, body: JSON.stringify(body) });
  if (response.ok) return response.json();
  const status = await response.json().catch(() => ({}));
  throw new Error(status.message ?? `The server answered ${response.status}.`);
}
