// The judge's rules, through `related` and `problems`. scenarios.test.js proves the main ones on real controllers.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import * as kube from "kubetide/kube";
import { createRandom } from "../../bench/data/random.js";
import { eventually } from "../support/eventually.js";
import { serverFor, WIDGET_CRD } from "../testing/setup.js";
import { FLEET_CRD, object, outline, says } from "./objects.js";

const { related } = kube;
const day = (n) => `2025-01-${String(n).padStart(2, "0")}T00:00:00Z`;
const SELECTOR = {
  selector: { matchLabels: { app: "a" } },
  template: { metadata: { labels: { app: "a" } } },
};
const container = (state, more) => ({ containerStatuses: [{ name: "app", state, ...more }] });
const STATUS = {
  ready: { phase: "Running", ...says("Ready=True", "ContainersReady=True") },
  lost: { phase: "Running", ...says("Ready=False", "ContainersReady=True") },
  crashing: { phase: "Running", ...container({ terminated: { exitCode: 1 } }) },
  evicted: { phase: "Failed", reason: "Evicted" },
  creating: { phase: "Pending", ...container({ waiting: { reason: "ContainerCreating" } }) },
  unplaced: { phase: "Pending", ...says("PodScheduled=False Unschedulable") },
};
const pod = (name, owner, state, { made = 1, labels = { app: "a" }, ...spec } = {}) =>
  object(`Pod/${name}`, owner ? [owner] : [], {
    metadata: { creationTimestamp: day(made), labels },
    spec: { nodeName: state === "unplaced" ? undefined : "n", ...spec },
    status: STATUS[state] ?? state,
  });
const workload = (id, owners, want, available, status) =>
  object(id, owners, {
    spec: { replicas: want, ...SELECTOR },
    status: { replicas: want, updatedReplicas: want, availableReplicas: available, ...status },
  });
const deployment = (name, want, available, owners = []) => [
  workload(`Deployment/${name}`, owners, want, available),
  workload(`ReplicaSet/${name}`, [`Deployment/${name}`], want, available),
];
const job = (name, owners, made, status) =>
  object(`Job/${name}`, owners, { metadata: { creationTimestamp: day(made) }, spec: SELECTOR, status });
const cronJob = (status) => object("CronJob/c", [], { spec: { schedule: "0 0 * * *" }, status });
const node = (...conditions) => object("Node/n", [], { status: says(...conditions) });
const service = (spec) =>
  object("Service/s", [], { spec: { selector: { app: "a" }, ports: [{ port: 80 }], ...spec } });
const slice = (ports, ...conditions) =>
  object("EndpointSlice/s", [], {
    metadata: { labels: { "kubernetes.io/service-name": "s" } },
    ports,
    endpoints: conditions.map((conditions) => ({ addresses: ["10.0.0.1"], conditions })),
  });
const warning = (about, reason, message, seen = 20) =>
  object(`Event/${reason.toLowerCase()}`, [], {
    type: "Warning",
    involvedObject: { uid: about },
    reason,
    message,
    lastTimestamp: day(seen),
  });
const claim = (storageClassName) =>
  object("PersistentVolumeClaim/data", [], { spec: { storageClassName }, status: { phase: "Pending" } });
const storageClass = (volumeBindingMode) => object("StorageClass/disk", [], { volumeBindingMode });
const USES_CLAIM = { volumes: [{ name: "v", persistentVolumeClaim: { claimName: "data" } }] };
const [FAILED, COMPLETE] = [says("Failed=True BackoffLimitExceeded"), says("Complete=True")];

const idOf = ({ kind, name }) => `${kind}/${name}`;
const lineOf = ({ owner, state, cause }) => `${idOf(owner)} ${state}${cause ? ` by ${idOf(cause)}` : ""}`;

async function serve(t, objects) {
  const server = await serverFor(t);
  for (const one of [WIDGET_CRD, FLEET_CRD, ...objects]) server.apply(one);
  return { server, cluster: server.connect() };
}

async function loaded(thing) {
  await thing.ready;
  return thing;
}

/** Each case: objects; the `worst` in the first one's tree; the lines of `problems`; a pattern for the reason. */
function check(cases) {
  for (const [name, [objects, worst, lines, reason = /./]] of Object.entries(cases)) {
    test(name, async (t) => {
      const { cluster } = await serve(t, objects);
      const { root } = await loaded(related(cluster, objects[0]));
      assert.equal(`${root.worst.state} ${idOf(root.worst)}`, worst, root.worst.reason);
      assert.match(root.worst.reason, reason);
      const { items } = await loaded(kube.problems(cluster, { kinds: ["widgets", "fleets"] }));
      assert.deepEqual(items.map(lineOf), lines);
      const own = items.find(({ owner }) => idOf(owner) === idOf(root));
      if (own)
        assert.deepEqual(
          [own.state, own.reason, own.cause],
          [root.worst.state, root.worst.reason, root.cause],
        );
    });
  }
}

describe("a lost node", () => {
  const outage = [
    ...deployment("a", 1, 0),
    pod("a", "ReplicaSet/a", "lost"),
    pod("a2", "ReplicaSet/a", "unplaced"),
    pod("bare", undefined, "crashing"),
    service(),
    slice([{}], { ready: false }),
    node("Ready=Unknown NodeStatusUnknown"),
  ];
  check({
    "is one outage, to which its workloads lead": [
      outage,
      "failing Node/n",
      ["Node/n failing"],
      /NodeStatusUnknown/,
    ],
    "hides no failure on another node": [
      [...outage, pod("a3", "ReplicaSet/a", "crashing", { nodeName: "other", labels: { app: "a" } })],
      "failing Pod/a3",
      ["Node/n failing", "Deployment/a failing by Pod/a3", "Service/s failing by Pod/a3"],
    ],
    "is not a node under pressure": [
      [pod("bare", undefined, "crashing"), node("Ready=True", "DiskPressure=True")],
      "failing Pod/bare",
      ["Node/n failing", "Pod/bare failing"],
    ],
  });

  test("names whom it affects, and is one outage even where nodes may not be read", async (t) => {
    const { server, cluster } = await serve(t, outage);
    const [item] = (await loaded(kube.problems(cluster))).items;
    assert.deepEqual([item.pods, item.affected.map(idOf)], [2, ["Deployment/a", "Pod/bare", "Service/s"]]);
    assert.match(outline((await loaded(related(cluster, outage[0]))).root), /owned a \(node n\)/);
    server.remove(outage[4]);
    server.faults.refuse(403, { resource: "nodes" });
    const { items, refused, searched } = await loaded(kube.problems(server.connect()));
    assert.deepEqual([items.map(lineOf), items[0].health], [["Node/n failing"], undefined]);
    assert.deepEqual([refused.map(({ resource }) => resource), searched.includes("Node")], [["Node"], false]);
  });
});

describe("a Service", () =>
  check({
    "with a ready endpoint": [[service(), slice([{}], { ready: true })], "ok Service/s", []],
    "whose selector matches nothing": [
      [service({ selector: { app: "b" } }), pod("p", undefined, "ready"), slice(null)],
      "failing Service/s",
      ["Service/s failing"],
      /app=b/,
    ],
    "with one unknown targetPort among two": [
      [
        service({
          ports: [
            { name: "a", targetPort: 80 },
            { name: "b", targetPort: "htpp" },
          ],
        }),
        pod("p", undefined, "ready", { containers: [{ ports: [{ name: "http" }] }] }),
        slice([{ name: "a" }], { ready: true }),
      ],
      "failing Service/s",
      ["Service/s failing"],
      /htpp/,
    ],
    "that publishes a crashing pod": [
      [service(), pod("p", undefined, "crashing"), slice([{}], { ready: true, serving: false })],
      "failing Pod/p",
      ["Pod/p failing", "Service/s failing by Pod/p"],
    ],
    "whose workload is scaled to zero": [
      [service(), ...deployment("a", 0, 0), slice(null)],
      "suspended Service/s",
      [],
    ],
    "with no selector and no endpoints": [[service({ selector: undefined })], "unknown Service/s", []],
    "that once had an evicted pod": [
      [
        service(),
        ...deployment("a", 1, 1),
        pod("old", "ReplicaSet/a", "evicted"),
        slice([{}], { ready: true }),
      ],
      "ok Service/s",
      [],
    ],
  }));

describe("a failed pod or Job", () =>
  check({
    "is history once its workload is whole": [
      [...deployment("a", 1, 1), pod("old", "ReplicaSet/a", "evicted")],
      "ok Deployment/a",
      [],
    ],
    "is history once a newer pod is on its way": [
      [
        ...deployment("a", 1, 0),
        pod("old", "ReplicaSet/a", "evicted"),
        pod("new", "ReplicaSet/a", "creating", { made: 2 }),
      ],
      "waiting Pod/new",
      ["Deployment/a waiting by Pod/new"],
    ],
    "is the cause until it is replaced": [
      [
        ...deployment("a", 2, 1),
        pod("old", "ReplicaSet/a", "ready"),
        pod("new", "ReplicaSet/a", "evicted", { made: 2 }),
      ],
      "failing Pod/new",
      ["Deployment/a failing by Pod/new"],
    ],
    "is history while the second try runs": [
      [
        job("j", [], 1, { active: 1, failed: 1 }),
        pod("first", "Job/j", "evicted"),
        pod("second", "Job/j", "ready"),
      ],
      "waiting Job/j",
      [],
    ],
    "is the cause of a failed Job": [
      [job("j", [], 1, FAILED), pod("p", "Job/j", "evicted")],
      "failing Pod/p",
      ["Job/j failing by Pod/p"],
    ],
    "is history after a good run, even one that was not kept": [
      [cronJob({ lastScheduleTime: day(9), lastSuccessfulTime: day(9) }), job("j", ["CronJob/c"], 1, FAILED)],
      "ok CronJob/c",
      [],
    ],
    "still counts while the next run is active": [
      [
        cronJob({ active: [{}] }),
        job("j", ["CronJob/c"], 1, FAILED),
        job("next", ["CronJob/c"], 2, { active: 1 }),
      ],
      "failing Job/j",
      ["CronJob/c failing by Job/j"],
    ],
    "does not count against an active run after a good one": [
      [
        cronJob({ active: [{}] }),
        job("j", ["CronJob/c"], 1, FAILED),
        job("k", ["CronJob/c"], 2, COMPLETE),
        job("next", ["CronJob/c"], 3, { active: 1 }),
      ],
      "ok CronJob/c",
      [],
    ],
  }));

/** A container that has restarted after short runs, and whose present run has only begun. */
const KILLED = container(
  { running: { startedAt: "2999-01-01T00:00:00Z" } },
  { restartCount: 3, lastState: { terminated: { exitCode: 137, startedAt: day(1), finishedAt: day(1) } } },
);
const PROBE_FAILED = warning("Pod/p", "Unhealthy", "(combined from similar events): Liveness probe failed: ");

describe("a warning", () =>
  check({
    "of a probe explains a container that keeps restarting": [
      [pod("p", undefined, { ...STATUS.ready, ...KILLED }), PROBE_FAILED],
      "failing Pod/p",
      ["Pod/p failing"],
      /keeps restarting.*\(Unhealthy\): Liveness probe failed\.$/,
    ],
    "of a probe does not explain a lost node": [
      [pod("p", undefined, { ...STATUS.lost, ...KILLED }), PROBE_FAILED],
      "failing Pod/p",
      ["Pod/p failing"],
      /has stopped reporting on it\.$/,
    ],
    "explains a pod that cannot mount": [
      [pod("p", undefined, "creating"), warning("Pod/p", "FailedMount", 'configmap "nope" not found')],
      "waiting Pod/p",
      ["Pod/p waiting"],
      /FailedMount.*"nope"/,
    ],
    "explains a Job that may make no pod, up to its CronJob": [
      [
        cronJob({ active: [{}] }),
        job("j", ["CronJob/c"], 1, {}),
        warning("Job/j", "FailedCreate", "exceeded quota"),
      ],
      "waiting Job/j",
      ["CronJob/c waiting by Job/j"],
      /^It cannot create its pods \(FailedCreate\): exceeded quota/,
    ],
    "explains a CronJob that may make no Job": [
      [cronJob({}), warning("CronJob/c", "FailedCreate", "exceeded quota")],
      "failing CronJob/c",
      ["CronJob/c failing"],
      /exceeded quota/,
    ],
    "explains a DaemonSet that may make no pod": [
      [
        object("DaemonSet/d", [], {
          spec: SELECTOR,
          status: { observedGeneration: 1, desiredNumberScheduled: 1 },
        }),
        warning("DaemonSet/d", "FailedCreate", "violates PodSecurity"),
      ],
      "waiting DaemonSet/d",
      ["DaemonSet/d waiting"],
      /PodSecurity/,
    ],
    "from before the last pod was made explains nothing": [
      [
        workload("StatefulSet/s", [], 2, 1, { replicas: 1 }),
        pod("s-0", "StatefulSet/s", "ready", { made: 3 }),
        warning("StatefulSet/s", "FailedCreate", "exceeded quota", 2),
      ],
      "waiting StatefulSet/s",
      ["StatefulSet/s waiting"],
      /^1 of 2 replicas are available\.$/,
    ],
  }));

describe("a claim", () =>
  check({
    "that waits for its first pod": [
      [claim("disk"), storageClass("WaitForFirstConsumer")],
      "ok PersistentVolumeClaim/data",
      [],
    ],
    "of a class that does not exist holds up its pod": [
      [pod("p", undefined, "unplaced", USES_CLAIM), claim("dsik")],
      "waiting PersistentVolumeClaim/data",
      ["PersistentVolumeClaim/data waiting", "Pod/p waiting by PersistentVolumeClaim/data"],
      /dsik does not exist/,
    ],
    "that is missing": [
      [pod("p", undefined, "unplaced", USES_CLAIM)],
      "waiting PersistentVolumeClaim/data",
      ["Pod/p waiting by PersistentVolumeClaim/data"],
      /does not exist/,
    ],
  }));

describe("a custom resource", () => {
  const below = [...deployment("a", 1, 0, ["Widget/w"]), pod("p", "ReplicaSet/a", "crashing")];
  const fleet = [
    object("Fleet/f", [], { status: { phase: "Succeeded" } }),
    object("Widget/w", ["Fleet/f"]),
    ...below,
  ];
  check({
    "finds a crashing pod through another kind of its group": [
      fleet,
      "failing Pod/p",
      ["Fleet/f failing by Pod/p"],
    ],
  });

  test("says where it looked", async (t) => {
    const { searched } = await loaded(related((await serve(t, fleet)).cluster, fleet[0]));
    for (const kind of ["Widget.example.com", "Deployment.apps", "Pod"])
      assert.ok(searched.includes(kind), kind);
  });

  test("that is not searched is still named as the owner", async (t) => {
    const { items } = await loaded(kube.problems((await serve(t, fleet)).cluster));
    assert.deepEqual(
      [items.map(lineOf), items[0].health, items[0].pods],
      [["Widget/w failing by Pod/p"], undefined, 1],
    );
  });

  test("in a cycle of owners is listed, and clears", async (t) => {
    const cycle = [object("Widget/v", ["Widget/w"]), object("Widget/w", ["Widget/v", "Widget/w"])];
    const { server, cluster } = await serve(t, [...cycle, pod("p", "Widget/w", "crashing")]);
    const found = await loaded(kube.problems(cluster, { kinds: ["widgets"] }));
    assert.deepEqual(found.items.map(lineOf), ["Widget/w failing by Pod/p"]);
    server.remove(pod("p"));
    await server.settled();
    assert.deepEqual(found.items, []);
  });
});

test("a container that kept restarting clears once it has run for long enough, with no event", async (t) => {
  const { server, cluster } = await serve(t, []);
  const startedAt = Date.now();
  t.mock.timers.enable({ apis: ["Date", "setTimeout"], now: startedAt });
  const at = (seconds) => new Date(startedAt + seconds * 1000).toISOString();
  const lastState = { terminated: { exitCode: 137, startedAt: at(-3), finishedAt: at(-1) } };
  const restarted = container({ running: { startedAt: at(0) } }, { ready: true, restartCount: 5, lastState });
  const applied = server.apply(pod("p", undefined, { ...STATUS.ready, ...restarted }));
  const [tree, found] = [related(cluster, applied), kube.problems(cluster)];
  await server.settled();
  assert.deepEqual([tree.root.health.state, found.items.length], ["failing", 1]);
  t.mock.timers.tick(14_000);
  await server.settled();
  assert.deepEqual([tree.root.health.state, found.items.length], ["ok", 0]);
  assert.match(tree.root.health.reason, /last exited with code 137/);
});

test("problems keeps to its namespaces, and refuses bad options", async (t) => {
  const inside = (namespace) => ({ ...pod("p", undefined, "crashing"), metadata: { name: "p", namespace } });
  const { cluster } = await serve(t, ["a", "b", "c"].map(inside));
  const namespacesOf = async (namespace) =>
    (await loaded(kube.problems(cluster, { namespace }))).items.map(({ owner }) => owner.namespace);
  assert.deepEqual(await Promise.all([undefined, "b", ["c", "a"], []].map(namespacesOf)), [
    ["a", "b", "c"],
    ["b"],
    ["a", "c"],
    [],
  ]);
  assert.throws(() => kube.problems(cluster, { namespaces: [] }), /Did you mean `namespace`/);
  assert.throws(() => kube.problems(cluster, { namespace: "" }), /`namespace` must be/);
  assert.throws(() => kube.problems({}), /`cluster` must be/);
});

test("after any changes, a tree and a list of problems equal new ones", async (t) => {
  const { pick, int, chance } = createRandom(24);
  const { server, cluster } = await serve(t, []);
  const MAKERS = [
    ...Array(5).fill(() =>
      pod(
        `p${int(0, 5)}`,
        pick(["ReplicaSet/a", "ReplicaSet/a", "Job/j", "Job/k", undefined]),
        pick(Object.keys(STATUS)),
        {
          labels: { app: pick(["a", "a", "b"]) },
          ...(chance(0.3) && USES_CLAIM),
        },
      ),
    ),
    () => pick(deployment("a", int(0, 2), int(0, 2), pick([[], ["Widget/w"]]))),
    () => pick(deployment("a", 1, int(0, 1))),
    () => job(pick(["j", "k"]), pick([[], ["CronJob/c"]]), 1, pick([FAILED, COMPLETE, {}, { active: 1 }])),
    () => pick([cronJob({ active: [{}] }), cronJob({}), object("Widget/w")]),
    () => node(pick(["Ready=True", "Ready=Unknown"])),
    () => service({ selector: { app: pick(["a", "b"]) } }),
    () => slice([{}], { ready: chance(0.5) }),
    () => pick([claim("disk"), storageClass(pick(["Immediate", "WaitForFirstConsumer"]))]),
    () => warning(pick(["Pod/p0", "Job/j", "CronJob/c"]), pick(["FailedMount", "FailedCreate"]), "no"),
  ];
  const ROOTS = ["Deployment/a", "CronJob/c", "Service/s", "Node/n", "Pod/p0", "Widget/w"];
  const open = () => [
    ...ROOTS.map((id) => related(cluster, object(id))),
    kube.problems(cluster, { kinds: ["widgets"] }),
  ];
  const shown = ({ root, items }) =>
    JSON.stringify(root ?? items, (key, value) => (key === "object" ? undefined : value), 1);
  const kept = open();
  const stored = new Map();
  for (let round = 0; round < 40; round++) {
    for (let step = int(1, 4); step > 0; step--) {
      const one = pick(MAKERS)();
      if (!stored.has(one.metadata.uid) || chance(0.85)) stored.set(one.metadata.uid, server.apply(one));
      else if (stored.delete(one.metadata.uid)) server.remove(one);
    }
    await server.settled();
    const fresh = await Promise.all(open().map(loaded));
    await eventually(
      () => {
        for (const [index, thing] of fresh.entries()) assert.equal(shown(kept[index]), shown(thing));
      },
      { timeoutMs: 10_000 },
    );
    for (const thing of fresh) thing.stop();
  }
});

describe("cost", () => {
  test("a tree's watches do not grow with its objects", async (t) => {
    const watchesFor = async (count) => {
      const jobs = Array.from({ length: count }, (_, n) => [
        {
          ...job(`j${n}`, ["CronJob/c"], 1, { active: 1 }),
          spec: { selector: { matchLabels: { run: `${n}` } } },
        },
        pod(`p${n}`, `Job/j${n}`, "creating", { nodeName: `n${n}`, labels: { run: `${n}` } }),
      ]);
      const { cluster } = await serve(t, [cronJob({}), ...jobs.flat()]);
      const watch = t.mock.method(cluster, "watch");
      const { root } = await loaded(related(cluster, cronJob({})));
      assert.equal(root.children.flatMap(({ children }) => children).length, count);
      return watch.mock.callCount();
    };
    assert.equal(await watchesFor(40), await watchesFor(2));
  });

  test("one pod's change reads no other pod", async (t) => {
    const pods = Array.from({ length: 200 }, (_, n) =>
      pod(`p${n}`, "ReplicaSet/a", n % 2 ? "ready" : "crashing"),
    );
    const { server, cluster } = await serve(t, [
      ...deployment("a", 200, 100),
      service(),
      slice([{}], { ready: true }),
      ...pods,
    ]);
    const things = await Promise.all(
      ["Deployment/a", "Service/s"].map((id) => loaded(related(cluster, object(id)))),
    );
    const [tree] = things;
    const before = tree.root.children[0].children;
    let reads = 0;
    for (const { object } of [...before, ...things[1].root.children]) {
      for (const name of ["metadata", "spec", "status"]) {
        const value = object[name];
        if (value.name !== "p1") Object.defineProperty(object, name, { get: () => ++reads && value });
      }
    }
    reads = 0;
    server.apply(pod("p1", "ReplicaSet/a", "evicted"));
    server.apply(pod("zz", "ReplicaSet/a", "ready"));
    await server.settled();
    const changed = tree.root.children[0].children.filter((child) => !before.includes(child));
    assert.deepEqual(
      changed.map(({ name }) => name),
      ["p1", "zz"],
    );
    assert.ok(reads < 20, `${reads} reads`);
  });

  test("one pod's change judges no other pod, and leaves the other items as they are", async (t) => {
    const clockReadsFor = async (count) => {
      const pods = Array.from({ length: count }, (_, n) => pod(`p${n}`, undefined, "crashing"));
      const { server, cluster } = await serve(t, pods);
      const found = await loaded(kube.problems(cluster));
      await server.settled();
      const before = found.items;
      // The judge reads the time for each verdict.
      const now = t.mock.method(Date, "now");
      server.apply(pod("p1", undefined, "evicted"));
      await server.settled();
      const reads = now.mock.callCount();
      now.mock.restore();
      assert.deepEqual(
        found.items.filter((item) => !before.includes(item)).map(({ owner }) => owner.name),
        ["p1"],
      );
      server.close();
      return reads;
    };
    const [few, many] = [await clockReadsFor(2), await clockReadsFor(600)];
    assert.ok(many < few + 300, `${few} reads, and then ${many}`);
  });
});
