// The kinds of metrics.k8s.io. They allow no watch, so pass `pollMs`. Their objects have no uid or resourceVersion.
import type { Kind } from "../lib/index.js";

type Sample<K, Metadata> = {
  apiVersion: "metrics.k8s.io/v1beta1";
  kind: K;
  metadata: { name: string; labels?: Record<string, string>; creationTimestamp?: string } & Metadata;
  timestamp: string;
  window: string;
};

/** Quantities, such as `"250m"` and `"128Mi"`. */
type Usage = { cpu: string; memory: string };

export type NodeMetrics = Sample<"NodeMetrics", unknown> & { usage: Usage };
export const NodeMetrics = "nodes.metrics.k8s.io" as Kind<NodeMetrics>;

export type PodMetrics = Sample<"PodMetrics", { namespace: string }> & {
  containers: { name: string; usage: Usage }[];
};
export const PodMetrics = "pods.metrics.k8s.io" as Kind<PodMetrics>;
