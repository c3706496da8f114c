import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "kubetide";
import { connect as connectSlim } from "kubetide/slim";
import { wire } from "./wire.js";

const namesIt = (option) => ({ name: "TypeError", message: new RegExp(`\`${option}`) });

test("a wrong option of connect throws a TypeError that names it", () => {
  const wrong = {
    url: [
      "",
      "localhost:8001",
      "ftp://host",
      "http://user:secret@host",
      "http://host/?token=secret",
      "http://",
      7,
    ],
    headers: ["secret", { Authorization: "secret\nx" }],
    fetch: [{}],
    credentials: ["always"],
    transport: ["socket"],
    backoff: [5, { initialMs: 0 }, { maxRetries: -1 }, { initial: 1 }],
    staleAfterMs: [0, 1999, Number.NaN, "30000"],
    connectTimeoutMs: [-1],
    limits: [{ maxDepth: 1e6 }, { maxObjectBytes: "16MiB" }],
    log: [true],
    wasm: ["only for slim"],
  };
  for (const [option, values] of Object.entries(wrong)) {
    for (const value of values) {
      assert.throws(() => connect({ [option]: value }), namesIt(option));
      assert.throws(
        () => connect({ [option]: value }),
        (error) => !error.message.includes("secret"),
      );
    }
  }
  assert.throws(() => connectSlim({}), namesIt("wasm"));
});

test("a wrong option of watch throws a TypeError that names it, and nothing is asked", (t) => {
  const { cluster, requests } = wire(t);
  const wrong = {
    namespace: ["", null, ["a", ""], "..", "a/b", [undefined]],
    name: ["", null],
    labelSelector: [
      null,
      ["a=b"],
      new Map(),
      { app: "a,b" },
      { app: undefined },
      { matchExpressions: [{ key: "a", operator: "Gt" }] },
    ],
    fieldSelector: [{ a: "b" }],
    filter: ["x"],
    select: ["status", ["a..b"], [[]], [7]],
    as: ["yaml"],
    initial: [0],
    requireAll: ["yes"],
    managedFields: [1],
    from: ["text"],
    resyncMs: [0],
    signal: [{}],
  };
  for (const [option, values] of Object.entries(wrong)) {
    for (const value of values)
      assert.throws(() => cluster.watch("pods", { [option]: value }), namesIt(option));
  }
  for (const resource of ["", undefined, { plural: "pods" }, { version: "v1", plural: "../secrets" }]) {
    assert.throws(() => cluster.watch(resource), namesIt("resource"));
  }
  assert.throws(() => cluster.watch("pods", { namespaces: ["a"] }), /`namespaces`.*Did you mean `namespace`/);
  assert.throws(() => cluster.watch("pods").on("add", () => {}), /"added"/);
  assert.equal(requests.length, 0);
});

test("every form of selector, and a name, reach the server in kubectl's syntax", async (t) => {
  const { cluster, next } = wire(t);
  const matchExpressions = [
    { key: "tier", operator: "In", values: ["a", "b"] },
    { key: "env", operator: "NotIn", values: ["dev"] },
    { key: "x", operator: "Exists" },
    { key: "y", operator: "DoesNotExist" },
  ];
  const cases = [
    [{ labelSelector: "a in (b, c)" }, "a in (b, c)", null],
    [{ labelSelector: { b: "2", "k8s.io/a": "" } }, "b=2,k8s.io/a=", null],
    [
      { labelSelector: { matchLabels: { a: "1" }, matchExpressions } },
      "a=1,tier in (a,b),env notin (dev),x,!y",
      null,
    ],
    [{ name: "a,b=c", fieldSelector: "spec.nodeName=n" }, null, "metadata.name=a\\,b\\=c,spec.nodeName=n"],
  ];
  for (const [options, ...expected] of cases) {
    cluster.watch("pods", options);
    const request = (await next()).sync(1, []);
    assert.deepEqual([request.param("labelSelector"), request.param("fieldSelector")], expected);
  }
});

test("a path prefix is kept, and built-in names need no discovery", async (t) => {
  const { cluster, next } = wire(t, { url: "http://cluster.test/k8s/c-1/" });
  const paths = {
    PO: "api/v1/pods",
    endpoints: "api/v1/endpoints",
    "Deployment.v1.apps": "apis/apps/v1/deployments",
    ing: "apis/networking.k8s.io/v1/ingresses",
    netpol: "apis/networking.k8s.io/v1/networkpolicies",
    StorageClass: "apis/storage.k8s.io/v1/storageclasses",
  };
  for (const [name, path] of Object.entries(paths)) {
    cluster.watch(name);
    assert.equal((await next()).sync(1, []).url.pathname, `/k8s/c-1/${path}`);
  }
});

test("an empty list of namespaces watches nothing, whatever the kind", async (t) => {
  const { cluster, requests } = wire(t);
  for (const resource of ["pods", "nodes"]) {
    const watch = cluster.watch(resource, { namespace: [] });
    await watch.ready;
    assert.deepEqual([watch.status.state, watch.size, requests.length], ["live", 0, 0]);
  }
});
