import assert from "node:assert/strict";
import { it } from "node:test";
import { versionOf } from "./client.js";

const labels = { app: "web", tier: "front" };
const template = { metadata: { labels }, spec: { containers: [{ name: "app", image: "app:1" }] } };
const selector = {
  matchLabels: { tier: "front" },
  matchExpressions: [{ key: "app", operator: "In", values: ["web", "api"] }],
};

export function scaleCases(api) {
  /** Creates a workload of two replicas, and resolves with its path. */
  async function workload(plural, prefix = "/apis/apps/v1", spec = { selector }) {
    const path = `${prefix}/namespaces/${await api.namespace()}/${plural}`;
    await api.ok("POST", path, { metadata: { name: "web" }, spec: { replicas: 2, template, ...spec } });
    return `${path}/web`;
  }

  it("reads each workload's replicas and selector as a Scale", async () => {
    const paths = await Promise.all(
      ["deployments", "replicasets", "statefulsets"].map((plural) => workload(plural)),
    );
    const controller = await workload("replicationcontrollers", "/api/v1", { selector: labels });
    for (const path of [...paths, controller]) {
      const { name, namespace, uid, resourceVersion, creationTimestamp } = (await api.get(path)).metadata;
      assert.deepEqual(await api.get(`${path}/scale`), {
        kind: "Scale",
        apiVersion: "autoscaling/v1",
        metadata: { name, namespace, uid, resourceVersion, creationTimestamp },
        spec: { replicas: 2 },
        status: {
          replicas: 0,
          selector: path === controller ? "app=web,tier=front" : "app in (api,web),tier=front",
        },
      });
    }
  });

  it("scales by patch and by replace, and answers with the object's new version", async () => {
    const path = await workload("deployments");
    const strategic = { "content-type": "application/strategic-merge-patch+json" };
    await api.ok("PATCH", `${path}/scale`, { spec: { replicas: 4 } }, strategic);
    const patched = await api.ok("PATCH", `${path}/scale`, { spec: { replicas: 5 } });
    const { spec, metadata } = await api.get(path);
    assert.deepEqual(
      [spec.replicas, metadata.generation, metadata.resourceVersion],
      [5, 3, versionOf(patched)],
    );

    assert.deepEqual((await api.ok("PUT", `${path}/scale`, { ...patched, spec: {} })).spec, {});
    await api.refused(409, "PUT", `${path}/scale`, patched);
    await api.refused(422, "PATCH", `${path}/scale`, { spec: { replicas: -1 } });
    await api.refused(422, "PATCH", `${path}/scale`, { spec: { replicas: "3" } });
    await api.refused(405, "DELETE", `${path}/scale`);
    await api.refused(404, "GET", `${path}-2/scale`);
    assert.equal((await api.get(path)).spec.replicas, 0);
  });

  it("scales a custom resource at the paths that its CRD names, and no kind without them", async () => {
    const scale = {
      specReplicasPath: ".spec.pool.size",
      statusReplicasPath: ".status.size",
      labelSelectorPath: ".status.pods",
    };
    await api.define("herds", "Herd", { subresources: { scale } });
    const path = `/apis/example.com/v1/namespaces/${await api.namespace()}/herds`;
    const [spec, status] = [{ pool: { size: 1, name: "a" } }, { size: 7, pods: "a=b" }];
    await api.ok("POST", path, {
      apiVersion: "example.com/v1",
      kind: "Herd",
      metadata: { name: "a" },
      spec,
      status,
    });
    const scaled = await api.ok("PATCH", `${path}/a/scale`, { spec: { replicas: 3 } });
    assert.deepEqual([scaled.spec, scaled.status], [{ replicas: 3 }, { replicas: 7, selector: "a=b" }]);
    assert.deepEqual((await api.get(`${path}/a`)).spec, { pool: { size: 3, name: "a" } });
    await api.refused(404, "GET", `${await api.configMaps({ a: {} })}/a/scale`);
  });
}
