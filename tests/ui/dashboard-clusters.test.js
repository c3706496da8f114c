// Every request, link and copied command names its cluster. Two real control planes, the real kubectl.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { ask, clusterInfo, openSocket, startCommand } from "../cli/command.js";
import { editKubeconfig } from "../cli/kubeconfig.js";
import { inStore } from "../e2e/support/database.js";
import { launchBrowser, openPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { freePort, root, startProcess, temporaryFolder } from "../support/processes.js";
import { expectParameter, visibleText, workload } from "./dashboard-page.js";
import { pod } from "./objects.js";
import { assertAccessible, expectColumn, expectLive, expectText } from "./page.js";

const [prod, staging, browser] = await Promise.all([
  startControlPlane(),
  startControlPlane(),
  launchBrowser(),
]);
after(() => Promise.all([browser.close(), prod.stop(), staging.stop()]));

const DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments";
const VIEW = "?resource=deployments&namespace=default";
const DETAILS = `${VIEW}&selected=default/web`;
const [PROD_ROWS, STAGING_ROWS] = [
  ["in-prod", "web"],
  ["in-staging", "web"],
];
const PATH = `${dirname(prod.kubectlPath)}:${process.env.PATH}`;

// Both have a Deployment "web". alice may read Deployments, and not the Namespace kube-system.
for (const [name, plane] of Object.entries({ prod, staging })) {
  await plane.request("POST", DEPLOYMENTS, workload("Deployment", `in-${name}`));
  await plane.request("POST", DEPLOYMENTS, workload("Deployment", "web", { app: `web-of-${name}` }));
  await plane.kubectl(["create", "role", "reader", "--verb=get,list,watch", "--resource=deployments"]);
  await plane.kubectl(["create", "rolebinding", "alice", "--role=reader", "--user=alice"]);
}

/** Writes a kubeconfig with a context for each `name: [plane, user, more of the user]`. The first is current. */
function kubeconfig(contexts, file = join(temporaryFolder(), "config")) {
  const config = { apiVersion: "v1", kind: "Config", clusters: [], users: [], contexts: [] };
  for (const [name, [plane, user = "admin", more]] of Object.entries(contexts)) {
    const { cluster } = JSON.parse(readFileSync(plane.users[user].kubeconfig, "utf8")).clusters[0];
    config.clusters.push({ name, cluster });
    config.users.push({ name: `${user}@${name}`, user: { token: plane.users[user].token, ...more } });
    config.contexts.push({ name, context: { cluster: name, user: `${user}@${name}` } });
    config["current-context"] ??= name;
  }
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(config));
  return file;
}

/** One port, on which each `run` or `runProxy` takes the place of the last. */
async function onePort(t) {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  let running;
  const stop = () => running?.kill("SIGTERM");
  t.after(stop);
  return {
    origin,
    stop,
    async run(args, KUBECONFIG, cwd) {
      await stop();
      running = await startCommand(["--no-open", `--port=${port}`, ...args], { PATH, KUBECONFIG }, cwd);
    },
    async runProxy(plane, user = "admin") {
      await stop();
      const flags = [`--kubeconfig=${plane.users[user].kubeconfig}`, `--port=${port}`, `--www=${root}`];
      running = startProcess(plane.kubectlPath, ["proxy", ...flags]);
      await running.until(() => running.output().includes("Starting to serve"));
    },
  };
}

/** The page also has `requests`, the URL of each fetch and WebSocket. */
async function open(t, url) {
  const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
  const requests = [];
  context.on("request", (request) => requests.push(request.url()));
  context.on("page", (page) => page.on("websocket", (socket) => requests.push(socket.url())));
  const page = await openPage(context, url);
  t.after(async () => {
    await context.close();
    assert.deepEqual(page.errors, []);
  });
  return Object.assign(page, { requests });
}

async function expectRows(page, names) {
  await expectColumn(page, "Name", names).catch(async (cause) => {
    throw new Error(`${page.url()} shows: ${await visibleText(page)}`, { cause });
  });
  await expectLive(page);
}

async function expectOnlyNotice(page, pattern) {
  await expectText(page.locator("main"), pattern);
  assert.equal(await page.locator("kubetide-table, kt-detail, [part=status]").count(), 0);
}

/** Copies the command that holds `words`, and runs it in another folder, where kubectl's default is `KUBECONFIG`. */
async function runCopied(page, words, KUBECONFIG) {
  await page.getByRole("button", { name: words }).first().click();
  await expectText(page.locator("kt-summary .outcome"), /Copied/);
  const command = await page.evaluate(() => navigator.clipboard.readText());
  const HOME = temporaryFolder();
  return (await promisify(execFile)("sh", ["-c", command], { cwd: HOME, env: { PATH, HOME, KUBECONFIG } }))
    .stdout;
}

for (const user of ["admin", "alice"]) {
  test(`${user}'s tab says that its cluster is gone, never shows the next one, and recovers by itself`, async (t) => {
    const port = await onePort(t);
    const both = kubeconfig({ prod: [prod, user], staging: [staging, user] });
    await port.run(["--context=prod"], both);
    const page = await open(t, `${port.origin}/${DETAILS}`);
    await expectRows(page, PROD_ROWS);
    await expectText(page.locator("kt-summary"), /rollout undo/);
    const answered = [];
    page.on("response", (reply) => reply.ok() && answered.push(new URL(reply.url()).pathname));

    await port.run(["--context=staging"], both);
    await expectOnlyNotice(page, /The cluster of “prod” is gone from this address.*Open it in staging/);
    assert.deepEqual(
      answered.filter((path) => path.includes("deployments")),
      [],
    );
    await assertAccessible(page, "gone");
    await port.run(["--context=prod"], both);
    await expectRows(page, PROD_ROWS);

    await port.run([], kubeconfig({ prod: [staging, user] }));
    await expectOnlyNotice(page, /The cluster of “prod” is gone/);
    await page.reload();
    await expectOnlyNotice(page, /This link is for the context “prod”/);
    await page.getByRole("link", { name: "Open it in prod" }).click();
    await expectRows(page, STAGING_ROWS);
    await page.goBack();
    await expectOnlyNotice(page, /“prod”/);
  });
}

test("every request names the cluster, no URL holds a token, and the browser stores only a random id", async (t) => {
  const port = await onePort(t);
  await port.run([], kubeconfig({ prod: [prod] }));
  const logged = pod("logged", { node: "" });
  await prod.request("POST", "/api/v1/namespaces/default/pods", logged);
  await prod.request("PATCH", "/api/v1/namespaces/default/pods/logged/status", { status: logged.status });
  const page = await open(t, `${port.origin}/?view=problems&timeline=1&selected=default/logged&tab=logs`);
  for (const kind of [/^ws:/m, /\/log\?/, /\/apis$/m, /\/version$/m])
    await eventually(() => assert.match(page.requests.join("\n"), kind));
  const [{ url }] = (await clusterInfo(port.origin)).contexts;
  const paths = page.requests.map((each) => new URL(each).pathname);
  const unnamed = paths.filter((path) => !path.startsWith(`${url}/`) && /\/(apis?|version)\b/.test(path));
  assert.deepEqual(unnamed, []);
  const told = [page.url(), ...page.requests, (await ask(port.origin, "/kubetide.json")).body].join();
  assert.ok(!told.includes(prod.users.admin.token));
  const stored = await page.evaluate(async () => [
    ...Object.keys({ ...localStorage, ...sessionStorage }),
    ...(await indexedDB.databases()).map(({ name }) => name),
    ...(await caches.keys()),
    ...document.cookie,
  ]);
  assert.deepEqual(stored, ["kubetide"]);
  // Tabs share under this id.
  assert.deepEqual(await inStore(page, (store) => store.getAllKeys()), [["dashboard", port.origin + url]]);
  assert.match(JSON.stringify(await inStore(page, (store) => store.getAll())), /^\[\{"id":"[\d-]+"\}\]$/);
});

test("a context's URL lasts over a restart and a new token, and leads to no other cluster or user", async (t) => {
  const port = await onePort(t);
  const file = kubeconfig({ prod: [prod] });
  await port.run([], file);
  const [{ url }] = (await clusterInfo(port.origin)).contexts;
  const statuses = async () => {
    const paths = [DEPLOYMENTS, "/apis", "/api/v1/namespaces/default/pods/none/log"];
    const replies = await Promise.all(paths.map((path) => ask(port.origin, url + path)));
    const watch = await openSocket(port.origin, `${url + DEPLOYMENTS}?watch=1`);
    watch.socket?.terminate();
    return [...replies, watch].map(({ status }) => status);
  };
  for (const [other, plainRows] of [
    [[staging], /in-staging/],
    [[prod, "alice"], /in-prod/],
    [[prod, "admin", { as: "alice" }], /in-prod/],
  ]) {
    await port.stop();
    await port.run([], kubeconfig({ prod: other }, file));
    assert.deepEqual(await statuses(), [403, 403, 403, 403]);
    assert.match((await ask(port.origin, DEPLOYMENTS)).body, plainRows);
  }
  await prod.kubectl(["create", "serviceaccount", "renewed"]);
  await prod.kubectl([
    "create",
    "clusterrolebinding",
    "renewed",
    "--clusterrole=cluster-admin",
    "--serviceaccount=default:renewed",
  ]);
  const token = (await prod.kubectl(["create", "token", "renewed"])).trim();
  await port.stop();
  await port.run([], kubeconfig({ prod: [prod, "admin", { token }] }, file));
  assert.deepEqual(await statuses(), [200, 200, 404, 101]);
});

test("restarted on the same cluster, the tab goes on; as another user, it keeps nothing of the first", async (t) => {
  const port = await onePort(t);
  const file = kubeconfig({ prod: [prod], limited: [prod, "admin", { as: "alice" }] });
  await port.run([], file);
  const page = await open(t, `${port.origin}/?resource=services&namespace=default`);
  await expectRows(page, ["kubernetes"]);
  await port.stop();
  await expectText(page.locator("kt-outage"), /cannot be reached/);
  await port.run([], file);
  await expectRows(page, ["kubernetes"]);

  await port.run(["--context=limited"], file);
  await expectText(page.locator(".context"), /^limited$/);
  await expectText(page.locator("[part=notice]"), /You may not watch services/);
  await expectColumn(page, "Name", []);
});

test("a context that is edited to lead elsewhere is gone for its tab, and for a watch that is open", async (t) => {
  const port = await onePort(t);
  const file = kubeconfig({ prod: [prod] });
  await port.run([], file);
  const [{ url }] = (await clusterInfo(port.origin)).contexts;
  const page = await open(t, `${port.origin}/${DETAILS}`);
  await expectText(page.locator("kt-summary"), /rollout undo/);
  const { socket } = await openSocket(port.origin, `${url + DEPLOYMENTS}?watch=1`);

  kubeconfig({ prod: [staging] }, file);
  await expectOnlyNotice(page, /The cluster of “prod” is gone/);
  await eventually(() => socket.readyState === socket.CLOSED);
  assert.equal((await ask(port.origin, url + DEPLOYMENTS)).status, 403);
  kubeconfig({ prod: [prod] }, file);
  await expectRows(page, PROD_ROWS);
});

test("a copied command acts on the page's cluster, whatever the terminal's own kubeconfig says", async (t) => {
  const port = await onePort(t);
  const terminal = kubeconfig({ prod: [staging] });
  const folder = temporaryFolder();
  const odd = `it's a "$HOME" dir/my config`;
  kubeconfig({ prod: [prod] }, join(folder, odd));
  kubeconfig({ other: [staging] }, join(folder, "first"));
  for (const [args, KUBECONFIG] of [
    [["--kubeconfig", odd], terminal],
    [["--context=prod"], `first::missing:${odd}:${terminal}`],
    [[], odd],
  ]) {
    await port.run(args, KUBECONFIG, folder);
    const page = await open(t, `${port.origin}/${DETAILS}`);
    assert.match(await runCopied(page, "describe", terminal), /app=web-of-prod/, KUBECONFIG);
    await page.close();
  }
});

test("the demo is a cluster of its own, and its commands reach no real context called demo", async (t) => {
  const port = await onePort(t);
  const real = kubeconfig({ demo: [prod] });
  await port.run([], real);
  const page = await open(t, `${port.origin}/${VIEW}`);
  await expectRows(page, PROD_ROWS);
  await port.run(["--demo"]);
  await expectOnlyNotice(page, /is gone from this address.*shows the demo/);

  await page.goto(`${port.origin}/?resource=deployments&selected=kube-system/coredns`);
  assert.match(await runCopied(page, "describe", real), /Name: +coredns/);
  await port.stop();
  await expectText(page.locator("kt-outage"), /cannot be reached/);
  await port.run(["--demo"]);
  await expectLive(page);
  await port.run([], real);
  await expectOnlyNotice(page, /is gone from this address/);
});

test("a link opens on its own cluster under any name, and on no other", async (t) => {
  const [mine, theirs] = [await onePort(t), await onePort(t)];
  await mine.run([], kubeconfig({ prod: [prod] }));
  const page = await open(t, `${mine.origin}/${VIEW}`);
  await expectRows(page, PROD_ROWS);
  const { uid } = (await prod.request("GET", "/api/v1/namespaces/kube-system")).metadata;
  await expectParameter(page, "context", "prod");
  await expectParameter(page, "cluster", uid.slice(0, 8));
  const link = await page.getByRole("link", { name: "Deployments" }).getAttribute("href");
  assert.equal(link, new URL(page.url()).search);

  const byOtherRoute = editKubeconfig(kubeconfig({ tunnel: [prod] }), ({ clusters: [{ cluster }] }) => {
    cluster.server = cluster.server.replace("127.0.0.1", "localhost");
    cluster["tls-server-name"] = "kubernetes";
  });
  for (const [name, args, file] of [
    ["live", ["--context=live", "--context=prod"], kubeconfig({ live: [prod], prod: [staging] })],
    ["few-rights", [], kubeconfig({ "few-rights": [prod, "alice"] })],
    ["tunnel", [], byOtherRoute],
  ]) {
    await theirs.run(args, file);
    await page.goto(`${theirs.origin}/${link}`);
    await expectRows(page, PROD_ROWS);
    await expectParameter(page, "context", name);
  }

  await theirs.run([], kubeconfig({ staging: [staging] }));
  await page.goto(`${theirs.origin}/${link}`);
  await expectOnlyNotice(
    page,
    /This link is for the context “prod”.*“staging” here, which is another cluster/,
  );
  await page.goto(`${staging.proxy.staticUrl}${link}`);
  await expectOnlyNotice(page, /This link is for the context “prod”/);
  await page.goto(`${prod.proxy.staticUrl}${link}`);
  await expectRows(page, PROD_ROWS);

  // Links that were made before they named their cluster.
  await page.goto(`${theirs.origin}/${VIEW}&context=prod`);
  await expectOnlyNotice(page, /This link is for the context “prod”/);
  await page.goto(`${theirs.origin}/${VIEW}`);
  await expectRows(page, STAGING_ROWS);
  await expectParameter(page, "context", "staging");
});

for (const user of ["admin", "alice"]) {
  test(`under ${user}'s plain kubectl proxy, the tab, its link and its commands keep to their cluster`, async (t) => {
    const port = await onePort(t);
    await port.runProxy(prod, user);
    const page = await open(t, `${port.origin}/static/${DETAILS}`);
    await expectRows(page, PROD_ROWS);
    assert.match(await runCopied(page, "describe", staging.users.admin.kubeconfig), /app=web-of-prod/);

    await port.runProxy(staging, user);
    await expectOnlyNotice(page, /This page's cluster is gone from this address/);
    await page.reload();
    await expectOnlyNotice(page, /This link is for/);
    await port.runProxy(prod, user);
    await expectRows(page, PROD_ROWS);
  });
}
