// biome-ignore-all lint/correctness/useHookAtTopLevel: this rule is React's, and these are Vue's composables
// Vue's own reactivity and renderers, in Node. portal.test.js runs the same entry in a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createTestServer } from "kubetide/testing";
import { useClusterStatus, useLive, useWatch } from "kubetide/vue";
import { createRenderer, createSSRApp, effectScope, h, nextTick, reactive, ref, withAsyncContext } from "vue";
import { renderToString } from "vue/server-renderer";
import { eventually } from "../support/eventually.js";
import { pod } from "./objects.js";

/** A server with three pods, and a cluster that records its watches. `use` runs a function in a scope. */
async function start(t) {
  const server = await createTestServer();
  server.apply([pod("a1"), pod("b1"), pod("a2", { namespace: "shop" })]);
  const real = server.connect();
  const watches = [];
  const cluster = { on: real.on, watch: (...args) => watches[watches.push(real.watch(...args)) - 1] };
  const scope = effectScope();
  t.after(() => {
    scope.stop();
    server.close();
  });
  const settle = () => nextTick().then(server.settled).then(nextTick);
  const states = () => watches.map((watch) => watch.status.state);
  return { server, real, cluster, scope, use: (run) => scope.run(run), settle, states };
}

const describe = ({ status, ready, items }) =>
  `${status.value.state} ${ready.value} [${items.value.map((pod) => pod.metadata.name)}]`;

test("a Watch and a Cluster work inside ref and reactive", async (t) => {
  const { server, real, settle } = await start(t);
  for (const wrap of [(value) => ref(value).value, (value) => reactive({ value }).value, reactive]) {
    t.mock.method(console, "warn", () => {});
    const cluster = wrap(real);
    const watch = wrap(cluster.watch("pods", reactive({ namespace: ["default"], select: ["status.phase"] })));
    await settle();
    assert.deepEqual([watch.status.state, watch.size, cluster.status.state], ["live", 2, "live"]);
    assert.equal(wrap(watch.entries())[0].object.status.phase, "Running");
    await watch.reached(wrap(server.apply(pod("a1", { image: `web:${Math.random()}` }))));
    watch.stop();
  }
});

test("useWatch takes values, refs and getters, and restarts only when their content changes", async (t) => {
  const { server, cluster, use, settle, states } = await start(t);
  const [namespace, resource, unrelated] = [ref("default"), ref("pods"), ref(0)];
  const results = use(() => [
    useWatch(ref(cluster), resource, { namespace }),
    useWatch(
      () => cluster,
      () => resource.value,
      { namespace: () => namespace.value },
    ),
    useWatch(cluster, resource, () => ({ namespace: [namespace.value], initial: unrelated.value >= 0 })),
    useWatch(cluster, resource, reactive({ namespace })),
  ]);
  const expect = (text) => assert.deepEqual(results.map(describe), Array(4).fill(text));
  await settle();
  server.apply(pod("c1"));
  unrelated.value++;
  await settle();
  expect("live true [a1,b1,c1]");
  assert.equal(states().length, 4);

  server.faults.stall();
  namespace.value = "shop";
  await nextTick();
  expect("connecting false []");
  server.faults.clear();
  await settle();
  expect("live true [a2]");
  resource.value = null;
  await nextTick();
  expect("stopped false []");
  assert.deepEqual(states(), Array(8).fill("stopped"));
  await assert.rejects(results[0].reached("1"), /needs a running watch/);
});

test("a filter follows the refs that it reads, also if it first ran on nothing", async (t) => {
  const { server, cluster, use, settle, states } = await start(t);
  const prefix = ref("x");
  const filter = (pod) => pod.metadata.name.startsWith(prefix.value) && !pod.metadata.labels.hidden;
  const result = use(() => useWatch(cluster, "pods", { namespace: "new", filter }));
  await settle();
  assert.equal(describe(result), "live true []");
  server.apply([pod("a", { namespace: "new", labels: { app: "a" } }), pod("b", { namespace: "new" })]);
  await settle();
  prefix.value = "a";
  assert.equal(describe(result), "live true [a]");

  const items = result.items.value;
  server.apply(pod("c", { namespace: "new" }));
  await settle();
  assert.equal(result.items.value, items);

  const error = t.mock.method(console, "error", () => {});
  prefix.value = "";
  assert.equal(describe(result), "live true [a]");
  assert.match(error.mock.calls[0].arguments[0], /the filter threw on b/);
  assert.deepEqual(states(), ["live"]);
});

test("everything stops with its scope, and says so", async (t) => {
  const { real, cluster, scope, use, settle, states } = await start(t);
  const shared = real.watch("pods");
  const [result, started, borrowed] = use(() => [
    useWatch(cluster, "pods"),
    useLive((signal) => cluster.watch("nodes", { signal }) && cluster.watch("pods")),
    useLive(shared),
  ]);
  await settle();
  assert.deepEqual(
    [result.items.value.length, started.value.items.length, borrowed.value.items.length],
    [3, 3, 3],
  );
  scope.stop();
  assert.deepEqual(states(), ["stopped", "stopped", "stopped"]);
  assert.deepEqual(
    [describe(result), started.value, shared.status.state],
    ["stopped false []", undefined, "live"],
  );
});

test("an outage keeps the items, and useClusterStatus tells of it", async (t) => {
  const { server, cluster, use, settle } = await start(t);
  const [result, status] = use(() => [
    useWatch(cluster, "pods", { namespace: "shop" }),
    useClusterStatus(cluster),
  ]);
  await settle();
  assert.equal(status.value.state, "live");
  server.faults.refuse(503);
  await eventually(() =>
    assert.deepEqual([describe(result), status.value.reason], ["stale true [a2]", "reconnecting"]),
  );
  server.faults.clear();
  result.retry();
  await result.reached(server.apply(pod("b2", { namespace: "shop" })));
  assert.equal(result.items.value.length, 2);
});

test("server rendering starts nothing, also after an await in setup", async (t) => {
  const { cluster, states } = await start(t);
  const Pods = {
    async setup() {
      const results = [useWatch(cluster, "pods")];
      // As a store does, outside any component.
      setImmediate(() => app.runWithContext(() => useWatch(cluster, "pods")));
      const [waiting, restore] = withAsyncContext(() => new Promise(setImmediate));
      await waiting;
      restore();
      results.push(useWatch(cluster, "pods"));
      const [live, status] = [useLive(() => cluster.watch("pods")), useClusterStatus(cluster)];
      return () => h("p", [...results.map(describe), live.value, status.value.state].join("|"));
    },
  };
  const app = createSSRApp(Pods);
  const html = await renderToString(app);
  assert.equal(html, "<p>connecting false []|connecting false []||connecting</p>");
  await new Promise(setImmediate);
  assert.deepEqual(states(), []);
});

test("a component first renders as on a server, never mixes two queries, and stops when it unmounts", async (t) => {
  const { real, cluster, settle, states } = await start(t);
  await real.watch("pods", { namespace: "default" }).ready;
  const [renders, namespace] = [[], ref("default")];
  const Pods = {
    props: ["namespace"],
    setup(props) {
      const result = useWatch(cluster, "pods", () => ({ namespace: props.namespace }));
      return () => void renders.push(`${props.namespace} ${describe(result)}`);
    },
  };
  const nothing = () => {};
  const nodes = {
    createComment: () => ({}),
    insert: nothing,
    remove: nothing,
    parentNode: nothing,
    nextSibling: nothing,
  };
  const app = createRenderer(nodes).createApp(() => h(Pods, { namespace: namespace.value }));
  app.mount({});
  await settle();
  namespace.value = "shop";
  await settle();
  assert.deepEqual([renders[0], renders.at(-1)], ["default connecting false []", "shop live true [a2]"]);
  assert.deepEqual(
    renders.filter((text) => /^shop.*a1/.test(text)),
    [],
  );
  app.unmount();
  assert.deepEqual(states(), ["stopped", "stopped"]);
});
