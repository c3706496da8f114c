// What every live thing promises, run against each of them.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { problems, related } from "kubetide/kube";
import { followLog } from "kubetide/logs";
import { groupBy, merge, windowOf } from "kubetide/query";
import { eventually } from "../support/eventually.js";
import { pod, serverFor } from "../testing/setup.js";

const WEB = { namespace: "default", pod: "web" };
const web = (labels = {}) =>
  pod(
    "web",
    { namespace: "default", labels },
    {
      spec: { containers: [{ name: "app" }] },
      status: {
        phase: "Running",
        conditions: [{ type: "PodScheduled", status: "False", message: labels.step }],
        containerStatuses: [{ name: "app", state: { running: {} } }],
      },
    },
  );
const pods = (cluster) => cluster.watch("pods", { namespace: "default" });
const labelOf = (entry) => entry?.object?.metadata.labels.step;

/** `shows` gives the last step that a thing's value shows. */
const THINGS = {
  "a watch": { start: pods, shows: ({ entries }) => labelOf(entries[0]) },
  "a watch of two namespaces": {
    start: (cluster) => cluster.watch("pods", { namespace: ["default", "other"] }),
    shows: ({ entries }) => labelOf(entries[0]),
  },
  "a log": { start: (cluster) => followLog(cluster, WEB), shows: ({ lines }) => lines.at(-1)?.text },
  "a workload's log": {
    start: (cluster) => followLog(cluster, { namespace: "default", labelSelector: "step" }),
    shows: ({ lines }) => lines.at(-1)?.text,
  },
  "a query": {
    start: (cluster) => groupBy(pods(cluster), "metadata.labels.step"),
    shows: (groups) => groups.keys()[0],
  },
  "a window": {
    start: (cluster) => windowOf(pods(cluster), { sort: "metadata.labels.step", limit: 1 }),
    shows: ({ rows }) => labelOf(rows[0]),
  },
  "a merge": {
    start: (cluster) => merge({ pods: pods(cluster), services: cluster.watch("services") }),
    shows: (merged) => labelOf(merged.entries()[0]),
  },
  "a tree": { start: (cluster) => related(cluster, web()), shows: ({ root }) => labelOf(root) },
  "a list of problems": {
    start: (cluster) => problems(cluster),
    shows: ({ items }) => /(\w+)\.$/.exec(items[0]?.reason ?? "")?.[1],
  },
};

/** No try comes by itself during a test. */
const PATIENT = { backoff: { initialMs: 600_000 } };
const soon = (check) => eventually(check, { intervalMs: 2 });
const summary = ({ state, reason, error }) => [state, reason, error?.code].filter(Boolean).join(" ");

for (const [name, { start, shows }] of Object.entries(THINGS)) {
  async function setUp(t, { options = PATIENT, before } = {}) {
    const server = await serverFor(t);
    const step = (step) => {
      server.apply(web({ step }));
      server.writeLog(WEB, step);
    };
    step("one");
    before?.(server);
    const cluster = server.connect(options);
    const thing = start(cluster);
    const values = [];
    thing.subscribe((value) => values.push({ value, status: value.status, shown: shows(value) }));
    return { server, cluster, thing, values, step, heardAtOnce: [...values] };
  }

  describe(name, { timeout: 120_000 }, () => {
    test("tells a subscriber at once, and of each change, and is live only with its data shown", async (t) => {
      const { server, thing, values, step, heardAtOnce } = await setUp(t);
      assert.deepEqual(
        heardAtOnce.map(({ value }) => [summary(value.status), value.ready]),
        [["connecting", false]],
      );
      await server.settled();
      await thing.ready;
      assert.equal(thing.status, thing.status);
      assert.equal(values.find(({ status }) => status.state === "live").shown, "one");
      step("two");
      await server.settled();
      const { value, shown } = values.at(-1);
      assert.deepEqual([summary(value.status), value.ready, shown], ["live", true, "two"]);
      assert.ok(values.every(({ value, status }) => Object.isFrozen(value) && !status.reason));
    });

    test("reports a subscriber that throws, and harms nobody", async (t) => {
      const reported = t.mock.method(console, "error", () => {});
      const { server, thing, step } = await setUp(t);
      const unsubscribe = thing.subscribe(() => assert.fail("thrown on purpose"));
      assert.equal(reported.mock.calls[0].arguments[1].message, "thrown on purpose");
      let shown;
      thing.subscribe((value) => (shown = shows(value)));
      step("two");
      await server.settled();
      assert.equal(shown, "two");
      unsubscribe();
      const count = reported.mock.callCount();
      thing.stop();
      assert.equal(reported.mock.callCount(), count);
      assert.throws(() => thing.subscribe(), { name: "TypeError", message: /`run` must be a function/ });
    });

    test("runs no subscriber inside another, and tells nothing after stopped", async (t) => {
      const { server, thing, values } = await setUp(t);
      let depth = 0;
      const depths = new Set();
      for (const stops of [true, false]) {
        thing.subscribe(({ status }) => {
          depths.add(++depth);
          if (stops && status.state === "live") thing.stop();
          depth--;
        });
      }
      await server.settled();
      assert.deepEqual([[...depths], values.at(-1).status.state], [[1], "stopped"]);
    });

    for (const [how, retry] of [
      ["its own retry()", ({ thing }) => thing.retry()],
      ["cluster.retry()", ({ cluster }) => cluster.retry()],
    ]) {
      test(`has a reason in an outage, waits to be ready, and is woken by ${how}`, async (t) => {
        const world = await setUp(t, { before: (server) => server.faults.refuse(503) });
        const { server, thing, values } = world;
        await server.settled();
        assert.equal(summary(values.at(-1).status), "connecting reconnecting server");
        assert.ok(thing.status.retryAt > Date.now() + 60_000);
        server.faults.clear();
        retry(world);
        await soon(() => assert.deepEqual([summary(thing.status), values.at(-1).shown], ["live", "one"]));
        await thing.ready;
      });

      test(`rejects ready on a refusal, and recovers by ${how}`, async (t) => {
        const world = await setUp(t, { before: (server) => server.faults.refuse(403) });
        const { server, thing, values } = world;
        await assert.rejects(thing.ready, { code: "forbidden" });
        await server.settled();
        assert.equal(summary(values.at(-1).status), "connecting refused forbidden");
        server.faults.clear();
        retry(world);
        // What is made of several kinds is live from the first that is allowed, and names the others.
        await soon(() => assert.deepEqual(values.at(-1).value.refused ?? [], []));
        await soon(() => assert.equal(summary(values.at(-1).status), "live"));
        assert.deepEqual([values.at(-1).value.ready, values.at(-1).shown], [true, "one"]);
      });
    }

    test("is stale with a reason after a break, and keeps what it shows", async (t) => {
      const { server, values } = await setUp(t);
      await server.settled();
      server.faults.refuse(503);
      server.faults.drop();
      await soon(() => assert.match(summary(values.at(-1).status), /^stale reconnecting/));
      assert.deepEqual([values.at(-1).value.ready, values.at(-1).shown], [true, "one"]);
    });

    test("gives up after backoff.maxRetries, with a reason", async (t) => {
      const options = { backoff: { initialMs: 1, maxRetries: 2 } };
      const { thing, values } = await setUp(t, { options, before: (server) => server.faults.refuse(503) });
      await assert.rejects(thing.ready, { code: "server", retrying: false });
      await soon(() => assert.equal(summary(values.at(-1).status), "failed refused server"));
      assert.equal(thing.status.attempt, 3);
    });

    for (const [how, stop] of [
      ["stop()", ({ thing }) => thing.stop()],
      ["Symbol.dispose", ({ thing }) => thing[Symbol.dispose]()],
      ["cluster.close()", ({ cluster }) => cluster.close()],
    ]) {
      test(`ends for good by ${how}, twice too`, async (t) => {
        const world = await setUp(t);
        const { server, thing, values, step } = world;
        await server.settled();
        stop(world);
        const count = values.length;
        stop(world);
        thing.retry();
        step("two");
        await server.settled();
        assert.deepEqual(
          [summary(thing.status), summary(values.at(-1).status), values.length],
          ["stopped", "stopped", count],
        );
        const late = [];
        thing.subscribe((value) => late.push([value.status.state, value.ready, shows(value)]));
        assert.deepEqual(late, [["stopped", true, "one"]]);
      });
    }

    test("rejects ready if it is stopped first", async (t) => {
      const { thing } = await setUp(t);
      thing.stop();
      await assert.rejects(thing.ready, { code: "stopped", message: /stopped before it was ready/ });
    });

    test("becomes ready under fake timers that replace queueMicrotask", async (t) => {
      t.mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
      const { server, cluster } = await setUp(t);
      await server.settled();
      const faked = t.mock.method(globalThis, "queueMicrotask", () => {});
      const thing = start(cluster);
      let isReady = false;
      thing.ready.then(() => (isReady = true));
      await server.settled();
      faked.mock.restore();
      assert.deepEqual([isReady, thing.status.state], [true, "live"]);
    });
  });
}
