// Which applications the demo cluster runs.
import { between } from "./world.js";

export interface App {
  namespace: string;
  name: string;
  replicas: number;
  /** What is wrong with it, if anything. */
  trouble?: "crashes" | "unschedulable" | "bad-release";
  /** What its pods have besides one container. */
  extra?: "proxy" | "migration" | "volume" | "toleration";
}

export interface Crash {
  /** What the names of the images that crash hold. */
  image: string;
  /** Whether it has crashed from its first start. */
  atOnce: boolean;
  /** The last lines of its log. */
  lines: string[];
}

/** A resource that no node has. */
export const GPU = "example.com/gpu";
export const BAD_RELEASE = "3.0.0";

const CRASHES: Crash[] = [
  {
    image: `/checkout:${BAD_RELEASE}`,
    atOnce: true,
    lines: [
      "INFO  connected to the database",
      "FATAL PAYMENT_GATEWAY_URL is not set. It is required since 3.0.0: add it to the ConfigMap checkout-config",
    ],
  },
  {
    image: "/recommendations:",
    atOnce: false,
    lines: [
      "INFO  loading the model from models.example.com",
      "FATAL cannot load the model: the certificate of models.example.com has expired",
    ],
  },
];

/** How a container of this image crashes, if it does. */
export function crashOf(image: string | undefined): Crash | undefined {
  return CRASHES.find((crash) => String(image).includes(crash.image));
}

/** Whether a namespace is one of those that only make a large cluster large. They report fewer Events. */
export function isFiller(namespace: string | undefined): boolean {
  return namespace?.startsWith("team-") === true;
}

/** In the order in which they get pods, so that even a tiny cluster has something to show. */
const SHOWCASE: App[] = [
  { namespace: "default", name: "web", replicas: 3 },
  { namespace: "shop", name: "checkout", replicas: 3, trouble: "bad-release" },
  { namespace: "shop", name: "recommendations", replicas: 1, trouble: "crashes" },
  { namespace: "analytics", name: "model-trainer", replicas: 1, trouble: "unschedulable" },
  { namespace: "shop", name: "storefront", replicas: 6 },
  { namespace: "shop", name: "cart", replicas: 4 },
  { namespace: "shop", name: "catalog", replicas: 4 },
  { namespace: "shop", name: "search", replicas: 3 },
  { namespace: "payments", name: "gateway", replicas: 4, extra: "proxy" },
  { namespace: "payments", name: "ledger", replicas: 3, extra: "migration" },
  { namespace: "payments", name: "fraud-check", replicas: 2 },
  { namespace: "analytics", name: "ingest", replicas: 5 },
  { namespace: "analytics", name: "reports", replicas: 2, extra: "volume" },
  { namespace: "default", name: "api", replicas: 3 },
  { namespace: "default", name: "worker", replicas: 2 },
  { namespace: "monitoring", name: "metrics", replicas: 2 },
  { namespace: "monitoring", name: "alerts", replicas: 1 },
  { namespace: "monitoring", name: "log-shipper", replicas: 4, extra: "toleration" },
  { namespace: "kube-system", name: "coredns", replicas: 2 },
  { namespace: "kube-system", name: "ingress-controller", replicas: 2 },
];
const TOPICS = "accounts billing delivery identity inventory media orders pricing reviews support".split(" ");
const ROLES = ["api", "worker"];
const FILLERS_PER_NAMESPACE = TOPICS.length * ROLES.length;

export const MOST_PODS = 100_000;
export const DEFAULT_PODS = SHOWCASE.reduce((sum, app) => sum + app.replicas, 0);

/** Applications whose replicas add up to exactly `pods`. */
export function planApps(pods: number): App[] {
  let left = pods;
  const take = (app: App): App => {
    const replicas = Math.min(left, app.replicas);
    left -= replicas;
    return { ...app, replicas };
  };
  const apps = SHOWCASE.map(take);
  const largest = Math.min(100, Math.max(8, Math.round(pods / 100)));
  for (let index = 0; left > 0; index++) {
    const namespace = `team-${String(Math.floor(index / FILLERS_PER_NAMESPACE) + 1).padStart(2, "0")}`;
    const name = `${TOPICS[Math.floor(index / ROLES.length) % TOPICS.length]}-${ROLES[index % ROLES.length]}`;
    apps.push(take({ namespace, name, replicas: between(2, largest) }));
  }
  return apps;
}
