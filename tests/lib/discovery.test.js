import assert from "node:assert/strict";
import { test } from "node:test";
import { hear, hearStates, pod, soon, wire } from "./wire.js";

function group(name, version, ...resources) {
  const verbs = ["list", "watch"];
  const describe = (kind) => ({
    resource: `${kind.toLowerCase()}s`,
    responseKind: { kind },
    scope: "Namespaced",
    verbs,
  });
  return { metadata: { name }, versions: [{ version, resources: resources.map(describe) }] };
}

async function answerDiscovery(next, ...items) {
  (await next()).json({ items: [group(undefined, "v1", "Pod")] });
  (await next()).json({ items });
}

test("a kind that comes back at another version is followed there", async (t) => {
  const { cluster, next, requests } = wire(t, { backoff: { initialMs: 60_000 } });
  const watch = cluster.watch("widget");
  const heard = hear(watch);
  hearStates(watch);
  await answerDiscovery(next, group("example.com", "v1", "Widget"));
  const stream = (await next()).sync(10, [pod("old", 1)]);
  await watch.ready;
  stream.send(["MODIFIED", pod("old", 11)], ["ERROR", { kind: "Status", code: 404 }]);
  (await next()).refuse(404);
  await answerDiscovery(next, group("example.com", "v2", "Widget"));
  (await next()).sync(20, [pod("new", 15)]);
  await soon(() => watch.status.state === "live");
  assert.deepEqual(heard, ["ADDED old initial", "MODIFIED old", "DELETED old", "ADDED new"]);
  assert.equal(requests.at(-1).url.pathname, "/apis/example.com/v2/widgets");
});

test("discovery waits through an outage, and its failures show in the status", async (t) => {
  const { cluster, next } = wire(t);
  const watch = cluster.watch("widgets");
  const errors = [];
  watch.on("error", (error) => errors.push([error.code, watch.status.state, watch.status.attempt]));
  (await next()).refuse(503);
  (await next()).refuse(503);
  await answerDiscovery(next, group("example.com", "v1", "Widget"));
  (await next()).sync(1, []);
  await watch.ready;
  assert.deepEqual(errors, [["server", "connecting", 1]]);
});

test("malformed entries and names that would leave their path are left out", async (t) => {
  const { cluster, next } = wire(t);
  const resources = cluster.resources();
  const broken = [
    null,
    7,
    { versions: "v1" },
    { metadata: { name: "a" }, versions: [{ version: "v1", resources: [null, {}] }] },
  ];
  await answerDiscovery(next, ...broken, group("..", "v1", "Thing"), group("a", "v1", "Sub/thing"));
  const pods = {
    group: "",
    version: "v1",
    plural: "pods",
    kind: "Pod",
    namespaced: true,
    shortNames: [],
    verbs: ["list", "watch"],
  };
  assert.deepEqual(await resources, [pods]);
});

test("the start of a group will do, unless a group has exactly that name", async (t) => {
  for (const [name, path] of [
    ["widgets.example", "/apis/example.com/v1/widgets"],
    ["widgets.example.co", "/apis/example.co/v1/widgets"],
  ]) {
    const { cluster, next } = wire(t);
    cluster.watch(name);
    await answerDiscovery(next, group("example.com", "v1", "Widget"), group("example.co", "v1", "Widget"));
    assert.equal((await next()).url.pathname, path);
  }
});

test("a server that has only the beta of aggregated discovery is asked for that, in a short Accept", async (t) => {
  const { cluster, next, requests } = wire(t);
  const resources = cluster.resources();
  (await next()).json({ items: [group(undefined, "v1", "Pod")] });
  (await next()).json({ groups: ["apps", "batch"].map((name) => ({ name, versions: [{ version: "v1" }] })) });
  (await next()).json({ items: [group("batch", "v1", "Job")] });
  assert.deepEqual(
    (await resources).map(({ kind }) => kind),
    ["Pod", "Job"],
  );
  assert.match(requests[2].init.headers.Accept, /v=v2beta1/);
  assert.ok(requests.every(({ init }) => init.headers.Accept.length <= 128));
});

test("discovery asks for new headers after a login redirect", async (t) => {
  const { cluster, next } = wire(t, {
    headers: ({ refresh }) => ({ Authorization: refresh ? "new" : "old" }),
  });
  hearStates(cluster.watch("widgets"));
  for (let i = 0; i < 2; i++) (await next()).respond(new Response("", { status: 302 }));
  assert.equal((await next()).init.headers.Authorization, "new");
});

test("closing during the older form of discovery gives no partial list", async (t) => {
  const { cluster, next } = wire(t);
  const resources = cluster.resources();
  (await next()).json({ items: [group(undefined, "v1", "Pod")] });
  (await next()).json({ groups: [{ name: "apps", versions: [{ version: "v1" }] }] });
  await next();
  cluster.close();
  await assert.rejects(resources, { code: "stopped" });
});

test("discovery waits as a watch does: slowly after bad JSON, and at most a day for Retry-After", async (t) => {
  const DAY = 86_400_000;
  for (const [answer, least, most] of [
    [() => new Response("{"), 1500, 3200],
    [() => new Response("", { status: 429, headers: { "retry-after": "999999" } }), DAY - 10_000, DAY],
  ]) {
    const { cluster, next } = wire(t, { backoff: {} });
    const watch = cluster.watch("widgets");
    const wait = new Promise((resolve) =>
      watch.on("error", () => resolve(watch.status.retryAt - Date.now())),
    );
    (await next()).respond(answer());
    assert.ok((await wait) >= least && (await wait) <= most, `it waits ${await wait} ms`);
  }
});

test("discovery reads only the start of an endless refusal", async (t) => {
  const { cluster, next } = wire(t);
  const resources = cluster.resources();
  const body = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(16_384)) });
  (await next()).respond(new Response(body, { status: 503 }));
  await assert.rejects(resources, { code: "server", httpStatus: 503 });
});
