// A watch that is fed from a wider one. tests/e2e/narrower.test.js holds its answers to a real server's.
import assert from "node:assert/strict";
import { test } from "node:test";
import { hear, hearStates, names, pod, soon, wire } from "./wire.js";

const web = (name, version, more) => pod(name, version, { metadata: { labels: { app: "web" } }, ...more });
const PODS = [web("a", 1), pod("b", 2), web("c", 3, { namespace: "other" })];

const LEFT_TO_THE_SERVER = {
  "another namespace": [{ namespace: "ns" }, { namespace: "other" }],
  "all namespaces": [{ namespace: "ns" }, {}],
  "a field other than the name": [{}, { fieldSelector: "status.phase=Running" }],
  "a name that needs an escape": [{}, { name: "a,b" }],
  "a name outside the wider one's fields": [{ fieldSelector: "spec.nodeName=n" }, { name: "a" }],
  "a selector that lacks one of the wider one's terms": [
    { labelSelector: "b" },
    { labelSelector: "a in (x,b,c)" },
  ],
  "a selector that a server refuses": [{}, { labelSelector: "app=not valid" }],
  "labels that the wider one has dropped": [{ select: ["spec"] }, { select: ["spec"], labelSelector: "app" }],
  "a field that it has dropped": [{ select: ["spec.nodeName"] }, { select: ["spec"] }],
  "a whole object, from metadata": [{ as: "metadata" }, { name: "a" }],
  "every version, from one that ignores some": [{ select: ["metadata"] }, { as: "metadata" }],
  managedFields: [{}, { managedFields: true }],
  cells: [{}, { as: "table" }],
  "lists alone": [{}, { watch: false }],
  "lists of its own": [{}, { resyncMs: 60_000 }],
  "the rest of a cut list": [{ watch: false, limit: 3 }, { namespace: "ns" }],
};

for (const [what, [wide, narrow]] of Object.entries(LEFT_TO_THE_SERVER)) {
  test(`the server is asked for ${what}`, async (t) => {
    const { cluster, live, next } = wire(t);
    await live(PODS, wide);
    const watch = cluster.watch("pods", narrow);
    assert.ok((await next()).param("limit") > 1);
    assert.equal(watch.size, 0);
  });
}

test("a kind that may be cluster-wide is asked for a namespace", async (t) => {
  const { cluster, next } = wire(t);
  const kind = { group: "example.com", version: "v1", plural: "things" };
  const all = cluster.watch(kind);
  (await next()).sync(10, []);
  await all.ready;
  cluster.watch(kind, { namespace: "ns" });
  assert.match((await next()).url.pathname, /namespaces\/ns/);
});

/** A live watch of all pods, and one of the web pods in "ns" that is fed from it. */
async function fed(t) {
  const link = wire(t);
  const { watch: wider, stream } = await link.live(PODS);
  const watch = link.cluster.watch("pods", { namespace: "ns", labelSelector: "app=web" });
  const heard = hear(watch);
  await watch.ready;
  assert.deepEqual([heard.splice(0), watch.status.loaded, link.requests.length], [["ADDED a initial"], 1, 1]);
  return { ...link, wider, stream, watch, heard, states: hearStates(watch) };
}

test("it follows the wider one's changes, with no request", async (t) => {
  const { stream, watch, heard, requests } = await fed(t);
  stream.send(
    ["MODIFIED", web("b", 11)],
    ["MODIFIED", pod("a", 12)],
    ["DELETED", web("c", 13, { namespace: "other" })],
  );
  await watch.reached("13");
  assert.deepEqual([heard, names(watch), requests.length], [["ADDED b", "DELETED a"], ["b"], 1]);
});

for (const call of ["stop", "pause"]) {
  test(`after the wider one's ${call} it goes on from the same version, and stays live`, async (t) => {
    const { wider, watch, next, states } = await fed(t);
    wider[call]();
    const check = await next();
    assert.deepEqual([check.param("limit"), check.param("labelSelector")], ["1", "app=web"]);
    check.sample(10, [PODS[0]]);
    const own = await next();
    assert.equal(own.param("resourceVersion"), "10");
    own.send(["ADDED", web("d", 11)]);
    await soon(() => watch.size === 2);
    assert.deepEqual(states, ["live"]);
  });
}

test("when the wider one breaks it is stale, and the wider one's refusal is not its own", async (t) => {
  const { wider, stream, watch, nextFor, next, requests, states } = await fed(t);
  stream.cut();
  await soon(() => requests.length === 3);
  assert.equal(watch.status.state, "stale");
  const asked = [await next(), await next()];
  const isOwn = ({ url }) => url.pathname.includes("/namespaces/ns/");
  asked.find((request) => !isOwn(request)).refuse(403, "forbidden", { "retry-after": "600" });
  asked.find(isOwn).sample(10, [PODS[0]]);
  (await nextFor("ns"))[0].open();
  await soon(() => watch.status.state === "live");
  assert.deepEqual(
    [wider.status.reason, watch.status.error, states],
    ["refused", undefined, ["live", "stale", "live"]],
  );
});

test("one that is still loading feeds nothing", async (t) => {
  const { cluster, next } = wire(t);
  const wider = cluster.watch("pods");
  (await next()).beginList(PODS);
  await soon(() => wider.size > 0);
  cluster.watch("pods", { namespace: "ns" });
  assert.equal((await next()).param("limit"), "1000");
});

test("its snapshot's rows give way to the wider one's, by the net change", async (t) => {
  const options = { namespace: "ns" };
  const from = (await wire(t).live([pod("b", 2), pod("gone", 4)], options)).watch.snapshot();
  const { cluster, live, requests } = wire(t);
  await live(PODS);
  const watch = cluster.watch("pods", { ...options, from });
  const heard = hear(watch);
  await watch.ready;
  assert.deepEqual([heard, requests.length], [["DELETED gone", "ADDED a"], 1]);
});

test("two that stop together leave no request behind", async (t) => {
  const { wider, watch, stream, requests } = await fed(t);
  wider.stop();
  watch.stop();
  await soon(() => stream.cancelled);
  await new Promise((resolve) => setTimeout(resolve, 20));
  assert.equal(requests.length, 1);
});
