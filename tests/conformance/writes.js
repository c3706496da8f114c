import assert from "node:assert/strict";
import { it } from "node:test";
import { namesOf, versionOf } from "./client.js";

export function writeCases(api) {
  it("gives a created object its identity, and returns the same on get", async () => {
    const path = await api.configMaps();
    const data = { text: 'a "quoted"\n\u2603 \u{1f30a}' };
    const { status, body } = await api.send("POST", path, {
      metadata: { generateName: "a-", uid: "mine" },
      data,
    });
    assert.deepEqual([status, body.kind, body.apiVersion, body.data], [201, "ConfigMap", "v1", data]);
    assert.match(body.metadata.name, /^a-\w{5}$/);
    assert.match(body.metadata.uid, /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/);
    assert.match(body.metadata.creationTimestamp, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
    assert.deepEqual(await api.get(`${path}/${body.metadata.name}`), body);
  });

  it("keeps every digit of a number", async () => {
    await api.define("gauges", "Gauge");
    const path = `/apis/example.com/v1/namespaces/${await api.namespace()}/gauges`;
    const spec = { readings: Array.from({ length: 100 }, (_, index) => Math.sqrt(index) / 7) };
    await api.ok("POST", path, {
      apiVersion: "example.com/v1",
      kind: "Gauge",
      metadata: { name: "a" },
      spec,
    });
    assert.deepEqual((await api.get(`${path}/a`)).spec, spec);
  });

  it("refuses bad writes with the right status, and changes nothing", async () => {
    const path = await api.configMaps({ a: {} });
    const before = await api.get(path);
    assert.equal((await api.refused(409, "POST", path, { metadata: { name: "a" } })).reason, "AlreadyExists");
    await api.refused(422, "POST", path, { metadata: {} });
    await api.refused(422, "POST", path, { metadata: { name: "b/c" } });
    await api.refused(422, "POST", path, { metadata: { name: "b", labels: { app: "not valid" } } });
    await api.refused(400, "POST", path, { metadata: { name: "b", namespace: "other" } });
    await api.refused(400, "POST", path, "{");
    await api.refused(413, "POST", path, { metadata: { name: "b" }, data: { a: "x".repeat(3 << 20) } });
    await api.refused(415, "POST", path, "{}", { "content-type": "text/csv" });
    await api.refused(400, "PUT", `${path}/a`, { metadata: { name: "b" } });
    await api.refused(404, "PATCH", `${path}/b`, {});
    await api.refused(405, "POST", "/api/v1/configmaps", { metadata: { name: "b" } });
    assert.equal((await api.refused(404, "DELETE", `${path}/b`)).message, 'configmaps "b" not found');
    assert.deepEqual((await api.get(path)).items, before.items);
  });

  it("replaces an object only at the resourceVersion that was read", async () => {
    const path = `${await api.configMaps({ a: {} })}/a`;
    const read = await api.get(path);
    const replaced = await api.ok("PUT", path, { ...read, data: { n: "1" } });
    assert.equal(replaced.metadata.uid, read.metadata.uid);
    assert.ok(BigInt(versionOf(replaced)) > BigInt(versionOf(read)));
    assert.equal((await api.refused(409, "PUT", path, { ...read, data: { n: "2" } })).reason, "Conflict");
  });

  it("merges a patch, removes on null, and writes nothing for no change", async () => {
    const path = `${await api.configMaps({ a: { keep: "1", drop: "1" } })}/a`;
    const patch = { metadata: { labels: { drop: null, add: "1" } } };
    const patched = await api.ok("PATCH", path, patch);
    assert.deepEqual(patched.metadata.labels, { keep: "1", add: "1" });
    assert.equal(versionOf(await api.ok("PATCH", path, patch)), versionOf(patched));
  });

  it("keeps status apart from the rest, and counts generations of the rest", async () => {
    await api.define("jigs", "Jig", { subresources: { status: {} } });
    const path = `/apis/example.com/v1/namespaces/${await api.namespace()}/jigs`;
    const both = (n) => ({ spec: { n }, status: { n } });
    const seen = ({ spec, status, metadata }) => [spec.n, status?.n, metadata.generation];
    const jig = { apiVersion: "example.com/v1", kind: "Jig", metadata: { name: "a" }, ...both(1) };
    assert.deepEqual(seen(await api.ok("POST", path, jig)), [1, undefined, 1]);
    assert.deepEqual(seen(await api.ok("PATCH", `${path}/a/status`, both(2))), [1, 2, 1]);
    assert.deepEqual(seen(await api.ok("PATCH", `${path}/a`, both(3))), [3, 2, 2]);
  });

  it("deletes under a precondition, and only once the finalizers are gone", async () => {
    const path = `${await api.configMaps({ a: {} })}/a`;
    await api.ok("PATCH", path, { metadata: { finalizers: ["example.com/hold"] } });
    await api.refused(409, "DELETE", path, { preconditions: { uid: "another" } });
    await api.ok("DELETE", path);
    assert.ok((await api.get(path)).metadata.deletionTimestamp);
    await api.ok("PATCH", path, { metadata: { finalizers: null } });
    await api.refused(404, "GET", path);
  });

  it("answers a delete with a Status, or for some kinds with the object", async () => {
    const namespace = await api.namespace();
    const answer = async (prefix, plural, rest = {}) => {
      const path = `${prefix}/namespaces/${namespace}/${plural}`;
      const { uid } = (await api.ok("POST", path, { metadata: { name: "a" }, ...rest })).metadata;
      const { kind, details } = await api.ok("DELETE", `${path}/a`);
      return kind === "Status" ? { ...details, uid: details.uid === uid } : kind;
    };
    const group = "coordination.k8s.io";
    const spec = { containers: [{ name: "app", image: "app" }], restartPolicy: "Never" };
    assert.deepEqual(await answer("/api/v1", "configmaps"), { name: "a", kind: "configmaps", uid: true });
    assert.deepEqual(await answer(`/apis/${group}/v1`, "leases"), {
      name: "a",
      group,
      kind: "leases",
      uid: true,
    });
    assert.equal(await answer("/api/v1", "pods", { spec }), "Pod");
    assert.equal(await answer("/api/v1", "serviceaccounts"), "ServiceAccount");
    assert.equal(await answer("/api/v1", "services", { spec: { ports: [{ port: 80 }] } }), "Service");
    assert.equal(await answer("/apis/batch/v1", "jobs", { spec: { template: { spec } } }), "Job");
  });

  it("moves a Secret's stringData into its data", async () => {
    const path = `/api/v1/namespaces/${await api.namespace()}/secrets`;
    const secret = {
      metadata: { name: "a" },
      data: { kept: "MQ==", both: "MQ==" },
      stringData: { both: "\u2603" },
    };
    await api.ok("POST", path, secret);
    const { data, stringData } = await api.ok("PATCH", `${path}/a`, { stringData: { added: "2" } });
    assert.deepEqual([data, stringData], [{ kept: "MQ==", both: "4piD", added: "Mg==" }, undefined]);
  });

  it("deletes the part of a collection that a selector picks", async () => {
    const path = await api.configMaps({ a: { old: "1" }, b: {}, c: { old: "1" } });
    await api.ok("DELETE", `${path}?labelSelector=old`);
    assert.deepEqual(namesOf(await api.get(path)), ["b"]);
  });
}
