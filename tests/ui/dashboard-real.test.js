// The dashboard on a real kube-apiserver.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, openPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { startControllers } from "../support/controllers.js";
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
    /Not checked: deployments, .*jobs, services, persistentvolumeclaims, nodes \(no access\)/,
  );

  await expectText(page.locator(".problem"), /web-5d ReplicaSet .* Pod web-5d-a: .*CrashLoopBackOff/);
  await page.getByRole("link", { name: "CrashLoopBackOff" }).click();
  await expectText(page.locator("kt-summary"), /^ Failing Container main .*Events cannot be read: no access/);
  await page.getByRole("button", { name: "Logs", exact: true }).click();
  await expectText(page.locator("kt-logs"), /You may not read logs here/);
  assert.equal(await page.locator(".banner:visible").count(), 0);
  assert.doesNotMatch(await visibleText(page.locator("main")), /No problems|No recent events|log is empty/);
  assert.deepEqual(page.errors, []);
});

test("with real controllers, every view gives one verdict on a lost node and a missing claim, and then clears", async (t) => {
  const controllers = await startControllers(plane, { nodes: ["worker"], nodeLostAfterSeconds: 10 });
  t.after(() => controllers.stop());
  const inShop = (...args) => plane.kubectl(["--namespace=shop", ...args]);
  await plane.request("POST", "/api/v1/namespaces", namespace("shop"));
  await inShop("create", "deployment", "web", "--image=web:1", "--replicas=3");
  await inShop("expose", "deployment", "web", "--port=80");
  await inShop("rollout", "status", "deployment/web", "--timeout=120s");

  const details = "selected=shop/web&selected-kind=deployments";
  const page = await openPage(context, `${plane.proxy.staticUrl}?view=problems&namespace=shop&${details}`);
  t.after(() => page.close());
  const [lines, verdicts] = [page.locator(".problem"), page.locator(".verdict")];
  const expectAllClear = async () => {
    await expectText(page.locator("kt-problems [part=notice]"), /No problems/);
    await expectText(verdicts, /^ Healthy 3 of 3 [^:]*$/);
  };
  await expectAllClear();

  await controllers.nodes.worker.pause();
  const isDown = "It is not ready \\(NodeStatusUnknown\\): Kubelet stopped posting node status\\.";
  await eventually(async () => (await inShop("get", "deployment", "web")).includes("0/3"), {
    timeoutMs: 90_000,
  });
  await expectText(
    lines,
    RegExp(`^ worker Node ${isDown} Affects 3 pods: Deployment shop/web, Service shop/web\\. $`),
  );
  await expectText(verdicts, RegExp(`Failing: Node worker ${isDown}`));
  await expectText(verdicts.first(), /^ Failing/);
  await page.keyboard.press("o");
  await expectText(page.locator(".card"), RegExp(`^ worker 3 ?3 ${isDown} $`));
  await expectText(page.locator(".legend > :visible"), /^ 3 failing $/);

  await controllers.nodes.worker.resume();
  await inShop("rollout", "status", "deployment/web", "--timeout=120s");
  await expectText(page.locator(".card"), /^ worker 3 $/);
  await expectText(page.locator(".legend > :visible"), /^ 3 healthy $/);
  await page.goBack();
  await expectAllClear();

  const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
  await inShop(
    "patch",
    "deployment",
    "web",
    "--patch",
    JSON.stringify({ spec: { template: { spec: { volumes } } } }),
  );
  await expectText(
    lines,
    /^ web Deployment · shop .* PersistentVolumeClaim data: The claim data does not exist\. $/,
  );
  await expectText(verdicts, /Not ready: PersistentVolumeClaim data The claim data does not exist/);
  await inShop("rollout", "undo", "deployment/web");
  await expectAllClear();
  assert.deepEqual(page.errors, []);
});
