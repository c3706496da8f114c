import type { Cluster, ResourceInfo } from "../../lib/index.js";

const FIRST_WAIT_MS = 2000;
const LONGEST_WAIT_MS = 300_000;

interface Place {
  namespace?: string | undefined;
  name?: string | undefined;
}

function isNamed(typed: string, { kind, plural, shortNames, group }: ResourceInfo): boolean {
  const [name = "", ...qualifier] = typed.toLowerCase().split(".");
  const isInGroup = qualifier.length === 0 || (group !== "" && qualifier.join(".").endsWith(group));
  return isInGroup && [kind.toLowerCase(), plural, ...shortNames].includes(name);
}

/** Opens a watch of one name, and closes it on the answer. */
async function mayWatch(cluster: Cluster, kind: string, { namespace, name = "-" }: Place): Promise<boolean> {
  const info = (await cluster.resources()).find((one) => isNamed(kind, one));
  if (!info) return false;
  const base = info.group ? `/apis/${info.group}/${info.version}` : `/api/${info.version}`;
  const scope = info.namespaced && namespace ? `/namespaces/${namespace}` : "";
  const query = new URLSearchParams({
    watch: "1",
    timeoutSeconds: "1",
    fieldSelector: `metadata.name=${name}`,
  });
  const response = await cluster.fetch(`${base}${scope}/${info.plural}?${query}`);
  await response.body?.cancel();
  return response.ok;
}

/**
 * Calls `then` once a refused kind can be watched. It asks at growing intervals, and with plain requests,
 * since a new watch would make the cluster's status flicker. Returns its canceller.
 */
export function whenAllowed(cluster: Cluster, kind: string, place: Place, then: () => void): () => void {
  let isCancelled = false;
  let timer: ReturnType<typeof setTimeout>;
  const askAfter = (ms: number): void => {
    timer = setTimeout(async () => {
      const isAllowed = await mayWatch(cluster, kind, place).catch(() => false);
      if (isCancelled) return;
      if (isAllowed) then();
      else askAfter(Math.min(2 * ms, LONGEST_WAIT_MS));
    }, ms);
  };
  askAfter(FIRST_WAIT_MS);
  return () => {
    isCancelled = true;
    clearTimeout(timer);
  };
}
