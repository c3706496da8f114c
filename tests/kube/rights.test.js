// `related` and `problems` for a user who is refused something. related.test.js does this with real roles.
import assert from "node:assert/strict";
import { test } from "node:test";
import { problems, related } from "kubetide/kube";
import { fakeClock } from "../support/clock.js";
import { serverFor } from "../testing/setup.js";
import { object } from "./objects.js";

const SPEC = { replicas: 1, selector: { matchLabels: { app: "a" } } };
const WHOLE = { spec: SPEC, status: { replicas: 1, updatedReplicas: 1, availableReplicas: 1 } };
const web = object("ReplicaSet/web", [], WHOLE);
const podIn = (state) =>
  object("Pod/p", ["ReplicaSet/web"], {
    status: { phase: "Running", containerStatuses: [{ name: "app", state, ready: Boolean(state.running) }] },
  });

const ANSWERS = {
  problems: { start: (cluster) => problems(cluster), cause: ({ items }) => items[0]?.cause.name },
  related: { start: (cluster) => related(cluster, web), cause: ({ root }) => root.cause?.name },
};

for (const [name, { start, cause }] of Object.entries(ANSWERS)) {
  for (const [status, code] of [
    [401, "unauthorized"],
    [403, "forbidden"],
  ]) {
    test(`${name} rejects ready after a ${status}, though the cluster holds what it read before`, async (t) => {
      const server = await serverFor(t);
      server.apply(web);
      const cluster = server.connect();
      start(cluster).subscribe(() => {});
      await server.settled();
      server.faults.refuse(status);
      await server.settled();
      const later = start(cluster);
      later.subscribe(() => {});
      await assert.rejects(later.ready, { code });
    });
  }

  test(`${name} polls for a role that may only list, says so, and stays live`, async (t) => {
    const server = await serverFor(t);
    const clock = fakeClock({ stepMs: 1000, settle: () => server.settled() });
    t.after(clock.restore);
    server.apply([web, podIn({ terminated: { exitCode: 1 } })]);
    server.faults.refuse(403, { verb: "watch" });
    const answer = start(server.connect());
    await server.settled();
    const { state, pollMs } = answer.status;
    assert.deepEqual([state, pollMs, answer.refused, cause(answer)], ["live", 15_000, [], "p"]);

    const states = new Set();
    answer.subscribe(({ status }) => states.add(status.state));
    server.apply(podIn({ running: {} }));
    await clock.pass(16_000);
    assert.equal(cause(answer), undefined);
    await clock.pass(30_000);
    assert.deepEqual([...states], ["live"]);
  });
}
