import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually } from "../support/eventually.js";
import { importSource } from "../support/source.js";

const AGGREGATED = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

/** Every resource in the aggregated documents, by "group/version/plural". */
async function aggregated(get) {
  const found = new Map();
  for (const { metadata, versions } of [...(await get("/api")).items, ...(await get("/apis")).items]) {
    for (const { version, resources } of versions) {
      for (const { resource, responseKind, scope, singularResource, shortNames, subresources } of resources) {
        const served = (subresources ?? [])
          .filter(({ subresource }) => ["log", "scale", "status"].includes(subresource))
          .map(({ subresource, responseKind, verbs }) => `${subresource} ${responseKind.kind} ${verbs}`);
        const described = { kind: responseKind?.kind, scope, singularResource, shortNames, served };
        found.set(`${metadata.name ?? ""}/${version}/${resource}`, described);
      }
    }
  }
  return found;
}

export function discoveryCases(api) {
  const served = () => aggregated((path) => api.get(path, `${AGGREGATED},application/json`));

  it("serves each of the in-memory server's built-in kinds with the same names and scope", async () => {
    const engine = await (await importSource("server/testing/engine.ts")).startEngine();
    const expected = await aggregated(async (target) => {
      const reply = engine.request({ method: "GET", target, accept: AGGREGATED, contentType: "", body: [] });
      return new Response(await reply.read()).json();
    });
    engine.close();
    assert.ok(expected.size > 40);
    const actual = await served();
    for (const [name, described] of expected) assert.deepEqual([name, actual.get(name)], [name, described]);
  });

  it("names the aggregated form in the content type", async () => {
    const { headers } = await api.send("GET", "/apis", undefined, { accept: AGGREGATED });
    assert.equal(headers.get("content-type"), AGGREGATED);
  });

  it("answers in the older form, a document for each group version", async () => {
    assert.deepEqual((await api.get("/api")).versions, ["v1"]);
    const apps = (await api.get("/apis")).groups.find(({ name }) => name === "apps");
    assert.deepEqual(apps.preferredVersion, { groupVersion: "apps/v1", version: "v1" });
    const { groupVersion, resources } = await api.get("/apis/apps/v1");
    const { kind, namespaced, shortNames, verbs } = resources.find(({ name }) => name === "deployments");
    assert.deepEqual(
      [groupVersion, kind, namespaced, shortNames],
      ["apps/v1", "Deployment", true, ["deploy"]],
    );
    assert.ok(verbs.includes("watch"));
    assert.ok(resources.some(({ name }) => name === "deployments/status"));
  });

  it("serves a CRD's kind from its installation to its deletion, which deletes its objects", async () => {
    await api.define("gizmos", "Gizmo", {}, { shortNames: ["gz"] });
    await eventually(async () =>
      assert.deepEqual((await served()).get("example.com/v1/gizmos").shortNames, ["gz"]),
    );
    const path = `/apis/example.com/v1/namespaces/${await api.namespace()}/gizmos`;
    await api.ok("POST", path, { apiVersion: "example.com/v1", kind: "Gizmo", metadata: { name: "a" } });
    const watch = await api.watch(path);
    assert.equal((await watch.next()).type, "ADDED");

    await api.ok("DELETE", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/gizmos.example.com");
    assert.equal((await watch.take(1))[0].type, "DELETED");
    await eventually(async () => assert.equal((await fetch(api.url + path)).status, 404));
    await eventually(async () => !(await served()).has("example.com/v1/gizmos"));
  });
}
