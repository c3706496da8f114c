// Generated cases, for which kube-apiserver or kubectl gives the right answer.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { matches, podStatus, quantity, requests } from "kubetide/kube";
import { createRandom } from "../../bench/data/random.js";
import { startControlPlane } from "../support/control-plane.js";

let plane;
before(async () => {
  plane = await startControlPlane();
});
after(() => plane?.stop());

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const container = (name, more) => ({ name, image: "app", ...more });

async function inNamespace(name, plural) {
  await plane.request("POST", "/api/v1/namespaces", { metadata: { name } });
  return `/api/v1/namespaces/${name}/${plural}`;
}

/** Resolves with the reply, or with nothing if the server calls the request bad. */
const unlessRefused = (request) =>
  request.catch((error) => assert.ok([400, 422].includes(error.status), error.message));

test("podStatus gives the word in the server's Table", async () => {
  const { pick, int, chance } = createRandom(1);
  const path = await inNamespace("words", "pods");
  const state = () =>
    pick([
      {},
      { running: {} },
      { running: {} },
      { waiting: { reason: pick(["", "PodInitializing", "CrashLoopBackOff"]) } },
      { terminated: { exitCode: 0, reason: "Completed" } },
      { terminated: { exitCode: 0, reason: "Completed" } },
      { terminated: { exitCode: int(0, 2), signal: pick([0, 9]), reason: pick(["", "Error"]) } },
    ]);
  const report = ({ name }) => ({ name, state: state(), ready: chance(0.7), started: chance(0.6) });
  const create = async (index) => {
    const initContainers = times(pick([0, 0, 1, 2]), (i) =>
      container(`init-${i}`, chance(0.4) && { restartPolicy: "Always" }),
    );
    const containers = times(int(1, 3), (i) => container(`app-${i}`));
    const status = {
      phase: pick(["Pending", "Running", "Running", "Succeeded", "Failed", "Unknown"]),
      reason: pick(["", "", "", "Evicted", "NodeLost"]),
      conditions: [
        { type: "Ready", status: pick(["True", "False"]) },
        { type: "Initialized", status: pick(["True", "False"]) },
        { type: "PodScheduled", status: "False", reason: pick(["", "", "SchedulingGated"]) },
      ],
      initContainerStatuses: initContainers.map(report),
      containerStatuses: chance(0.9) ? containers.map(report) : [],
    };
    const [name, isDeleted] = [`pod-${index}`, chance(0.15)];
    const metadata = { name, finalizers: ["example.com/hold"] };
    await plane.request("POST", path, { metadata, spec: { initContainers, containers } });
    await plane.request("PATCH", `${path}/${name}/status`, { status });
    if (isDeleted) await plane.request("DELETE", `${path}/${name}`);
  };
  await Promise.all(times(400, create));

  const headers = { accept: "application/json;as=Table;v=v1;g=meta.k8s.io" };
  const { rows } = await plane.request("GET", `${path}?includeObject=Object`, undefined, { headers });
  for (const { cells, object } of rows)
    assert.equal(podStatus(object), cells[2], JSON.stringify(object.status));
  const seen = new Set(rows.map(({ cells }) => cells[2]));
  for (const word of [
    "NotReady",
    "Terminating",
    "SchedulingGated",
    "Init:1/2",
    "Init:Signal:9",
    "ExitCode:1",
  ]) {
    assert.ok(seen.has(word), `no case gave ${word}`);
  }
});

describe("matches", () => {
  const { pick, int, chance, some } = createRandom(2);
  const KEYS = ["app", "tier", "example.com/size", "in", "constructor"];
  const VALUES = ["web", "db", "", "3", "10", "a.b_c-d", "notin"];
  const labels = (count) => Object.fromEntries(some(KEYS, count).map((key) => [key, pick(VALUES)]));
  let path;
  let objects;
  before(async () => {
    path = await inNamespace("labels", "configmaps");
    const create = (i) =>
      plane.request("POST", path, { metadata: { name: `c${i}`, labels: labels(int(0, 5)) } });
    objects = await Promise.all(times(30, create));
  });
  const names = (list) => list.map(({ metadata }) => metadata.name).sort();
  const ours = (selector) => names(objects.filter(({ metadata }) => matches(selector, metadata.labels)));
  const theirs = (text) =>
    unlessRefused(plane.request("GET", `${path}?labelSelector=${encodeURIComponent(text)}`));

  test("selects and refuses as the server does, for text", async () => {
    const gap = () => pick(["", "", " ", "\t "]);
    const key = () =>
      chance(0.95) ? pick(KEYS) : pick(["-a", "a/b/c", "Example.com/a", "/a", "a".repeat(64), "a b", ""]);
    const value = () =>
      chance(0.95) ? pick(VALUES) : pick(["a/b", "-1", "é", "a".repeat(64), "a=b", "(a)"]);
    const set = () => times(int(1, 3), () => gap() + (value() || "x") + gap());
    const term = () =>
      pick([
        () => `${pick(["", "!"])}${gap()}${key()}`,
        () => `${chance(0.03) ? "!" : ""}${key()}${gap()}${pick(["=", "==", "!="])}${gap()}${value()}`,
        () => `${key()} ${pick(["in", "notin"])}${gap()}(${chance(0.1) ? pick(["", "web,", ",db"]) : set()})`,
        () => `${key()}${gap()}${pick(["<", ">"])}${gap()}${chance(0.8) ? int(0, 11) : value()}`,
      ])();
    const generated = times(400, () => times(pick([1, 1, 2, 3]), () => gap() + term() + gap()).join());
    const tally = { refused: 0, selective: 0 };
    for (const text of ["", " ", "app,", "app in web", "app in (web", "app=web tier=db", ...generated]) {
      const list = await theirs(text);
      if (list) assert.deepEqual(ours(text), names(list.items), text);
      else assert.throws(() => ours(text), /^TypeError: kubetide: /, text);
      tally.refused += !list;
      tally.selective += list?.items.length > 0 && list.items.length < objects.length;
    }
    assert.ok(tally.refused > 30 && tally.selective > 150, JSON.stringify(tally));
  });

  test("selects as the server does, for a workload's selector", async () => {
    const expression = () => {
      const operator = pick(["In", "NotIn", "Exists", "DoesNotExist"]);
      return { key: pick(KEYS), operator, values: operator.endsWith("In") ? some(VALUES, 3) : undefined };
    };
    // The server turns a selector into text for the `scale` subresource.
    const sets = "/apis/apps/v1/namespaces/labels/replicasets";
    let compared = 0;
    for (let index = 0; index < 100; index++) {
      const selector = { matchLabels: labels(int(0, 1)), matchExpressions: times(int(1, 2), expression) };
      const own = { ...labels(int(0, 5)), ...selector.matchLabels };
      const template = { metadata: { labels: own }, spec: { containers: [container("app")] } };
      const body = { metadata: { name: `set-${index}` }, spec: { selector, template } };
      const created = await unlessRefused(plane.request("POST", sets, body));
      assert.equal(matches(selector, own), Boolean(created), JSON.stringify(body));
      if (!created) continue;
      const { status } = await plane.request("GET", `${sets}/set-${index}/scale`);
      assert.deepEqual(ours(selector), names((await theirs(status.selector)).items), status.selector);
      compared++;
    }
    assert.ok(compared > 15, `only ${compared} selectors were accepted`);
  });

  test("takes a Service's selector, and selects nothing without one", () => {
    assert.equal(matches({ app: "web" }, { app: "web", tier: "x" }), true);
    assert.equal(matches({ app: "web" }, undefined), false);
    assert.equal(matches({ matchLabels: "web" }, { matchLabels: "web" }), true);
    assert.equal(matches({}, undefined), true);
    assert.equal(matches(undefined, { app: "web" }), false);
  });

  test("names what is wrong with a selector", () => {
    const expression = (fields) => ({ matchExpressions: [{ key: "app", ...fields }] });
    assert.throws(
      () => matches(expression({ operator: "in", values: ["a"] }), {}),
      /"in" is not an operator. Use In/,
    );
    assert.throws(() => matches(expression({ operator: "In" }), {}), /In needs values/);
    assert.throws(() => matches(expression({ operator: "Exists", values: ["a"] }), {}), /takes no values/);
    assert.throws(
      () => matches({ matchLabels: {}, matchExpression: [] }, {}),
      /"matchExpression" is unknown/,
    );
    assert.throws(() => matches({ port: 80 }, {}), /number is not a value for the label port/);
    assert.throws(() => matches(["app"], {}), /`selector` must be/);
    assert.throws(() => matches("app", { metadata: {} }), /`labels` must be/);
    assert.throws(() => matches(`a=b,${" ".repeat(1e6)}(`, {}), /cannot be read from " \("/);
  });
});

describe("quantity", () => {
  test("gives the amount that the server reads, and refuses what it refuses", async () => {
    const { pick, int, chance } = createRandom(3);
    const path = await inNamespace("amounts", "pods");
    const SUFFIXES = [
      "",
      "n",
      "u",
      "m",
      "k",
      "M",
      "G",
      "T",
      "Ki",
      "Mi",
      "Gi",
      "Ti",
      "e3",
      "E2",
      "e-4",
      "e+1",
    ];
    const digits = () =>
      pick([
        `${int(1, 999)}`,
        `${int(0, 99)}.${int(1, 999)}`,
        `.${int(1, 99)}`,
        `${int(1, 9)}.`,
        `00${int(1, 9)}`,
      ]);
    const suffix = () =>
      pick(chance(0.85) ? SUFFIXES : ["K", "ki", "MB", "mi", " Mi", "e", "e1.5", "i", ",5", "Gib"]);
    const generated = times(250, () => pick(["", "", "+", " "]) + digits() + suffix());
    // A volume's size limit is kept unrounded. The reply has it in the canonical form.
    const read = async (text) => {
      const volumes = [{ name: "v", emptyDir: { sizeLimit: text } }];
      const body = { metadata: { name: "p" }, spec: { volumes, containers: [container("app")] } };
      const pod = await unlessRefused(plane.request("POST", `${path}?dryRun=All`, body));
      return pod?.spec.volumes[0].emptyDir.sizeLimit;
    };
    const UNITS = { n: 1e-9, u: 1e-6, m: 1e-3, "": 1, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15, E: 1e18 };
    Object.assign(UNITS, { Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40, Pi: 2 ** 50, Ei: 2 ** 60 });
    let refused = 0;
    for (const text of [
      "",
      "0",
      "1P",
      "2E",
      "3Pi",
      "4Ei",
      "9Ei",
      "1.2.3",
      "0x10",
      "Infinity",
      ...generated,
    ]) {
      const canonical = await read(text);
      if (canonical === undefined) {
        assert.throws(() => quantity(text), /is not a quantity/, text);
        refused++;
        continue;
      }
      const [, number, unit] = /^(.*?)([a-zA-Z]*)$/.exec(canonical);
      const want = Number(number) * UNITS[unit];
      assert.ok(
        Math.abs(quantity(text) - want) <= want * 1e-14,
        `${text} is ${canonical}, not ${quantity(text)}`,
      );
    }
    assert.ok(refused > 20 && refused < 100, `${refused} were refused`);
  });

  test("is exact, and takes a sign or a number", () => {
    assert.deepEqual(
      ["9m", "1.1k", "-1.5Gi", "-0", 2, 1e-7].map(quantity),
      [0.009, 1100, -1610612736, 0, 2, 1e-7],
    );
    for (const bad of [undefined, null, Number.NaN, ["1"], "Mi", "1e999"]) {
      assert.throws(() => quantity(bad), /^TypeError: kubetide: .* is not a quantity. Write a number/);
    }
  });
});

describe("requests", () => {
  test("add up to what kubectl describes for a node", async () => {
    const { pick, int, chance } = createRandom(4);
    const path = await inNamespace("requests", "pods");
    const overhead = { cpu: "30m", memory: "5Mi" };
    const runtimeClass = { metadata: { name: "heavy" }, handler: "heavy", overhead: { podFixed: overhead } };
    await plane.request("POST", "/apis/node.k8s.io/v1/runtimeclasses", runtimeClass);
    await plane.request("POST", "/api/v1/nodes", { metadata: { name: "one" } });
    const sizes = () => ({ cpu: chance(0.8) ? `${int(1, 900)}m` : undefined, memory: `${int(1, 900)}Mi` });
    const resources = () => pick([{}, { requests: sizes() }, { requests: sizes() }, { limits: sizes() }]);
    const create = async (index) => {
      const spec = {
        nodeName: "one",
        runtimeClassName: pick([undefined, "heavy"]),
        initContainers: times(int(0, 3), (i) =>
          container(`init-${i}`, { resources: resources(), restartPolicy: pick([undefined, "Always"]) }),
        ),
        containers: times(int(1, 2), (i) => container(`app-${i}`, { resources: resources() })),
      };
      const status = { phase: pick(["Running", "Running", "Running", "Pending", "Succeeded", "Failed"]) };
      await plane.request("POST", path, { metadata: { name: `pod-${index}` }, spec });
      return plane.request("PATCH", `${path}/pod-${index}/status`, { status });
    };
    const pods = await Promise.all(times(80, create));
    const description = await plane.kubectl(["describe", "node", "one"]);
    for (const pod of pods) {
      const row = new RegExp(` ${pod.metadata.name} +(\\S+) \\S+ +\\S+ \\S+ +(\\S+) `).exec(description);
      const [, cpu, memory] = row ?? ["", "0", "0"];
      assert.deepEqual(
        requests(pod),
        { cpu: quantity(cpu), memory: quantity(memory) },
        JSON.stringify(pod.spec),
      );
    }
  });

  test("of the pod as a whole replace those of its containers", () => {
    const containers = [{ resources: { requests: { cpu: "1", memory: "1Ki" } } }];
    const spec = { containers, resources: { requests: { cpu: "3" } }, overhead: { cpu: "100m" } };
    assert.deepEqual(requests({ spec }), { cpu: 3.1, memory: 1024 });
  });

  test("are the larger of two sizes during a resize, unless it cannot be done", () => {
    const sized = (cpu, memory) => [{ name: "app", resources: { requests: { cpu, memory } } }];
    const pod = { spec: { containers: sized("2", "1Ki") }, status: { containerStatuses: sized("1", "2Ki") } };
    assert.deepEqual(requests(pod), { cpu: 2, memory: 2048 });
    pod.status.conditions = [{ type: "PodResizePending", status: "True", reason: "Infeasible" }];
    assert.deepEqual(requests(pod), { cpu: 1, memory: 2048 });
  });
});
