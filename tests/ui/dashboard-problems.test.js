// From "something is wrong" to the cause: the problems, the summary, the logs and usage.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { importSource } from "../support/source.js";
import { dashboardOpener, node, ownedBy, workload } from "./dashboard-page.js";
import { event, numbered, pod } from "./objects.js";
import { assertAccessible, expectColumn, expectText } from "./page.js";

const browser = await launchBrowser();
after(() => browser.close());
const open = dashboardOpener(browser);

const CRASHING = { waiting: "CrashLoopBackOff", restarts: 4, lastRestart: 30 };

/** The Deployment `web`, with one ReplicaSet, and a pod for each set of options. */
function addDeployment(site, pods) {
  const counts = { app: "web", replicas: pods.length, ready: pods.filter(({ waiting }) => !waiting).length };
  const deployment = site.apply(workload("Deployment", "web", counts));
  const replicaSet = site.apply(ownedBy(deployment, workload("ReplicaSet", "web-5d", counts)));
  for (const [n, options] of pods.entries()) {
    site.apply(ownedBy(replicaSet, pod(numbered("web-5d", n), { labels: { app: "web" }, ...options })));
  }
}

function addJob(site, name, status, podOptions) {
  const job = site.apply({ apiVersion: "batch/v1", kind: "Job", metadata: { name }, spec: {}, status });
  site.apply(ownedBy(job, pod(`${name}-a`, podOptions)));
}

test("problems are one line for each top owner, with the reason, and follow the cluster", async (t) => {
  const claim = { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: "data" } };
  const prepare = (site) => {
    addDeployment(site, [...Array(40).fill(CRASHING), {}]);
    addJob(site, "running", { active: 1 }, {});
    addJob(site, "retried", { conditions: [{ type: "Complete", status: "True" }] }, { phase: "Failed" });
  };
  const objects = [node("node-1"), node("node-2", "False"), { ...claim, status: { phase: "Pending" } }];
  const { site, page } = await open(t, "?view=problems", { objects, prepare });
  const lines = page.locator(".problem");
  await expectText(
    lines.locator(".what"),
    /^node-2 Node web Deployment · default data PersistentVolumeClaim · default$/,
  );
  await expectText(lines.nth(1), /1 of 41 .* 40 pods, such as web-5d-0000: .*CrashLoopBackOff.*code 1/);

  await page.keyboard.type("jj\n");
  await expectText(page.locator("kt-detail .title"), /^ web Deployment/);
  await expectText(page.locator(".tree"), /web-5d-0000/);
  await assertAccessible(page, "problems and a summary");

  site.apply(node("node-2"));
  site.remove(claim);
  await expectText(lines.locator(".what"), /^web Deployment · default$/);
});

test("it says No problems only of what it has read, and names the rest", async (t) => {
  const { site, page } = await open(t, "?view=problems&namespace=shop,ops", { objects: [node("node-1")] });
  const view = page.locator("kt-problems");
  await expectText(view, /No problems/);
  site.faults.refuse(403, { resource: "pods", namespace: "ops" });
  await expectText(view, /Partly live Not checked: pods in namespace ops \(no access\)\. Nothing was found/);
  site.faults.refuse(503);
  await expectText(view, /Stale .*Waiting for the cluster/);
});

test("the summary gives the reason, the containers, the conditions, and links to related objects", async (t) => {
  const prepare = (site) => addDeployment(site, [CRASHING]);
  const contexts = [{ name: "it's prod", url: "", kubectl: { flags: ["--context", "it's prod"] } }];
  const options = { objects: [node("node-1")], prepare, settings: { contexts } };
  const { page } = await open(t, "?selected=default/web-5d-0000", options);
  const summary = page.getByRole("group", { name: "Summary" });
  await expectText(summary, /^ Failing Container main is in CrashLoopBackOff/);
  await expectText(summary, /Restarts 4 Last exit code 1 \(Error\), \d+s ago .*Conditions Ready False/);

  await summary.getByRole("button", { name: "--previous" }).click();
  await expectText(summary, /Copied/);
  assert.equal(
    await page.evaluate(() => navigator.clipboard.readText()),
    `kubectl --context 'it'\\''s prod' -n default logs pod/web-5d-0000 --container main --previous`,
  );

  await summary.getByRole("link", { name: "web", exact: true }).click();
  await expectText(page.locator("kt-detail .title"), /^ web Deployment/);
  await expectText(summary, /rollout undo deployment\/web/);
  await page.goBack();
  await summary.getByRole("link", { name: "node-1" }).click();
  await expectText(page.locator("kt-detail .title"), /^ node-1 Node/);
});

test("a shell reads each word of a command as it was meant", async () => {
  const { commandsFor } = await importSource("www/dashboard/details/commands.ts");
  for (const name of [
    "system:a b",
    "it's",
    "$HOME `id` $(id)",
    'a"b\\',
    "a;b&c|d>e",
    "*",
    "~",
    "a\nb",
    "{a,b}",
  ]) {
    const role = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name } };
    const [{ where, what }] = commandsFor(role, {
      kubectl: { flags: ["--context", name], KUBECONFIG: name },
    });
    const script = `kubectl() { printf '%s\\0' "$KUBECONFIG" "$@"; }; ${where} ${what}`;
    const words = execFileSync("bash", ["-c", script], { encoding: "utf8" }).split("\0");
    assert.deepEqual(words, [
      name,
      "--context",
      name,
      "describe",
      `clusterrole.rbac.authorization.k8s.io/${name}`,
      "",
    ]);
  }
});

test("an Event leads to its object", async (t) => {
  const prepare = (site) =>
    site.apply(event("e", site.apply(pod("web-1")), { reason: "BackOff", message: "No" }));
  const { page } = await open(t, "?resource=events", { objects: [], prepare });
  await page.getByRole("row", { name: "BackOff" }).click();
  await page.locator("kt-detail").getByRole("link", { name: "web-1" }).click();
  await expectText(page.locator("kt-detail .title"), /^ web-1 Pod · default/);
});

const expectLines = (page, expected) =>
  eventually(async () => {
    const lines = await page.locator(".log-line").allTextContents();
    assert.deepEqual(
      lines.map((line) => line.slice("00:00:00 ".length)),
      expected,
    );
  });

test("a pod's log follows, pauses and filters, for any container and the previous run", async (t) => {
  const web = pod("web");
  web.spec.containers.push({ name: "proxy", image: "proxy:1" });
  web.status.containerStatuses.push({ ...web.status.containerStatuses[0], name: "proxy" });
  const main = { pod: "web", container: "main" };
  const prepare = (site) => {
    site.writeLog(main, "before the crash");
    site.restartContainer(main);
    site.writeLog(main, ["<b>one</b>", "\u001b[31mtwo\u001b[0m"]);
    site.writeLog({ pod: "web", container: "proxy" }, "from the proxy");
  };
  const { site, page } = await open(t, "?selected=default/web&tab=logs", { objects: [web], prepare });
  const logs = page.locator("kt-logs");
  await expectLines(page, ["<b>one</b>", "two"]);
  await assertAccessible(page, "a log");

  await logs.getByRole("button", { name: "Pause" }).click();
  site.writeLog(main, "three");
  await expectText(logs, /1 new/);
  await expectLines(page, ["<b>one</b>", "two"]);
  await logs.getByRole("button", { name: "Follow" }).click();
  await logs.getByRole("searchbox").fill("t !two");
  await expectLines(page, ["three"]);
  await logs.getByRole("searchbox").clear();

  await logs.getByRole("switch", { name: "Previous run" }).click();
  await expectLines(page, ["before the crash"]);
  await logs.getByLabel("Container").selectOption("proxy");
  await expectText(logs, /There is no previous run/);
  await logs.getByRole("switch", { name: "Previous run" }).click();
  await expectLines(page, ["from the proxy"]);

  site.faults.refuse(403, { resource: "pods/log" });
  await expectText(logs, /You may not read logs here/);
  assert.doesNotMatch(await logs.locator(".badge").textContent(), /Live/);
});

test("a workload's logs start with its failing pods, and merge at most 20 in order of time", async (t) => {
  const prepare = (site) => {
    addDeployment(site, [...Array(22).fill({}), CRASHING]);
    for (let n = 0; n < 23; n++) {
      site.writeLog({ pod: numbered("web-5d", n) }, { text: `line ${n}`, time: Date.now() - 1000 * n });
    }
  };
  const { page } = await open(t, "?resource=deployments&selected=default/web&tab=logs", {
    objects: [],
    prepare,
  });
  await expectLines(page, ["0022 line 22"]);
  await page.getByLabel("Pods", { exact: true }).selectOption({ label: "All pods (23)" });
  const shown = [22, ...Array.from({ length: 19 }, (_, i) => 18 - i)];
  await expectLines(
    page,
    shown.map((n) => `${String(n).padStart(4, "0")} line ${n}`),
  );
  await expectText(page.locator(".log-notes"), /20 of 23 pods are shown/);
});

test("once a failed rollout is mended, every new pod's log joins, and a container that has gone gives way", async (t) => {
  const prepare = (site) => {
    addDeployment(site, [{}, CRASHING]);
    site.writeLog({ pod: numbered("web-5d", 1) }, "boom");
  };
  const query = "?resource=deployments&selected=default/web&tab=logs&container=gone";
  const { site, page } = await open(t, query, { objects: [], prepare });
  await expectLines(page, ["0001 boom"]);
  await expectText(page.locator(".log-notes"), /There is no container “gone”, so this is “main”/);
  const counts = { app: "web", replicas: 2, ready: 2 };
  const deployment = site.apply(workload("Deployment", "web", counts));
  const replicaSet = site.apply(ownedBy(deployment, workload("ReplicaSet", "web-6e", counts)));
  for (const n of [2, 3]) {
    site.apply(ownedBy(replicaSet, pod(numbered("web-6e", n), { labels: { app: "web" } })));
    site.writeLog({ pod: numbered("web-6e", n) }, "well");
  }
  site.remove(pod(numbered("web-5d", 1)));
  await expectLines(page, ["0001 boom", "0002 well", "0003 well"]);
});

test("a container that runs again between crashes shows the last crash, and a long line is folded", async (t) => {
  const web = { pod: "web" };
  const prepare = (site) => {
    site.restartContainer(web);
    site.writeLog(web, "FATAL no database");
    site.restartContainer(web);
    site.writeLog(web, ["starting", "x".repeat(20_000)]);
  };
  const { page } = await open(t, "?selected=default/web&tab=logs", { objects: [pod("web")], prepare });
  const folded = `${"x".repeat(1000)}… Show all 20,000 characters`;
  await expectLines(page, ["FATAL no database", "starting", folded]);
  await page.getByRole("button", { name: "Show all" }).click();
  await expectLines(page, ["FATAL no database", "starting", "x".repeat(20_000)]);
});

test("pods and nodes show their usage, and a metrics server that is down is no outage", async (t) => {
  const apiVersion = "metrics.k8s.io/v1beta1";
  const podMetrics = (name, ...usages) => ({
    apiVersion,
    kind: "PodMetrics",
    metadata: { name },
    containers: usages.map(([cpu, memory], i) => ({ name: i ? "proxy" : "main", usage: { cpu, memory } })),
  });
  const objects = [
    ...[pod("a"), pod("b"), pod("c"), node("node-1")],
    podMetrics("a", ["1500000000n", "1Gi"], ["20m", "2048Ki"]),
    podMetrics("b", ["900m", "64Mi"]),
    { apiVersion, kind: "NodeMetrics", metadata: { name: "node-1" }, usage: { cpu: "500m", memory: "3Gi" } },
  ];
  const { page } = await open(t, "?sort=cpu&selected=default/a", { objects });
  await expectColumn(page, "CPU", ["900m", "1520m", ""]);
  await expectColumn(page, "Memory", ["64Mi", "1026Mi", ""]);
  await expectText(page.locator("kt-summary"), /Usage CPU 1500m, memory 1024Mi/);

  await page.getByRole("link", { name: "Nodes" }).click();
  await expectColumn(page, "CPU", ["500m"]);
  await page.getByRole("row", { name: "node-1" }).click();
  await expectText(page.locator("kt-summary"), /CPU ?500m of 2000m \(25%\) Memory ?3072Mi of 4096Mi \(75%\)/);

  let refusals = 0;
  await page.route(/metrics\.k8s\.io/, (route) => route.fulfill({ status: 503 }).then(() => refusals++));
  await page.getByRole("link", { name: "Pods", exact: true }).click();
  await eventually(() => refusals > 2);
  await expectText(page.locator("[part=status]"), /^Live$/);
  assert.equal(await page.locator(".banner:visible").count(), 0);
});
