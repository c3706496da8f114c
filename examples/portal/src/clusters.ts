import { type Cluster, connect } from "kubetide";

/** Set by vite.config.ts. */
declare const CLUSTER_NAMES: [string, ...string[]];

/** The page's place is all in its address. A link loads the page again, which `persist` makes instant. */
export const place = {
  cluster: CLUSTER_NAMES[0],
  namespace: "default",
  ...Object.fromEntries(new URLSearchParams(location.search)),
} as { cluster: string; namespace: string; page?: string; pod?: string; app?: string };
place.namespace = place.namespace.trim();

export function linkTo(more: Partial<typeof place> = {}): string {
  return `?${new URLSearchParams({ cluster: place.cluster, namespace: place.namespace, ...more })}`;
}

// A portal with logins passes the user's name as the key, and calls `forget()` at sign-out.
const open = (name: string): Cluster => connect({ url: `/clusters/${name}`, persist: { key: "developer" } });

export const clusters = new Map(CLUSTER_NAMES.map((name) => [name, open(name)]));
/** An unknown name gets no other cluster in its place, since the buttons would then write to that one. */
export const cluster = clusters.get(place.cluster);

/**
 * Resolves with the server's reply, or rejects with its reason. What the page shows may be out of date, so `body`
 * must name the uid or the version that the user saw. The server answers 409 if that is no longer the object's.
 */
export async function write(method: "PATCH" | "DELETE", path: string, body: object): Promise<object> {
  if (!cluster) throw new Error("No cluster is chosen.");
  const headers = {
    "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
  };
  const response = await cluster.fetch(path, { method, headers, body: JSON.stringify(body) });
  if (response.ok) return response.json();
  if (response.status === 409)
    throw new Error("It has changed since the page showed it. Nothing was written: look again, and retry.");
  const status = await response.json().catch(() => ({}));
  throw new Error(status.message ?? `The server answered ${response.status}.`);
}
