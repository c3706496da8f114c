// The widget says only what it knows: of health, of empty tables, and of its own freshness.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { deployment, event, namespace, pod, secret } from "./objects.js";
import {
  addTable,
  collect,
  expectColumn,
  expectLive,
  expectText,
  rewriteReplies,
  setAttributes,
} from "./page.js";
import { showTable, startSite } from "./site.js";

const browser = await launchBrowser();
after(() => browser.close());

const show = (t, objects, attributes) => showTable(t, browser, objects, attributes);
const expectNotice = (table, pattern) => expectText(table.locator("[part=notice]"), pattern);
const expectHealth = (table, states) =>
  eventually(async () =>
    assert.deepEqual(
      await table.locator("[part~=row]").evaluateAll((rows) => rows.map((row) => row.part[1])),
      states,
    ),
  );

/** Runs in the page. */
async function hasStoredRows() {
  const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  for (const { name } of await indexedDB.databases()) {
    const database = await result(indexedDB.open(name));
    for (const store of database.objectStoreNames)
      if (await result(database.transaction(store).objectStore(store).count())) return true;
  }
  return false;
}

test("an empty table speaks only for the namespaces that are live, and names the rest", async (t) => {
  const site = await startSite(t, browser);
  const crashing = pod("db", { namespace: "ops", waiting: "CrashLoopBackOff" });
  for (const object of [namespace("shop"), namespace("ops"), pod("web", { namespace: "shop" }), crashing])
    site.apply(object);
  site.faults.refuse(403, { namespace: "ops" });
  const table = await addTable(await site.open("/widget.html"), {
    resource: "pods",
    namespace: "shop,ops",
    problems: "",
  });
  await expectNotice(table, /^ Nothing is failing in namespace shop ?Nothing is known of namespace ops\. $/);
  await setAttributes(table, { filter: "db" });
  await expectNotice(table, /Nothing matches “db” in namespace shop ?Nothing is known of namespace ops/);
  await setAttributes(table, { resource: "deploy" });
  await expectNotice(table, /No deploy in namespace shop ?Nothing is known of namespace ops/);
});

test("no problems is said only of rows that are live and have a health", async (t) => {
  const { site, table } = await show(t, [pod("web"), pod("db"), secret("key", "x")], { problems: "" });
  await expectNotice(table, /No problems ?2 checked/);
  await setAttributes(table, { filter: "web" });
  await expectNotice(table, /No problems among the matches for “web” ?1 checked/);
  await setAttributes(table, { filter: "zzz" });
  await expectNotice(table, /Nothing matches “zzz”/);
  await setAttributes(table, { filter: null, resource: "secrets" });
  await expectNotice(table, /^ The health of these secrets is unknown/);
  await setAttributes(table, { resource: "pods" });
  await expectNotice(table, /No problems/);
  site.faults.refuse(503);
  await expectNotice(table, /^ Cannot tell whether there are problems now ?What was read may be out of date/);
});

test("health comes from the object, which is fetched only for the kinds that need it", async (t) => {
  const stuck = { type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded" };
  const objects = [
    deployment("fine"),
    deployment("paused", { paused: true }),
    deployment("stuck", {}, { conditions: [stuck] }),
    secret("key", "x"),
    { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings", namespace: "default" } },
    event("a", pod("web"), { type: "Normal" }),
    event("b", pod("web")),
    pod("web"),
  ];
  const { site, table } = await show(t, objects, { resource: "cm" });
  const kinds = { Secret: ["unknown"], events: ["ok", "failing"], cm: ["unknown"] };
  for (const [resource, states] of Object.entries(kinds)) {
    await setAttributes(table, { resource });
    await expectHealth(table, states);
  }
  assert.equal(await table.getByRole("img").count(), 0);
  assert.deepEqual(
    site.requests.filter(({ url, accept }) => /includeObject=Object/.test(url) || !/as=/.test(accept)),
    [],
  );

  await setAttributes(table, { resource: "deploy" });
  await expectHealth(table, ["ok", "suspended", "failing"]);
  const mark = table.getByRole("grid").getByRole("img", { name: "Failing" });
  assert.match(await mark.getAttribute("title"), /ProgressDeadlineExceeded/);
  await setAttributes(table, { problems: "" });
  await expectColumn(table, "Name", ["stuck"]);
});

test("status and its event follow the badge, and a change of rows is no news", async (t) => {
  const site = await startSite(t, browser);
  const page = await site.open("/widget.html");
  const told = await collect(page, "kubetide-status");
  const table = await addTable(page, { resource: "pods" });
  const handle = await table.elementHandle();
  const expectState = (state) =>
    eventually(async () =>
      assert.deepEqual(
        [(await told()).at(-1).state, await handle.evaluate(({ status }) => status.state)],
        [state, state],
      ),
    );
  await expectState("live");
  const count = (await told()).length;
  site.apply(pod("a"));
  await expectColumn(table, "Name", ["a"]);
  assert.equal((await told()).length, count);
  site.faults.refuse(503);
  await expectState("stale");
  await setAttributes(table, { namespace: "a/b" });
  await expectState("failed");
  assert.match(await handle.evaluate(({ status }) => status.error.message), /namespace/);
  await setAttributes(table, { namespace: "" });
  await expectState("stopped");
});

test("three objects with one uid are three rows", async (t) => {
  const site = await startSite(t, browser);
  for (const name of ["a", "b", "c"]) site.apply(pod(name));
  const page = await site.open("/widget.html");
  await page.evaluate(rewriteReplies, ['"uid":"[^"]*"', '"uid":"same"']);
  const table = await addTable(page, { resource: "pods", selected: "default/b" });
  const deleted = await collect(page, "kubetide-deleted");
  await expectLive(table);
  await expectColumn(table, "Name", ["a", "b", "c"]);
  site.remove(pod("b"));
  await expectColumn(table, "Name", ["a", "c"]);
  assert.deepEqual(
    (await deleted()).map(({ name, uid }) => [name, uid]),
    [["b", "same"]],
  );
});

test("restored rows show as loading with no banner, and count in the cluster's status", async (t) => {
  const site = await startSite(t, browser);
  site.apply(pod("a"));
  const page = await site.open("/widget.html");
  const table = page.locator("kubetide-table");
  const start = () =>
    page.evaluate(async () => {
      const { connect } = await import("/dist/index.js");
      window.cluster = connect({ persist: { key: "user" } });
      document.body.append(
        Object.assign(document.createElement("kubetide-table"), { cluster, resource: "pods" }),
      );
    });
  await start();
  await expectLive(table);
  site.faults.stall();
  await eventually(() => page.evaluate(hasStoredRows));
  // On a busy machine the library may give up waiting for the browser's storage.
  await eventually(async () => {
    await page.reload();
    await start();
    await table.getByRole("row", { name: /Running/ }).waitFor({ timeout: 5000 });
  });
  assert.deepEqual(await table.evaluate(({ status }) => [status.reason, cluster.status.reason]), [
    "restoring",
    "restoring",
  ]);
  await expectText(table.locator("[part=status]"), /^Loading/);
  assert.equal(await table.locator("[part=banner]").count(), 0);
});
