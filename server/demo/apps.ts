// The demo's Deployments: their manifests, their past, and the releases that keep them rolling.
import type { Deployment, PodTemplate } from "../testing/objects.js";
import { type App, BAD_RELEASE, GPU } from "./plan.js";
import { between, DAY, HOUR, pick, type World } from "./world.js";

const REGISTRY = "registry.example.com";

/** Creates an application's Deployment in the past, so that its objects have ages. */
export async function install(world: World, app: App): Promise<void> {
  const release = `${between(1, 2)}.${between(2, 30)}.0`;
  const isRecent = app.trouble === "crashes" || app.trouble === "unschedulable";
  const age = isRecent ? between(HOUR / 2, HOUR) : between(2 * HOUR, 9 * DAY);
  const latest = manifest(app, app.trouble === "bad-release" ? BAD_RELEASE : release);
  world.inThePast(age, () => world.edit(app.trouble === "bad-release" ? manifest(app, release) : latest));
  if (app.trouble === "bad-release") world.inThePast(HOUR / 2, () => world.edit(latest));
  // Crashing pods start to crash here. Signals are handled too, since a large cluster takes seconds.
  await new Promise(setImmediate);
  // The controller now sees the crashes, and that its deadline has passed.
  if (app.trouble) world.edit(latest);
}

/** Starts rollouts, so that on average `rate` pods a second are replaced. */
export async function keepReleasing(world: World, apps: App[], rate: number): Promise<void> {
  const healthy = apps.filter((app) => !app.trouble && app.replicas > 0);
  // The first to roll is in the namespace that people look at first.
  for (let next = healthy[0]; next; next = pick(healthy)) {
    release(world, next);
    await world.pause(next.replicas / rate);
  }
}

/** Raises the image's minor version. It starts from what is stored, so that a user's scaling stays. */
function release(world: World, { name, namespace }: App): void {
  const stored = world.get<Deployment>({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace },
  });
  const container = stored?.spec?.template?.spec?.containers?.[0];
  if (typeof container?.image !== "string" || stored?.status?.updatedReplicas !== stored?.status?.replicas)
    return;
  container.image = container.image.replace(/\d+(?=\.0$)/, (minor) => String(Number(minor) + 1));
  world.edit(stored as Deployment);
}

function manifest(app: App, version: string): object {
  const { name, namespace, replicas, trouble } = app;
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace, labels: { app: name } },
    spec: {
      replicas,
      revisionHistoryLimit: 2,
      progressDeadlineSeconds: trouble === "unschedulable" ? 7 * DAY : 600,
      selector: { matchLabels: { app: name } },
      strategy: {
        type: "RollingUpdate",
        rollingUpdate: { maxSurge: trouble === "bad-release" ? "50%" : "25%", maxUnavailable: 0 },
      },
      template: podTemplate(app, version),
    },
  };
}

function podTemplate({ name, namespace, trouble, extra }: App, version: string): PodTemplate {
  const image = `${REGISTRY}/${namespace}/${name}:${version}`;
  const main = {
    name,
    image,
    ports: [{ name: "http", containerPort: 8080, protocol: "TCP" }],
    envFrom: [{ configMapRef: { name: `${name}-config` } }],
    resources: {
      requests: { cpu: "100m", memory: "128Mi" },
      limits: { memory: "512Mi", ...(trouble === "unschedulable" && { [GPU]: "4" }) },
    },
    readinessProbe: { httpGet: { path: "/ready", port: "http" }, periodSeconds: 5 },
  };
  const proxy = {
    name: "proxy",
    image: `${REGISTRY}/tools/proxy:1.8.0`,
    resources: { requests: main.resources.requests },
  };
  const spec = {
    containers: extra === "proxy" ? [main, proxy] : [main],
    ...(extra === "migration" && {
      initContainers: [{ name: "migrate", image: `${REGISTRY}/tools/migrate:4.2.0` }],
    }),
    ...(extra === "volume" && {
      volumes: [{ name: "data", persistentVolumeClaim: { claimName: `${name}-data` } }],
    }),
    ...(extra === "toleration" && { tolerations: [{ operator: "Exists" }] }),
    restartPolicy: "Always",
    serviceAccountName: "default",
  };
  const annotations = extra === "proxy" ? { "kubectl.kubernetes.io/default-container": name } : undefined;
  return { metadata: { labels: { app: name }, annotations }, spec };
}
