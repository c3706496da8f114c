// examples/react, served by Vite with its own configuration, on two real API servers that judge its tokens.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { newNamespace } from "../e2e/support/objects.js";
import { launchBrowser, openPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { freePort, root, startProcess, temporaryFolder, tool } from "../support/processes.js";
import { assertAccessible, expectText } from "./page.js";
import { deployment } from "./portal-cluster.js";

const NAMESPACE = "shop";
const DEPLOYMENTS = `/apis/apps/v1/namespaces/${NAMESPACE}/deployments`;
const ACCOUNTS = `/api/v1/namespaces/${NAMESPACE}/serviceaccounts`;
const RBAC = `/apis/rbac.authorization.k8s.io/v1/namespaces/${NAMESPACE}`;

const mayRead = (...resources) => ({ apiGroups: ["", "apps"], resources, verbs: ["list", "watch"] });
const MAY_SCALE = { apiGroups: ["apps"], resources: ["deployments/scale"], verbs: ["patch"] };

/** A cluster with a Deployment, some pods, and an account that has `rules` in one namespace. */
async function startCluster(t, podNames, rules) {
  const plane = await startControlPlane();
  t.after(() => plane.stop());
  const { pods } = await newNamespace(plane, podNames, NAMESPACE);
  await plane.request("POST", DEPLOYMENTS, deployment("web", 2));
  const metadata = { name: "console" };
  await plane.request("POST", `${RBAC}/roles`, { metadata, rules });
  await plane.request("POST", `${RBAC}/rolebindings`, {
    metadata,
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: "console" },
    subjects: [{ kind: "ServiceAccount", name: "console", namespace: NAMESPACE }],
  });
  return {
    plane,
    pods,
    async newToken() {
      await plane.request("POST", ACCOUNTS, { metadata });
      return (await plane.request("POST", `${ACCOUNTS}/console/token`, { spec: {} })).status.token;
    },
    /** A token dies with its account. */
    expireToken: () => plane.request("DELETE", `${ACCOUNTS}/console`),
  };
}

/** Serves a copy that has the checkout's packages, and resolves with its address. */
async function startExample(t, planes) {
  const folder = temporaryFolder();
  const filter = (path) => basename(path) !== "node_modules";
  cpSync(join(root, "examples/react"), folder, { recursive: true, filter });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/kubetide"));
  for (const name of ["@tanstack", "react", "react-dom", "vite"])
    symlinkSync(join(root, "node_modules", name), join(folder, "node_modules", name));

  const authorities = join(folder, "authorities.pem");
  const certificates = Object.values(planes).map(({ certificate }) => readFileSync(certificate.certFile));
  writeFileSync(authorities, certificates.join("\n"));
  const clusters = Object.entries(planes).map(([name, { serverUrl }]) => `${name}=${serverUrl}`);
  const env = { ...process.env, CLUSTERS: clusters.join(), NODE_EXTRA_CA_CERTS: authorities };
  const port = await freePort();
  const vite = startProcess(tool("vite"), [`--port=${port}`, "--strictPort"], { cwd: folder, env });
  t.after(() => vite.kill());
  const url = `http://127.0.0.1:${port}/`;
  // Vite answers this once it has bundled the dependencies.
  await vite.until(async () => (await fetch(`${url}src/main.tsx`)).text());
  return url;
}

test("the React example, on two real clusters", async (t) => {
  const [east, west] = await Promise.all([
    startCluster(t, ["cart", "till"], [mayRead("deployments", "pods", "services"), MAY_SCALE]),
    startCluster(t, [], [mayRead("deployments", "pods")]),
  ]);
  const url = await startExample(t, { east: east.plane, west: west.plane });
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const context = await browser.newContext();
  const page = await openPage(context, url);

  const [tokens, addresses, socketsWithData] = [[], [], []];
  page.on("request", (request) => addresses.push(request.url()));
  page.on("websocket", (socket) => {
    addresses.push(socket.url());
    if (socket.url().includes("/clusters/")) socket.once("framereceived", () => socketsWithData.push(socket));
  });
  const [main, status] = [page.locator("main"), page.getByRole("status")];
  const account = (name) => page.getByRole("region", { name });
  const go = (name, kind) => account(name).getByRole("link", { name: kind }).click();
  const expectRows = (rows) =>
    eventually(async () => assert.deepEqual(await main.locator("tbody tr").allInnerTexts(), rows), {
      timeoutMs: 90_000,
    });
  async function signIn(name, token) {
    tokens.push(token);
    await account(name).getByLabel("Token").fill(`${token} `);
    await account(name).getByRole("button", { name: "Sign in" }).click();
  }

  await t.test("a wrong token is asked for again, and nothing is counted", async () => {
    await page.getByLabel("Namespace").fill(NAMESPACE);
    await page.getByRole("button", { name: "Show" }).click();
    await signIn("east", "not-a-token");
    await expectRows([`east${"\tNeeds a new token".repeat(3)}`]);
    await account("east").getByRole("alert").waitFor();
  });

  await t.test("the overview counts what each token may read, some of it by WebSocket", async () => {
    await signIn("east", await east.newToken());
    await signIn("west", await west.newToken());
    await expectRows(["east\t1\t2\t0", "west\t1\t0\tNot allowed"]);
    await eventually(() => socketsWithData.length > 0);
    await assertAccessible(page, "the overview");
  });

  await t.test("when a token expires, its counts go, and a new token brings them up to date", async () => {
    await east.expireToken();
    await expectRows([`east${"\tNeeds a new token".repeat(3)}`, "west\t1\t0\tNot allowed"]);
    await east.pods.add("stock");
    await signIn("east", await east.newToken());
    await expectRows(["east\t1\t3\t0", "west\t1\t0\tNot allowed"]);
    assert.equal(await account("east").getByLabel("Token").count(), 0);
  });

  await t.test("a Deployment is scaled only where the role allows it", async () => {
    await go("east", "deployments");
    await page.getByRole("button", { name: "More web" }).click();
    await expectText(main, /Live\..*web0 of 3/);
    assert.equal((await east.plane.request("GET", `${DEPLOYMENTS}/web`)).spec.replicas, 3);

    await go("west", "deployments");
    await expectText(main, /west.*web0 of 2.*does not let you scale/);
    assert.ok(await page.getByRole("button", { name: "More web" }).isDisabled());
  });

  await t.test("a second tab, a details pane and a return to a route make no list", async () => {
    const lists = [];
    const openPods = async () => {
      const tab = await openPage(context, `${url}#/east/pods`);
      tab.on("request", (request) => /pods\?.*limit=1000/.test(request.url()) && lists.push(request.url()));
      await tab.getByLabel("Namespace").fill(NAMESPACE);
      await tab.getByRole("button", { name: "Show" }).click();
      await tab.getByLabel("Token").first().fill(tokens.at(-1));
      await tab.getByRole("button", { name: "Sign in" }).first().click();
      await expectText(tab.locator("main"), /Live\..*cart.*stock.*till/);
      return tab;
    };
    const [first, second] = [await openPods(), await openPods()];
    await second.getByRole("button", { name: "Open cart" }).click();
    await expectText(second.getByRole("complementary"), /^cartapp:1$/);
    await first.close();

    const link = (name) => second.getByRole("region", { name: "east" }).getByRole("link", { name });
    await link("deployments").click();
    // Past the half second for which a connection lingers.
    await sleep(1000);
    await link("pods").click();
    await expectText(second.locator("main"), /Live\..*cart.*stock.*till/);
    assert.deepEqual([lists.length, second.errors], [1, []]);
    await second.close();
  });

  await t.test("an empty list says so only while it is live", async () => {
    await go("west", "pods");
    await expectText(main, /Live\..*There are none\./);
    await west.plane.stopApiServer();
    await expectText(status, /^Reconnecting/);
    assert.doesNotMatch(await main.textContent(), /none/);
    await assertAccessible(page, "an outage");
  });

  await t.test("signing out takes the rows away, and no token was in a URL or a store", async () => {
    await go("east", "pods");
    await expectText(main, /Live\..*cartPending.*stock.*till/);
    await page.getByLabel("Search").fill("T !cart");
    await expectRows(["stock\tPending\tunscheduled\tOpen", "till\tPending\tunscheduled\tOpen"]);
    await assertAccessible(page, "the pods");
    const stored = JSON.stringify([
      await page.context().storageState({ indexedDB: true }),
      await page.evaluate(() => [{ ...sessionStorage }, location.href]),
      await page.content(),
    ]);
    const leaked = tokens.filter((token) => [stored, ...addresses].some((text) => text.includes(token)));
    assert.deepEqual(leaked, []);

    await account("east").getByRole("button", { name: "Sign out" }).click();
    await expectText(main, /^Sign in to east$/);
    assert.deepEqual(page.errors, []);
  });
});
