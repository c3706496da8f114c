// A watch that is fed from a wider one must show what the real server gives for its own query.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { connect } from "kubetide";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { newNamespace } from "./support/objects.js";

const plane = await startControlPlane();
after(() => plane.stop());

const [here, there] = [await newNamespace(plane), await newNamespace(plane)];
const { namespace } = here;
await here.pods.add("web-1", { labels: { app: "web", rank: "1" } });
await here.pods.add("web-2", { labels: { app: "web", rank: "7", "example.com/x": "" } });
await here.pods.add("bare");
await there.pods.add("web-1", { labels: { app: "web" } });

const WIDER = [{}, { as: "table", managedFields: true }];
const NARROWER = [
  { namespace },
  { namespace: [here.namespace, there.namespace], managedFields: false, labelSelector: "app" },
  { name: "web-1" },
  { namespace, name: "absent" },
  ...["app=web", "app!=web", "app in (db, web),rank>3", "app notin (web)", "!app", "example.com/x="].map(
    (labelSelector) => ({ labelSelector }),
  ),
  { namespace, as: "metadata" },
  { labelSelector: { app: "web" }, select: ["spec.containers.image", "metadata.labels", "status.message"] },
];
const FROM_TABLES = [
  { namespace, managedFields: true },
  { namespace, as: "table" },
  { name: "web-1", as: "table", select: ["metadata.labels"] },
];

function cluster(t) {
  const asked = [];
  const counted = (url, init) => asked.push(url) && fetch(url, init);
  const connected = connect({ url: plane.url, fetch: counted });
  t.after(() => connected.close());
  return { watch: (options) => connected.watch("pods", options), asked };
}

/** The objects that a plain request gives. */
async function listed({ namespace, name, labelSelector = "" }) {
  const query = new URLSearchParams({ labelSelector, fieldSelector: name ? `metadata.name=${name}` : "" });
  const { items } = await plane.request(
    "GET",
    `/api/v1${namespace ? `/namespaces/${namespace}` : ""}/pods?${query}`,
  );
  return items.map(({ metadata: { managedFields, ...metadata }, ...rest }) => ({
    apiVersion: "v1",
    kind: "Pod",
    metadata,
    ...rest,
  }));
}

function record(watch) {
  const heard = [];
  watch.on("event", ({ type, object, initial }) => initial || heard.push([type, object]));
  // The fifth cell is an age.
  const shown = () => watch.entries().map(({ object, cells }) => [object, cells?.toSpliced(4, 1)]);
  return { watch, heard, shown };
}

test("its objects, cells and events are those of a watch of its own, and it asks for nothing", async (t) => {
  const cases = [];
  for (const wide of WIDER) {
    const shared = cluster(t);
    await shared.watch(wide).ready;
    for (const options of [...NARROWER, ...(wide.as ? FROM_TABLES : [])]) {
      const [fed, own] = [record(shared.watch(options)), record(cluster(t).watch(options))];
      cases.push({ options, fed, own, asked: shared.asked });
    }
  }
  await Promise.all(cases.flatMap(({ fed, own }) => [fed.watch.ready, own.watch.ready]));
  const compare = async () => {
    for (const { options, fed, own } of cases) {
      const name = JSON.stringify(options);
      assert.deepEqual([fed.shown(), fed.watch.columns], [own.shown(), own.watch.columns], name);
      const isPlain = !options.as && !options.select && !("managedFields" in options);
      if (isPlain) assert.deepEqual(fed.watch.list(), await listed(options), name);
      // Several namespaces have no common order.
      if (!Array.isArray(options.namespace)) assert.deepEqual(fed.heard, own.heard, name);
    }
  };
  await compare();

  await here.pods.label("web-1", { app: "db" });
  await here.pods.label("bare", { app: "web", rank: "9" });
  await here.pods.setStatus("web-2", { message: "é🌊" });
  await here.pods.patch("web-2", { metadata: { annotations: { note: "outside the selection" } } });
  await here.pods.remove("web-2");
  await there.pods.add("web-3", { labels: { app: "web" } });
  await eventually(compare);

  assert.ok(cases.some(({ fed }) => fed.heard.some(([type]) => type === "DELETED")));
  const ownRequests = cases
    .flatMap(({ asked }) => asked)
    .filter((url) => /namespaces|labelSelector|%3D[wa]/.test(url));
  assert.deepEqual(ownRequests, []);
});
