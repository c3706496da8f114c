// Invents workloads: what the pods of one controller have in common. Keys are in the API server's order.

const words = (text) => text.split(" ");
const TEAMS = words(
  "payments search identity ads catalog checkout growth media risk logistics billing maps support data " +
    "platform mobile ranking fraud messaging storage pricing reviews travel insights",
);
const NOUNS = words(
  "order invoice session token image video ledger cart coupon profile feed email route quota audit " +
    "report index tenant device stock refund label export webhook geo policy asset thread score shipment",
);
const ROLES = words("api worker gateway sync cache consumer indexer scheduler web proxy writer reader");
const BACKENDS = words("postgres redis kafka s3 otel grpc http smtp elastic vault nats statsd");
const SETTINGS = words("host port url timeout pool_size region topic bucket retries mode endpoint prefix");
const SIDECARS = words("envoy fluent-bit otel-collector sql-proxy vault-agent nginx statsd-exporter");
const REGISTRIES = words("registry.example.com images.example.net/prod mirror.example.org/library");

/** Go writes a map's keys in order. */
export const sorted = (map) => Object.fromEntries(Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1)));

const version = (random) => `${random.int(0, 9)}.${random.int(0, 40)}.${random.int(0, 20)}`;

function variable(random, name) {
  if (random.chance(0.15)) {
    const secret = `${random.pick(NOUNS)}-${random.pick(BACKENDS)}`;
    return { name, valueFrom: { secretKeyRef: { name: secret, key: random.pick(SETTINGS) } } };
  }
  const host = `${random.pick(NOUNS)}-${random.pick(ROLES)}.${random.pick(TEAMS)}.svc.cluster.local`;
  const values = [host, `https://${host}:${random.int(1024, 9999)}/v1`, `${random.int(1, 900)}`, "true"];
  return { name, value: random.pick([...values, random.hex(20), random.pick(NOUNS)]) };
}

function probe(random, port) {
  const path = random.pick(["/healthz", "/ready", "/-/healthy", "/actuator/health", "/ping"]);
  return {
    ...(random.chance(0.75) ? { httpGet: { path, port, scheme: "HTTP" } } : { tcpSocket: { port } }),
    initialDelaySeconds: random.chance(0.5) ? random.int(1, 60) : undefined,
    timeoutSeconds: random.int(1, 5),
    periodSeconds: random.pick([5, 10, 15, 30]),
    successThreshold: 1,
    failureThreshold: random.int(2, 6),
  };
}

function container(random, name, repository, volumes, main) {
  const port = random.pick([80, 3000, 8080, 8443, 9090, random.int(1024, 20000)]);
  const settings = BACKENDS.flatMap((backend) => SETTINGS.map((setting) => `${backend}_${setting}`));
  const env = random
    .some(settings, random.int(0, main ? 14 : 3))
    .map((s) => variable(random, s.toUpperCase()));
  const memory = `${random.pick([64, 128, 256, 384, 512, 768])}Mi`;
  return {
    name,
    image: `${random.pick(REGISTRIES)}/${repository}:${random.chance(0.5) ? version(random) : random.hex(12)}`,
    args: random.chance(0.4)
      ? random.some(settings, random.int(1, 4)).map((flag) => `--${flag}=${random.pick(NOUNS)}`)
      : undefined,
    ports: random.chance(main ? 0.8 : 0.4)
      ? [{ name: "http", containerPort: port, protocol: "TCP" }]
      : undefined,
    env: env.length ? env : undefined,
    resources: {
      limits: random.chance(0.6) ? { memory } : undefined,
      requests: { cpu: `${random.int(1, 19) * 50}m`, memory },
    },
    volumeMounts: volumes.map((volume) => ({ name: volume.name, mountPath: `/etc/${volume.name}` })),
    livenessProbe: main && random.chance(0.5) ? probe(random, port) : undefined,
    readinessProbe: main && random.chance(0.7) ? probe(random, port) : undefined,
    terminationMessagePath: "/dev/termination-log",
    terminationMessagePolicy: "File",
    imagePullPolicy: random.pick(["IfNotPresent", "IfNotPresent", "Always"]),
    securityContext: random.chance(0.3)
      ? { capabilities: { drop: ["ALL"] }, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false }
      : undefined,
  };
}

function volume(random, name, app) {
  const sources = [
    { emptyDir: {} },
    { configMap: { name: `${app}-${name}-${random.suffix(10)}`, defaultMode: 420 } },
    { secret: { secretName: `${app}-${name}`, defaultMode: 420 } },
  ];
  return { name, ...random.pick(sources) };
}

function annotations(random, app) {
  const all = {
    ...(random.chance(0.4) && {
      "prometheus.io/port": `${random.int(8000, 9999)}`,
      "prometheus.io/scrape": "true",
    }),
    ...(random.chance(0.35) && { "checksum/config": random.hex(64) }),
    ...(random.chance(0.15) && { "example.com/logs": JSON.stringify([{ source: random.pick(ROLES), app }]) }),
    ...(random.chance(0.01) && { "example.com/site": random.pick(["Zürich", "São Paulo", "東京"]) }),
  };
  return Object.keys(all).length ? sorted(all) : undefined;
}

export function inventWorkload(random) {
  const team = random.pick(TEAMS);
  const app = `${random.pick(NOUNS)}-${random.pick(NOUNS)}-${random.pick(ROLES)}`;
  const hash = random.suffix(10);
  const volumes = random
    .some(["config", "tls", "scratch", "keys", "rules"], random.pick([0, 0, 1, 1, 2]))
    .map((name) => volume(random, name, app));
  const sidecars = random.some(SIDECARS, random.pick([0, 0, 0, 0, 1, 1, 1, 2]));
  return {
    app,
    namespace: `${team}-${random.pick(["prod", "prod", "staging", "batch"])}`,
    owner: { name: `${app}-${hash}`, uid: random.uid() },
    labels: sorted({
      [random.pick(["app", "app.kubernetes.io/name"])]: app,
      "pod-template-hash": hash,
      ...(random.chance(0.5) && { team }),
      ...(random.chance(0.4) && { "app.kubernetes.io/version": version(random) }),
      ...(random.chance(0.3) && { "helm.sh/chart": `${app}-${version(random)}` }),
    }),
    annotations: annotations(random, app),
    volumes,
    containers: [
      container(random, random.pick([app, "app", "server"]), `${team}/${app}`, volumes, true),
      ...sidecars.map((name) => container(random, name, name, [], false)),
    ],
    digests: Array.from({ length: 3 }, () => random.hex(64)),
    grace: random.pick([30, 30, 10, 60, 120]),
    nodeSelector: random.chance(0.3) ? { "example.com/pool": random.pick(TEAMS) } : undefined,
    securityContext: random.chance(0.3) ? { runAsUser: random.int(1000, 65534), runAsNonRoot: true } : {},
  };
}
