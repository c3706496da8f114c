// The library's main behaviour against the oldest kube-apiserver that it supports.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { connect } from "kubetide";
import { churn, populate } from "../docs/cluster.js";
import { readPage } from "../docs/pages.js";
import { record } from "../logs/setup.js";
import { launchBrowser, openBlankPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { startKubelet } from "../support/kubelet.js";

const CONFIGMAPS = "/api/v1/namespaces/default/configmaps";
let plane;

before(async () => {
  plane = await startControlPlane({ oldServer: true });
  await populate(plane);
});

after(() => plane?.stop());

const soon = (check) => eventually(check, { timeoutMs: 90_000 });

/** A cluster, and the query of each request that it has sent. */
function open(t, options) {
  const queries = [];
  const cluster = connect({
    url: plane.url,
    backoff: { maxMs: 1000 },
    fetch(url, init) {
      queries.push(Object.fromEntries(new URL(url).searchParams));
      return fetch(url, init);
    },
    ...options,
  });
  t.after(() => cluster.close());
  return { cluster, queries };
}

/** Waits for the first state, and collects each later event as "type name". */
async function eventsOf(watch) {
  const events = [];
  for (const type of ["added", "modified", "deleted"])
    watch.on(type, ({ name }) => events.push(`${type} ${name}`));
  await watch.ready;
  await soon(() => events.length === watch.size);
  events.length = 0;
  return events;
}

const createConfigMap = (name, group) =>
  plane.request("POST", CONFIGMAPS, { metadata: { name, labels: { group } } });
const versions = (objects) =>
  objects.map(({ metadata }) => `${metadata.name} ${metadata.resourceVersion}`).sort();

async function expectEqualToServer(watch, group) {
  const { items } = await plane.request("GET", `${CONFIGMAPS}?labelSelector=group=${group}`);
  await soon(() => assert.deepEqual([watch.status.state, versions(watch.list())], ["live", versions(items)]));
}

test("it is the release that the manual names as the oldest", async () => {
  const { major, minor } = await plane.request("GET", "/version");
  assert.ok(readPage("docs/deployment.md").prose.includes(`Kubernetes ${major}.${minor} and later`));
});

test("a list of several pages is whole", async (t) => {
  await Promise.all(Array.from({ length: 1100 }, (_, index) => createConfigMap(`many-${index}`, "many")));
  const { cluster, queries } = open(t);
  const watch = cluster.watch("configmaps", { labelSelector: "group=many" });
  await expectEqualToServer(watch, "many");
  assert.deepEqual([watch.size, queries.some((query) => query.continue)], [1100, true]);
});

for (const as of ["object", "metadata", "table"]) {
  test(`a watch as ${as} gives each change in order`, async (t) => {
    const watch = open(t).cluster.watch("pods", { namespace: "team-a", as });
    const events = await eventsOf(watch);
    const name = await churn(plane);
    // The server marks a pod before it removes it, which is the second change.
    const expected = ["added", "modified", "modified", "deleted"].map((type) => `${type} ${name}`);
    await soon(() => assert.deepEqual(events, expected));
    const { kind, metadata, spec } = watch.get("web-1");
    assert.deepEqual([kind, metadata.labels.app], ["Pod", "web"]);
    if (as !== "table") assert.equal(spec?.containers[0].image, as === "object" ? "nginx" : undefined);
  });
}

test("a table has the columns and cells that kubectl prints, after a change too", async (t) => {
  const watch = open(t).cluster.watch("pods", { namespace: "team-b", as: "table" });
  await watch.ready;
  await plane.request("PATCH", "/api/v1/namespaces/team-b/pods/web-2/status", {
    status: { phase: "Failed" },
  });
  const printed = (await plane.kubectl(["get", "pods", "-n", "team-b"])).trim().split("\n");
  const firstThree = (row) => row.slice(0, 3).join();
  await soon(() =>
    assert.deepEqual(
      [watch.columns.map(({ name }) => name.toUpperCase()), ...watch.entries().map(({ cells }) => cells)].map(
        firstThree,
      ),
      printed.map((row) => firstThree(row.split(/ +/))),
    ),
  );
});

test("discovery, which is not aggregated here, finds the kinds that kubectl does", async (t) => {
  const { cluster } = open(t);
  const found = (await cluster.resources()).map(({ plural, group }) =>
    group ? `${plural}.${group}` : plural,
  );
  const listed = (await plane.kubectl(["api-resources", "-o", "name"])).trim().split("\n");
  assert.deepEqual(found.sort(), listed.sort());
  const widgets = cluster.watch("Widget");
  const events = await eventsOf(widgets);
  const widget = { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "one" } };
  await plane.request("POST", "/apis/example.com/v1/namespaces/default/widgets", widget);
  await soon(() => assert.deepEqual(events, ["added one"]));
});

test("every kind that can be watched is, by its plural alone, in a version that this release has", async (t) => {
  const { cluster } = open(t);
  const kinds = (await cluster.resources()).filter(({ verbs }) => verbs.includes("watch"));
  const watches = kinds.map(({ plural }) => [plural, cluster.watch(plural, { as: "metadata" })]);
  const notLive = () =>
    watches
      .filter(([, { status }]) => status.state !== "live")
      .map(([name, { status }]) => `${name}: ${status.error}`);
  assert.ok(kinds.length > 40);
  await soon(() => assert.deepEqual(notLive(), []));
});

test("a quiet watch, which gets no bookmark here, is live after several of its requests have ended", async (t) => {
  const { cluster, queries } = open(t, { staleAfterMs: 4000 });
  const watch = cluster.watch("configmaps", { labelSelector: "group=quiet" });
  await soon(() => queries.filter((query) => query.watch).length >= 4 && watch.status.state === "live");
  await createConfigMap("quiet", "quiet");
  await expectEqualToServer(watch, "quiet");
});

test("a restart shows as stale, and after its 410 a new list gives just what was missed", async (t) => {
  for (const name of ["kept", "changed", "removed"]) await createConfigMap(name, "restart");
  const proxy = await plane.startProxy();
  const messages = [];
  const { cluster } = open(t, { url: proxy.url, log: ({ message }) => messages.push(message) });
  const watch = cluster.watch("configmaps", { labelSelector: "group=restart" });
  const events = await eventsOf(watch);

  await plane.stopApiServer();
  await soon(() => assert.equal(watch.status.state, "stale"));
  await proxy.kill();
  await plane.startApiServer();
  await plane.request("PATCH", `${CONFIGMAPS}/changed`, { data: { a: "b" } });
  await plane.request("DELETE", `${CONFIGMAPS}/removed`);
  await createConfigMap("new", "restart");
  // This one forgets those changes.
  await plane.restartApiServer();
  await proxy.start();
  await expectEqualToServer(watch, "restart");
  assert.deepEqual(events.sort(), ["added new", "deleted removed", "modified changed"]);
  assert.match(messages.join("\n"), /410|too old|expired/i);
});

test("a log is followed through a restart of its container", async (t) => {
  const kubelet = await startKubelet(plane);
  t.after(() => kubelet.stop());
  const { app } = await kubelet.addPod({ name: "talker" });
  app.write("a", "b");
  const { texts } = record(open(t).cluster, { namespace: "default", pod: "talker", tailLines: 1 });
  await soon(() => app.followers > 0);
  await app.restart();
  app.write("c");
  await soon(() => assert.deepEqual(texts(), ["b", "(restarted) c"]));
});

test("in a browser, watches past its connections get a change by WebSocket", async (t) => {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await openBlankPage(await browser.newContext(), plane.url);
  const sockets = new Set();
  page.on("websocket", (socket) => socket.on("framereceived", () => sockets.add(socket)));
  await page.evaluate(async () => {
    const cluster = (await import("kubetide")).connect({ staleAfterMs: 600_000 });
    globalThis.watches = Array.from({ length: 9 }, (_, index) =>
      cluster.watch("configmaps", {
        labelSelector: `group=browser,!unused-${index}`,
        as: ["object", "table", "metadata"][index % 3],
      }),
    );
    await Promise.all(watches.map(({ ready }) => ready));
  });
  await createConfigMap("browser", "browser");
  const shown = () => page.evaluate(() => watches.map(({ status, size }) => `${status.state} ${size}`));
  await soon(async () => assert.deepEqual(await shown(), Array(9).fill("live 1")));
  assert.ok(sockets.size > 0);
});
