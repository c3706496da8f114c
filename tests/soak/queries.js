// The lasting watches, more than there are connections, each with what it should make of the server's objects.
import { NAMESPACES } from "./churn.js";

const [first, second, third] = NAMESPACES;
const inside = (namespace) => (object) => object.metadata.namespace === namespace;
const query = (listener, options, keeps = () => true) => ({
  resource: "pods",
  listener,
  options,
  expected: (objects) => objects.filter(keeps),
});

export const SHARED = { namespace: first };

export const QUERIES = [
  query("event", {}),
  query("iterator", SHARED, inside(first)),
  query(
    "batch",
    { namespace: NAMESPACES, labelSelector: "tier=front" },
    (pod) => pod.metadata.labels.tier === "front",
  ),
  query("event", { fieldSelector: "status.phase=Running" }, (pod) => pod.status.phase === "Running"),
  query("batch", { namespace: second, as: "table" }, inside(second)),
  query("event", { namespace: third, resyncMs: 45_000 }, inside(third)),
  // A change outside the selected paths is no event, so the resourceVersion may lag.
  {
    ...query("event", { select: ["status.phase"] }),
    compared: ({ metadata, status }) => ({ metadata: { uid: metadata.uid }, phase: status.phase }),
  },
  { ...query("event", { namespace: first }, inside(first)), resource: "configmaps" },
];
