import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { connect } from "kubetide";
import { eventually } from "../support/eventually.js";
import { importSource } from "../support/source.js";

const { startDemo } = await importSource("www/demo/index.ts");

async function demoFor(t, options) {
  const demo = await startDemo(options);
  const server = createServer(demo.handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cluster = connect({ url: `http://127.0.0.1:${server.address().port}` });
  t.after(() => {
    cluster.close();
    demo.close();
    server.close().closeAllConnections();
  });
  return async (resource, watchOptions) => {
    const watch = cluster.watch(resource, watchOptions);
    await watch.ready;
    return watch;
  };
}

test("the demo has trouble to show, Events that explain it, a CRD, and pods that change", async (t) => {
  const watch = await demoFor(t);
  const pods = await watch("pods", { as: "table" });
  const showing = (word) =>
    pods.entries().find(({ cells, name }) => cells[2] === word && !name.startsWith("web")) ?? null;
  for (const [word, reason] of Object.entries({ CrashLoopBackOff: "BackOff", Pending: "FailedScheduling" })) {
    await eventually(async () => {
      const events = await watch("events", { fieldSelector: `involvedObject.uid=${showing(word).uid}` });
      return events.list().some((event) => event.reason === reason);
    });
  }
  const backups = await watch("bk", { as: "table" });
  assert.deepEqual([backups.columns[1].name, backups.size > 3], ["Status", true]);
  assert.ok((await watch("namespaces")).size > 3 && (await watch("nodes")).size > 3);
  const modified = await new Promise((resolve) => pods.on("modified", resolve));
  assert.equal(modified.object.metadata.ownerReferences[0].kind, "ReplicaSet");
});

for (const pods of [0, 2, 1000]) {
  test(`a demo of ${pods} pods has that many replicas, and the pods for them`, async (t) => {
    const watch = await demoFor(t, { pods });
    const deployments = (await watch("deployments")).list();
    assert.equal(
      deployments.reduce((sum, { spec }) => sum + spec.replicas, 0),
      pods,
    );
    assert.ok((await watch("pods")).size >= pods);
  });
}

test("a demo of an impossible size is refused", async () => {
  for (const pods of [-1, 0.5, 1e9]) await assert.rejects(startDemo({ pods }), /whole number of pods, up to/);
});
