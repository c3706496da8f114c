// Each view shows trouble, and its own gaps, as they are.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { dashboardOpener, expectParameter, node, ownedBy, workload } from "./dashboard-page.js";
import { pod, vault } from "./objects.js";
import { assertAccessible, expectColumn, expectLive, expectText } from "./page.js";

const browser = await launchBrowser();
after(() => browser.close());
const open = dashboardOpener(browser);

/** As the control plane leaves a pod whose node is lost. */
function lostPod(name, node, labels) {
  const lost = pod(name, { node, labels });
  lost.status.conditions = [
    { type: "ContainersReady", status: "True" },
    { type: "Ready", status: "False" },
  ];
  return lost;
}

function nodeWith(name, condition) {
  const sick = node(name);
  sick.status.conditions.push({ status: "True", ...condition });
  return sick;
}

test("Problems shows a lost node as one outage, and links each cause", async (t) => {
  const prepare = (site) => {
    for (const name of ["api", "web"])
      site.apply(
        ownedBy(site.apply(workload("ReplicaSet", name)), lostPod(`${name}-a`, "lost", { app: name })),
      );
    const waiting = pod("db-0", { phase: "Pending" });
    waiting.spec.volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
    site.apply(ownedBy(site.apply(workload("ReplicaSet", "db")), waiting));
  };
  const { page } = await open(t, "?view=problems", {
    objects: [node("node-1"), node("lost", "Unknown")],
    prepare,
  });
  const lines = page.locator(".problem");
  await expectText(lines.locator(".what"), /^lost Node db ReplicaSet · default$/);
  await expectText(lines.first(), /Affects 2 pods: ReplicaSet default\/api, ReplicaSet default\/web\./);
  await lines.getByRole("link", { name: "default/web" }).click();
  await expectText(
    page.locator(".verdict"),
    /^ Failing: Node lost It is not ready\. Not ready: the ReplicaSet itself/,
  );
  await assertAccessible(page, "an outage");
  await lines.getByRole("link", { name: "data", exact: true }).click();
  await expectText(page.locator("kt-detail .title"), /^ data persistentvolumeclaims/);
  await page.getByRole("searchbox", { name: "Filter problems" }).fill("api");
  await expectText(lines.locator(".what"), /^lost Node$/);
});

test("a custom resource's tree says where it looked, and its summary names the failing pod", async (t) => {
  const { site, page } = await open(t, "?resource=vaults&selected=default/gold");
  await expectText(page.locator("kt-relations"), /Looked in: .*Deployment, .*Pod, .*Vault\./);
  site.apply(ownedBy(site.apply(vault("gold", {})), pod("gold-0", { waiting: "CrashLoopBackOff" })));
  await expectText(page.locator(".verdict"), /^ Failing: Pod gold-0 /);
});

test("the overview puts sick nodes first with their whole reason, and shows cordoned and empty ones", async (t) => {
  const message = "kubelet has disk pressure, and image garbage collection has failed to free enough space";
  const objects = [
    ...[node("a-empty"), node("b-busy"), { ...node("c-cordoned"), spec: { unschedulable: true } }],
    ...[nodeWith("d-full", { type: "DiskPressure", message }), node("e-lost", "Unknown")],
    ...[pod("web-1", { node: "b-busy" }), pod("db", { node: "d-full" }), lostPod("web-2", "e-lost")],
  ];
  const { page } = await open(t, "?view=overview", { objects });
  const [cards, names] = [page.locator(".card"), page.locator(".card h2")];
  await expectText(names, /^d-full e-lost c-cordoned b-busy a-empty$/);
  await expectText(cards, /enough space\. e-lost 1 ?1 It is not ready\. c-cordoned 0 It is cordoned/);
  const roomBelow = await cards
    .first()
    .evaluate(
      (card) => card.clientHeight - card.lastElementChild.offsetTop - card.lastElementChild.offsetHeight,
    );
  assert.ok(roomBelow > 26, `the reason leaves ${roomBelow} px for a line of cells`);
  await assertAccessible(page, "troubled nodes");

  await page.keyboard.press("p");
  await expectText(cards, /^ e-lost 1 ?1 It is not ready\. d-full 0 of 1 It reports DiskPressure[^.]*\. $/);
  await page.keyboard.press("p");
  await page.getByRole("searchbox").fill("web-1");
  await expectText(names, /^b-busy$/);
  await expectText(page.locator(".legend > :visible"), /^ 2 healthy 1 failing $/);
});

test("a sick node hides no refusal or error of the overview, and claims no count", async (t) => {
  const objects = [node("node-1", "False"), node("node-2"), pod("a")];
  const prepare = (site) => site.faults.refuse(403, { resource: "pods" });
  const { site, page } = await open(t, "?view=overview", { objects, prepare, live: false });
  const expectBoth = async (pattern) => {
    await expectText(page.locator(".card"), /^ node-1 It is not ready\. $/);
    await expectText(page.locator("[part=notice]"), pattern);
    await page.getByRole("link", { name: "node-1" }).click({ trial: true });
  };
  await expectBoth(/You may not watch pods here/);
  site.faults.clear();
  await page.goto(`${site.url}/?view=overview&selector=a%3D%3D%3Db`);
  await expectBoth(/refused this query/);
});

const podMetrics = (name, ...usages) => ({
  apiVersion: "metrics.k8s.io/v1beta1",
  kind: "PodMetrics",
  metadata: { name },
  containers: usages.map((usage, i) => ({ name: i ? "proxy" : "main", usage })),
});

test("usage shows the figures that there are, and marks a sum that lacks one", async (t) => {
  const objects = [
    ...[pod("a"), pod("b")],
    podMetrics("a", { memory: "64Mi" }),
    podMetrics("b", { cpu: "20m", memory: "1Mi" }, { cpu: "junk", memory: "2Mi" }),
  ];
  const { page } = await open(t, "?selected=default/a", { objects });
  await expectColumn(page, "Memory", ["64Mi", "3Mi"]);
  await expectColumn(page, "CPU", ["", "≥ 20m"]);
  await expectText(page.locator("kt-summary"), /Usage memory 64Mi/);
});

test("new usage is read only for the rows on screen", async (t) => {
  const names = Array.from({ length: 200 }, (_, i) => `web-${100 + i}`);
  const objects = names.flatMap((name) => [pod(name), podMetrics(name, { cpu: "5m", memory: "1Mi" })]);
  const { page } = await open(t, "?filter=web", { objects });
  await expectText(page.getByRole("row", { name: "web-100" }), /5m/);
  // A poll sets the columns again. Here their functions also note the rows that they are asked about.
  await page.locator("kubetide-table").evaluate((table) => {
    window.asked = new Set();
    const noting = (member) =>
      typeof member === "function" ? (row) => window.asked.add(row.name) && member(row) : member;
    table.columns = table.columns.map((column) =>
      column === "*"
        ? column
        : Object.fromEntries(Object.entries(column).map(([key, member]) => [key, noting(member)])),
    );
    return table.updateComplete;
  });
  await eventually(async () => (await page.getByRole("grid").getAttribute("aria-busy")) === "false");
  const asked = await page.evaluate(() => [...window.asked]);
  assert.ok(asked.includes("web-100") && asked.length < 100, `${asked.length} rows were asked`);
});

test("usage appears once metrics that were down at the start are back", async (t) => {
  const { page } = await open(t, "", { objects: [pod("a"), podMetrics("a", { cpu: "5m", memory: "1Mi" })] });
  let isDown = true;
  // This is how aggregated discovery lists a group whose server does not answer.
  await page.route("**/apis", async (route) => {
    const response = await route.fetch();
    const json = await response.json();
    const { versions } = json.items.find(({ metadata }) => metadata.name === "metrics.k8s.io");
    if (isDown) Object.assign(versions[0], { freshness: "Stale", resources: [] });
    await route.fulfill({ response, json });
  });
  await Promise.all([page.waitForResponse("**/apis"), page.reload()]);
  await expectLive(page);
  await expectColumn(page, "CPU", [undefined]);
  isDown = false;
  await expectColumn(page, "CPU", ["5m"]);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("a namespace that does not exist is refused in the picker and named in a link, and all means all", async (t) => {
  const { page } = await open(t, "?namespace=shpo,ops");
  await expectText(page.locator(".unread"), /no namespace “shpo”/);
  await page.getByRole("link", { name: "Show only the others" }).click();
  await expectParameter(page, "namespace", "ops");
  for (const text of ["all", "*", "All namespaces", "-A"]) {
    await page.keyboard.press("n");
    await page.getByRole("option", { name: "default" }).waitFor();
    for (const mistyped of ["shpo", "shop, shpo"]) {
      await page.getByRole("combobox").fill(mistyped);
      await page.keyboard.press("Enter");
      await expectText(page.getByRole("dialog"), /no namespace “shpo”/);
    }
    await page.getByRole("combobox").fill(text);
    await page.keyboard.press("Enter");
    await expectParameter(page, "namespace", "*");
    await page.goBack();
    await expectParameter(page, "namespace", "ops");
  }
});

test("a role that may only list gets a timeline, in which a rollout names its images", async (t) => {
  const prepare = (site) => site.faults.refuse(403, { verb: "watch" });
  const { site, page } = await open(t, "?timeline=1", { objects: [pod("web-a")], prepare, live: false });
  const timeline = page.locator("kt-timeline");
  await expectText(timeline, /Polled every 15s/);
  site.apply(pod("web-b", { image: "web:2" }));
  site.remove(pod("web-a"));
  await expectText(timeline, /Added default\/web-b image of main: web:2/);
  await expectText(timeline, /Deleted default\/web-a image of main: web:1/);
  await timeline.getByRole("button", { name: "web-b" }).click();
  await expectText(page.locator(".verdict"), /^ Healthy/);
});

test("a role that may only list gets Problems and a tree, which say that they are polled", async (t) => {
  const owner = workload("ReplicaSet", "web-5d");
  const crashing = pod("web-5d-a", { labels: { app: "web-5d" }, waiting: "CrashLoopBackOff" });
  const prepare = (site) => {
    site.apply(ownedBy(site.apply(owner), crashing));
    site.faults.refuse(403, { verb: "watch" });
  };
  const { page } = await open(t, "?view=problems", { objects: [], prepare, live: false });
  await expectText(page.locator("kt-problems"), /Polled every 15s .*Pod web-5d-a: .*CrashLoopBackOff/);
  await page.locator(".problem > a").click();
  await expectText(page.locator("kt-relations"), /Related ?Polled every 15s .*web-5d-a/);
  assert.equal(await page.locator(".unread").count(), 0);
});

test("! or o twice returns to the kind, the filter, the sort and the selector", async (t) => {
  const { page } = await open(t, "?resource=secrets&filter=db&sort=-name&selector=%21app");
  const expectReturn = async (keys) => {
    const before = page.url();
    await page.keyboard.press(keys[0]);
    await expectParameter(page, "view", keys[0] === "o" ? "overview" : "problems");
    await page.keyboard.type(keys.slice(1));
    await expectParameter(page, "view", new URL(before).searchParams.get("view"));
    assert.equal(page.url(), before);
  };
  await expectParameter(page, "namespace", "*");
  for (const keys of ["!!", "oo"]) await expectReturn(keys);
  await page.keyboard.type("o/web\n");
  await expectParameter(page, "filter", "web");
  await expectReturn("!!");
  await page.keyboard.press("o");
  await expectColumn(page, "Name", ["db"]);
  await expectParameter(page, "sort", "-name");
});
