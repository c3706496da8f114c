import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import * as kinds from "kubetide/kinds";
import { createTestServer } from "kubetide/testing";
import { startControlPlane } from "../support/control-plane.js";
import { root, tool } from "../support/processes.js";
import { createProject, linkDependency, pack, run } from "./project.js";

const { kind, NodeMetrics, PodMetrics, ...builtin } = kinds;
let project;

before(async () => {
  project = await createProject("types", ["--offline", "--ignore-scripts", (await pack()).path]);
  linkDependency(project, "vue");
});

for (const flags of [
  "--module preserve --moduleResolution bundler",
  "--module node16 --exactOptionalPropertyTypes --noUncheckedIndexedAccess",
]) {
  test(`the tarball alone types the kinds, with ${flags}`, async () => {
    const args = `--strict --noEmit --target es2022 ${flags} kinds.ts`.split(" ");
    assert.equal(await run(project, tool("tsc"), args), "");
  });
}

test("the types also hold under TypeScript 6", async () => {
  const tsc = join(root, "node_modules/typescript-6/bin/tsc");
  const args = "--strict --noEmit --skipLibCheck --target es2022 --module preserve kinds.ts".split(" ");
  assert.equal(await run(project, process.execPath, [tsc, ...args]), "");
});

test("the licence of the types is in the notices", () => {
  const notices = readFileSync(join(project, "node_modules/kubetide/dist/NOTICES.txt"), "utf8");
  assert.match(notices, /^## kubernetes-models .*\(MIT\)\n\n.*Permission is hereby granted/ms);
});

test("each built-in kind names that kind on a real server, and has a namespace just if its type says so", async (t) => {
  const plane = await startControlPlane();
  t.after(() => plane.stop());
  const declared = readFileSync(
    join(project, "node_modules/kubetide/dist/types/www/kinds/builtin.d.ts"),
    "utf8",
  );
  const served = [];
  for (const { name, preferredVersion } of [{ name: "" }, ...(await plane.request("GET", "/apis")).groups]) {
    const { resources } = await plane.request(
      "GET",
      name ? `/apis/${preferredVersion.groupVersion}` : "/api/v1",
    );
    served.push(...resources.map((each) => ({ ...each, name: name ? `${each.name}.${name}` : each.name })));
  }
  for (const [name, resource] of Object.entries(builtin)) {
    const found = served.find((each) => each.name === resource);
    assert.deepEqual(
      [found?.kind, found?.namespaced],
      [name, declared.includes(`type ${name} = Namespaced<`)],
    );
  }
});

test("what the types call certain is there at run time", async (t) => {
  const server = await createTestServer();
  t.after(() => server.close());
  const spec = { containers: [{ name: "app" }] };
  const { metadata } = server.apply({ apiVersion: "v1", kind: "Pod", metadata: { name: "web" }, spec });
  const usage = { cpu: "1m", memory: "1Mi" };
  const sample = { apiVersion: "metrics.k8s.io/v1beta1", metadata: { name: "web" } };
  server.apply({ ...sample, kind: "PodMetrics", containers: [{ name: "app", usage }] });
  server.apply({ ...sample, kind: "NodeMetrics", usage });
  const cluster = server.connect();
  async function first(resource, options) {
    const watch = cluster.watch(resource, options);
    await watch.ready;
    return watch.list()[0];
  }
  const { name, namespace, uid, resourceVersion } = metadata;
  const identity = { apiVersion: "v1", kind: "Pod", metadata: { name, namespace, uid, resourceVersion } };
  const selected = await first(kinds.Pod, { select: ["spec.containers[*].image"] });
  assert.deepEqual(selected, { ...identity, spec: { containers: [{}] } });
  assert.deepEqual(await first(kind("po"), { as: "metadata" }), { ...identity, metadata });
  assert.deepEqual((await first(PodMetrics, { pollMs: 60_000 })).containers[0].usage, usage);
  assert.deepEqual((await first(NodeMetrics, { pollMs: 60_000 })).usage, usage);
});
