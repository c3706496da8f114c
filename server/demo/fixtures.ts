// The demo's quieter objects: namespaces, Services, an Ingress, ConfigMaps and Secrets.
import type { App } from "./plan.js";
import { ago, between, DAY, pick, type World } from "./world.js";

const PUBLIC_APP = "storefront";

const metadataOf = (name: string, namespace?: string, labels?: object) => ({
  name,
  namespace,
  labels,
  creationTimestamp: ago(namespace ? 40 * DAY : 90 * DAY),
});

export function addFixtures(world: World, apps: App[]): void {
  for (const name of new Set(apps.map((app) => app.namespace))) {
    const metadata = metadataOf(name, undefined, { "kubernetes.io/metadata.name": name });
    world.apply({ apiVersion: "v1", kind: "Namespace", metadata });
    world.apply({ apiVersion: "v1", kind: "ServiceAccount", metadata: metadataOf("default", name) });
    world.apply({ ...secret(name, 1), metadata: metadataOf("database", name) });
  }
  apps.forEach((app, index) => {
    world.apply(service(app, index));
    world.apply({ ...configMap(app), metadata: metadataOf(`${app.name}-config`, app.namespace) });
    if (app.name === PUBLIC_APP) world.apply(ingress(app));
  });
}

/** Now and then, someone edits a setting or rotates a password. */
export async function editFixtures(world: World, apps: App[]): Promise<void> {
  for (let rotation = 2; ; rotation++) {
    await world.pause(15);
    world.apply(configMap(pick(apps)));
    await world.pause(15);
    world.apply(secret(pick(apps).namespace, rotation));
  }
}

function service({ name, namespace }: App, index: number): object {
  const isPublic = name === PUBLIC_APP;
  const port = { name: "http", port: 80, targetPort: "http", protocol: "TCP" };
  return {
    apiVersion: "v1",
    kind: "Service",
    metadata: metadataOf(name, namespace, { app: name }),
    spec: {
      type: isPublic ? "LoadBalancer" : "ClusterIP",
      clusterIP: `10.96.${index >> 6}.${10 + (index & 63) * 3}`,
      ports: [isPublic ? { ...port, nodePort: 31080 } : port],
      selector: { app: name },
    },
    status: { loadBalancer: isPublic ? { ingress: [{ ip: "203.0.113.10" }] } : {} },
  };
}

function ingress({ name, namespace }: App): object {
  const path = { path: "/", pathType: "Prefix", backend: { service: { name, port: { name: "http" } } } };
  return {
    apiVersion: "networking.k8s.io/v1",
    kind: "Ingress",
    metadata: metadataOf(name, namespace),
    spec: { ingressClassName: "public", rules: [{ host: "shop.example.com", http: { paths: [path] } }] },
    status: { loadBalancer: { ingress: [{ ip: "203.0.113.20" }] } },
  };
}

function configMap({ name, namespace }: App): object {
  return {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: `${name}-config`, namespace },
    data: {
      LOG_LEVEL: pick(["info", "info", "warn", "debug"]),
      REQUEST_TIMEOUT: `${between(2, 30)}s`,
      DATABASE_HOST: `database.${namespace}.example.com`,
    },
  };
}

function secret(namespace: string, rotation: number): object {
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "database", namespace },
    type: "Opaque",
    data: { username: btoa("demo"), password: btoa(`not-a-real-password-${rotation}`) },
  };
}
