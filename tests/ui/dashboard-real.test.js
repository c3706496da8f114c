// The dashboard on a real kube-apiserver.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, openPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { copiedYaml, ownedBy, visibleText, workload } from "./dashboard-page.js";
import { namespace, pod, VAULT_CRD, vault } from "./objects.js";
import { expectText } from "./page.js";

const [plane, browser] = await Promise.all([startControlPlane(), launchBrowser()]);
const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
after(() => Promise.all([browser.close(), plane.stop()]));

test("copied YAML reads back in kubectl as the server holds it, large integers included", async (t) => {
  await plane.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", VAULT_CRD);
  const sample = vault("odd", { id: "BIG", mode: "0o644", message: "\tpanic\nat main" });
  const input = JSON.stringify(sample).replace('"BIG"', "9007199254740993");
  await eventually(() => plane.kubectl(["create", "--filename=-"], { input }));
  const page = await openPage(
    context,
    `${plane.proxy.staticUrl}?resource=vaults&selected=default/odd&tab=yaml`,
  );
  t.after(() => page.close());
  await expectText(page.locator("kt-yaml"), /id: 9007199254740993 message/);

  const read = ["patch", "--local", "--filename=-", "--type=merge", "--patch={}", "--output=json"];
  const copied = await plane.kubectl(read, { input: await copiedYaml(page) });
  assert.equal(copied, await plane.kubectl(["get", "vault", "odd", "--output=json"]));
  assert.deepEqual(page.errors, []);
});

test("a user who may only watch one namespace's pods finds the crash, and is told what was not checked", async (t) => {
  const inTeam = (...args) => plane.kubectl(["--namespace=team-a", ...args]);
  await plane.request("POST", "/api/v1/namespaces", namespace("team-a"));
  await inTeam("create", "role", "reader", "--verb=list,watch", "--resource=pods");
  await inTeam("create", "rolebinding", "alice", "--role=reader", "--user=alice");
  const replicaSets = "/apis/apps/v1/namespaces/team-a/replicasets";
  const owner = await plane.request(
    "POST",
    replicaSets,
    workload("ReplicaSet", "web-5d", { namespace: "team-a" }),
  );
  const options = {
    namespace: "team-a",
    labels: { app: "web-5d" },
    waiting: "CrashLoopBackOff",
    lastRestart: 9,
  };
  const crashing = ownedBy(owner, pod("web-5d-a", options));
  await plane.request("POST", "/api/v1/namespaces/team-a/pods", crashing);
  await plane.request("PATCH", "/api/v1/namespaces/team-a/pods/web-5d-a/status", { status: crashing.status });

  const proxy = await plane.startProxy({ user: "alice" });
  const page = await openPage(context, `${proxy.staticUrl}?view=problems`);
  t.after(() => page.close());
  await expectText(page.locator("[part=notice]"), /Nothing could be checked/);
  await page.getByRole("button", { name: "Choose a namespace" }).click();
  await page.keyboard.type("team-a\n");
  await expectText(
    page.locator(".unread"),
    /Not checked: deployments, .*jobs, persistentvolumeclaims, nodes \(no access\)/,
  );

  await page.getByRole("link", { name: "CrashLoopBackOff" }).click();
  await expectText(page.locator("kt-summary"), /^ Failing Container main .*Events cannot be read: no access/);
  await page.getByRole("button", { name: "Logs", exact: true }).click();
  await expectText(page.locator("kt-logs"), /You may not read logs here/);
  assert.equal(await page.locator(".banner:visible").count(), 0);
  assert.doesNotMatch(await visibleText(page.locator("main")), /No problems|No recent events|log is empty/);
  assert.deepEqual(page.errors, []);
});
