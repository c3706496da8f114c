// Which cluster a link is for, and whether a context leads there. A context's name does not tell: people give
// one cluster different names, and different clusters the same name.
import type { Cluster } from "../lib/index.js";
import type { KubeContext, Site } from "./site.js";
import type { PageState } from "./state.js";

/** Each is "" where it is not known. */
export interface ClusterIdentity {
  /** The start of the uid of the Namespace kube-system. It is the same by any route, but not all may read it. */
  readonly cluster: string;
  /** Needs no rights, but one cluster can have several: the command's hash of the server's address and authority. */
  readonly server: string;
}

/** "unproven" may be the same cluster by another route. */
export type Match = "same" | "other" | "unproven" | "pending";

const ID_LENGTH = 8;
const TIMEOUT_MS = 5000;

/** `undefined` if the cluster does not answer. */
export async function readIdentity(
  cluster: Cluster,
  context: KubeContext,
): Promise<ClusterIdentity | undefined> {
  // The demo has new uids at each start.
  if (context.demo) return { cluster: "", server: context.server ?? "" };
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await cluster.fetch("/api/v1/namespaces/kube-system", { signal });
    const text = await response.text();
    if (![200, 403, 404].includes(response.status)) return undefined;
    const uid: string = response.ok ? JSON.parse(text).metadata.uid : "";
    // With no command there is no hash. But even a refusal carries the uid of the FlowSchema that it passed.
    const flowSchema = response.headers.get("x-kubernetes-pf-flowschema-uid") ?? "";
    return { cluster: uid.slice(0, ID_LENGTH), server: context.server ?? flowSchema.slice(0, ID_LENGTH) };
  } catch {
    return undefined;
  }
}

const namesCluster = ({ cluster, server }: ClusterIdentity): boolean => cluster !== "" || server !== "";

/** The context that most likely leads to the state's cluster. Only one is tried, since each may need a login. */
export function findContext({ contexts, first }: Site, state: PageState): KubeContext | undefined {
  const named = contexts.find(({ name }) => name === state.context);
  if (!namesCluster(state)) return state.context ? named : first;
  return [named, first, ...contexts].find((each) => each?.server === state.server) ?? named ?? first;
}

/** Whether the cluster that was `found` is the one that is `wanted`. */
export function compare(wanted: ClusterIdentity, found: ClusterIdentity | undefined): Match {
  if (!namesCluster(wanted)) return "same";
  if (!found) return "pending";
  if (wanted.cluster && found.cluster) return wanted.cluster === found.cluster ? "same" : "other";
  return wanted.server && wanted.server === found.server ? "same" : "unproven";
}

/** The change that shows a context. */
export function showContext({ name = "", server = "" }: KubeContext): Partial<PageState> {
  return { context: name, cluster: "", server };
}
