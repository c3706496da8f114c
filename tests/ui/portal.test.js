// examples/portal, served by Vite with its own configuration.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createServer } from "vite";
import { filesUnder } from "../../scripts/lib/files.js";
import { stored } from "../e2e/support/database.js";
import { launchBrowser, openPage } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { freePort, root, temporaryFolder } from "../support/processes.js";
import { assertAccessible, expectColumn, expectText, nextFrames } from "./page.js";
import { deployment, hostCluster, node, sample } from "./portal-cluster.js";

/** Resolves with the portal's address. */
async function startPortal(t, clusters) {
  if (clusters) process.env.CLUSTERS = clusters;
  else delete process.env.CLUSTERS;
  const settings = {
    cacheDir: temporaryFolder(),
    logLevel: "silent",
    server: { port: await freePort(), watch: null },
  };
  const vite = await createServer({ root: join(root, "examples/portal"), ...settings });
  t.after(() => vite.close());
  return (await vite.listen()).resolvedUrls.local[0];
}

test("the portal's page imports only Vue and kubetide's entries", () => {
  const source = filesUnder("examples/portal/src").map((path) => readFileSync(join(root, path), "utf8"));
  const imported = source.join("").match(/(?<=(from|import) ")[^"]+/g);
  assert.ok(imported.includes("kubetide/vue"));
  assert.deepEqual(
    imported.filter((name) => !/^(vue|kubetide(\/\w+)?|\.\/[\w.]+)$/.test(name)),
    [],
  );
});

test("the portal has no type error, in its scripts or its templates", () => {
  // vue-tsc needs the compiler's JavaScript API, which TypeScript 7 does not have.
  const script = 'require("vue-tsc").run(require.resolve("typescript-6/lib/tsc"))';
  const args = ["--eval", script, "--", "vue-tsc", "--project", "examples/portal", "--listFiles"];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" });
  assert.deepEqual([status, stdout.match(/.*error TS.*/g)], [0, null], stderr + stdout);
  assert.match(stdout, /FleetPage\.vue/);
});

test("the portal, in a browser", async (t) => {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const [east, west] = [await hostCluster(t), await hostCluster(t)];
  east.apply([deployment("web", 2), deployment("api", 1), node("4", "8Gi")]);
  west.apply([deployment("web", 5), node("1500m", "2Gi")]);
  const read = async (path) => (await east.fetch(path)).json();
  const podsOf = async (app) => (await read(`/api/v1/pods?labelSelector=app=${app}`)).items;
  const [[api], web] = [await podsOf("api"), await podsOf("web")];
  east.apply([
    sample(web[0], "20000000n", "100Mi"),
    sample(web[1], "15m", "51200Ki"),
    sample(api, "1", "2Gi"),
  ]);

  const url = await startPortal(t, `east=${east.url},west=${west.url}`);
  const page = await openPage(browser, url);
  const [banner, table] = [page.locator(".banner"), page.locator("kubetide-table")];
  const card = (name) => page.getByRole("article", { name });
  t.afterEach(() => {
    for (const cluster of [east, west]) cluster.faults.clear();
  });

  await t.test("a card has its Deployment's health and usage", async () => {
    await expectText(card("web"), /^webok.*CPU35mMemory150 MiBRestarts02 of 2 ready/);
    await expectText(card("api"), /CPU1Memory2 GiB/);
    assert.equal(await banner.count(), 0);
  });

  await t.test("a card names the pod that fails, and why", async () => {
    const state = { waiting: { reason: "ImagePullBackOff", message: "no such tag" } };
    const containerStatuses = [{ name: "app", ready: false, restartCount: 3, state }];
    east.apply({
      ...api,
      apiVersion: "v1",
      kind: "Pod",
      status: { phase: "Pending", conditions: [{ type: "Ready", status: "False" }], containerStatuses },
    });
    await expectText(
      card("api"),
      new RegExp(`^apifailing ?${api.metadata.name} .*no such tag.*Restarts30 of 1 ready`),
    );
    await assertAccessible(page, "the apps");
  });

  await t.test("the spinner lasts until the page shows the new scale", async () => {
    let release;
    east.held = new Promise((resolve) => (release = resolve));
    const answered = page.waitForResponse(/\/scale$/);
    await card("web").getByRole("button", { name: "Scale up" }).click();
    await (await answered).finished();
    await nextFrames(page);
    assert.equal(await card("web").getByRole("progressbar").count(), 1);
    const idle = page.waitForFunction(
      () => document.querySelector("[aria-label=web] [aria-busy=false]")?.textContent,
    );
    release();
    assert.match(await (await idle).jsonValue(), / of 3 ready/);
    assert.equal((await podsOf("web")).length, 3);
  });

  await t.test("a refused write says why", async () => {
    east.faults.refuse(403, { resource: "deployments/scale" });
    await card("web").getByRole("button", { name: "Scale down" }).click();
    await expectText(card("web").getByRole("alert"), /told to answer 403/);
    east.faults.clear();
  });

  await t.test("the table has a path and a row action", async () => {
    await expectColumn(table, "Image", ["api:1", "web:1", "web:1", "web:1"]);
    page.once("dialog", (dialog) => dialog.accept());
    await table.getByRole("button", { name: "Delete" }).first().click();
    await expectText(card("api"), /^apiok.*Restarts01 of 1 ready/);
  });

  await t.test("an outage raises the banner, until it ends", async () => {
    east.faults.refuse(503);
    await expectText(banner, /^east may be out of date.*503/);
    await expectText(page.locator(".card.old h2"), /^api web$/);
    east.faults.clear();
    await expectText(banner, /^$/);
  });

  await t.test("a reload shows the rows before the server answers, with no banner", async () => {
    east.faults.stall();
    // `persist` does not wait long for the browser's database, so a busy machine may need another reload.
    const reload = async () => {
      await page.reload();
      await card("web").getByText("3 of 3 ready").waitFor({ timeout: 5000 });
      await table.getByText("api:1").waitFor({ timeout: 5000 });
    };
    await eventually(reload, { timeoutMs: 60_000 });
    await expectText(page.locator("h1"), /stale$/);
    assert.equal(await banner.count(), 0);
    east.faults.clear();
    await expectText(page.locator("h1"), /live$/);
  });

  await t.test("a pod's link leads to its log, which is followed", async () => {
    const pod = web[0].metadata.name;
    east.writeLog({ pod }, { time: "2024-01-01T10:00:00Z", text: "<b>started</b>" });
    await table.getByRole("link", { name: pod }).click();
    await expectText(page.getByRole("log"), /^10:00:00 <b>started<\/b>$/);
    east.writeLog({ pod }, "ready");
    await expectText(page.getByRole("log"), /^10:00:00 <b>started<\/b>[\d:]+ ready$/);
  });

  await t.test("a pod with two containers opens on the first, and offers the other", async () => {
    const containers = ["app", "proxy"].map((name) => ({ name, image: name }));
    const two = { apiVersion: "v1", kind: "Pod", metadata: { name: "two" }, spec: { containers } };
    east.apply(two);
    for (const { name } of containers) east.writeLog({ pod: "two", container: name }, `from ${name}`);
    await page.goto(`${url}?pod=two`);
    await expectText(page.getByRole("log"), /^[\d:]+ from app$/);
    await expectText(page.getByRole("heading", { level: 1 }), /live/);
    await page.getByLabel("proxy").check();
    await expectText(page.getByRole("log"), /^[\d:]+ from proxy$/);
    east.remove(two);
  });

  await t.test("a Deployment's link leads to the logs of all its pods, in order of time", async () => {
    const [first, second] = web.map(({ metadata }) => metadata.name);
    east.writeLog({ pod: second }, { time: "2024-01-01T11:00:00Z", text: "between" });
    await page.goto(url);
    await page.getByRole("article", { name: "web" }).getByRole("link", { name: "Logs" }).click();
    await expectText(
      page.getByRole("log"),
      new RegExp(`${first} <b>started</b>11:00:00 ${second} between.*${first} ready$`),
    );
  });

  await t.test("the fleet counts each cluster's pods on its own node", async () => {
    await page.getByRole("link", { name: "Fleet" }).click();
    const cluster = (name) => page.getByRole("region", { name });
    await expectText(cluster("east"), /test-nodeokCPU 1 of 4 ?Memory 1 GiB of 8 GiB/);
    await expectText(cluster("west"), /test-nodeokCPU 1.25 of 1.5 ?Memory 1.3 GiB of 2 GiB/);
    west.apply(deployment("web", 1));
    await expectText(cluster("west"), /CPU 250m of 1.5/);
    west.faults.refuse(503);
    await expectText(banner, /^west may be out of date/);
    west.faults.clear();
  });

  await t.test("a cluster without metrics gets a note and no banner", async () => {
    await page.goto(`${url}?cluster=west`);
    await expectText(
      page.locator("main"),
      /live ?Usage is not available. It needs metrics-server.*CPU–.*1 of 1 ready/,
    );
    assert.equal(await banner.count(), 0);
  });

  await t.test("another site's page cannot use the proxy", async () => {
    const status = async (headers) => (await fetch(`${url}clusters/east/api`, { headers })).status;
    assert.deepEqual([await status({}), await status({ origin: "http://localhost:1" })], [200, 404]);
  });
  assert.deepEqual(page.errors, []);
});

test("the portal does no harm", async (t) => {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const east = await hostCluster(t);
  const pod = { apiVersion: "v1", kind: "Pod", metadata: { name: "db-0" } };
  east.apply([
    deployment("web", 3),
    pod,
    { apiVersion: "v1", kind: "Namespace", metadata: { name: "empty" } },
  ]);
  const url = await startPortal(t, `east=${east.url}`);
  const page = await openPage(browser, url);
  const [main, card] = [page.locator("main"), page.getByRole("article", { name: "web" })];
  const read = async (path) => (await east.fetch(path)).json();
  const replicas = async () => (await read("/apis/apps/v1/namespaces/default/deployments/web")).spec.replicas;
  await expectText(card, /3 of 3 ready/);

  /** From now on the page hears nothing of the cluster, until the result is called or the test ends. */
  function fallBehind(t) {
    let release;
    east.held = new Promise((resolve) => (release = resolve));
    t.after(() => release());
    return release;
  }

  await t.test("a restored card does not scale from its stored count", async (t) => {
    await eventually(async () => assert.match(String(await stored(page)), /Deployment/));
    const catchUp = fallBehind(t);
    east.apply(deployment("web", 12));
    const reload = () =>
      page.reload().then(() => card.getByText("3 of 3 ready").waitFor({ timeout: 10_000 }));
    await eventually(reload, { timeoutMs: 60_000 });
    const answered = page.waitForResponse(/\/scale$/);
    await card.getByRole("button", { name: "Scale up" }).click();
    await answered;
    assert.equal(await replicas(), 12);
    await expectText(card.getByRole("alert"), /has changed.*Nothing was written/);
    catchUp();
    await expectText(card, /12 of 12 ready/);
    await card.getByRole("button", { name: "Scale up" }).click();
    await eventually(async () => assert.equal(await replicas(), 13));
  });

  await t.test("Delete spares a new pod of the same name", async (t) => {
    const row = page.getByRole("row", { name: /db-0/ });
    await row.waitFor();
    fallBehind(t);
    const path = "/api/v1/namespaces/default/pods/db-0";
    await east.fetch(path, { method: "DELETE" });
    const { uid } = east.apply(pod).metadata;
    page.on("dialog", (dialog) => dialog.accept());
    const answered = page.waitForResponse(/\/db-0$/);
    await row.getByRole("button", { name: "Delete" }).click();
    await answered;
    assert.equal((await read(path)).metadata.uid, uid);
  });

  await t.test("a card counts no restarts from pods that it has not heard of", async (t) => {
    const fresh = await openPage(browser, "about:blank");
    t.after(() => fresh.close());
    const failing = { name: "app", ready: true, restartCount: 7, state: { running: {} } };
    const [first] = (await read("/api/v1/pods?labelSelector=app=web")).items;
    east.apply({ ...pod, ...first, status: { ...first.status, containerStatuses: [failing] } });
    // The page's first list of whole pods is the one for the restarts. It gets no answer.
    let lists = 0;
    await fresh.route(/\/pods\?/, (route) => {
      const request = route.request();
      if (/metrics/.test(request.url()) || /Table/.test(request.headers().accept) || lists++ > 0)
        return route.continue();
    });
    await fresh.goto(url);
    await fresh.locator(".card .pods a").first().waitFor();
    assert.match(await fresh.locator(".card").textContent(), /Restarts–/);
  });

  for (const [name, query, expected] of [
    ["list", "namespace=shop,default", /"shop,default" is not a namespace's name.*one at a time/],
    ["blank", "namespace=", /"" is not a namespace's name/],
    ["missing", "namespace=shpo", /east has no namespace "shpo"/],
    ["cluster", "cluster=prod", /has no cluster "prod"/],
    ["empty", "namespace=+empty+", /This namespace has no Deployments/],
  ]) {
    await t.test(`the address ?${query} says what is so`, async () => {
      await page.goto(`${url}?${query}`);
      await expectText(main, expected);
      assert.equal(await card.count(), 0);
      if (name !== "empty") assert.doesNotMatch(await main.textContent(), /no Deployments/);
    });
  }
  assert.deepEqual(page.errors, []);
});

test("with no CLUSTERS it hosts two demo clusters that take writes", async (t) => {
  const url = await startPortal(t);
  for (const name of ["east", "west"]) {
    const reply = await fetch(
      `${url}clusters/${name}/apis/apps/v1/namespaces/default/deployments/web/scale`,
      {
        method: "PATCH",
        headers: { "content-type": "application/merge-patch+json" },
        body: JSON.stringify({ spec: { replicas: 7 } }),
      },
    );
    assert.equal((await reply.json()).spec.replicas, 7);
  }
});

test("the proxy ends a watch whose connection to the cluster breaks", async (t) => {
  const east = await hostCluster(t);
  east.apply(node("1", "1Gi"));
  const url = await startPortal(t, `east=${east.url}`);
  const reply = await fetch(`${url}clusters/east/api/v1/nodes?watch=1`);
  east.faults.drop();
  let hasEnded = false;
  void Promise.allSettled([reply.text()]).then(() => (hasEnded = true));
  await eventually(() => assert.ok(hasEnded));
});
