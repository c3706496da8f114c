import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launchBrowser, openBlankPage, openPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { importSource } from "../support/source.js";
import { event, namespace, pod, secondsAgo, VAULT_CRD, vault, vaultCrdWith } from "./objects.js";
import { addTable, column, expectColumn, expectLive, expectText, grid, setAttributes } from "./page.js";

const { parseDuration } = await importSource("www/ui/duration.ts");
const [plane, browser] = await Promise.all([startControlPlane(), launchBrowser()]);
after(() => Promise.all([browser.close(), plane.stop()]));

async function create(path, object) {
  const made = await plane.request("POST", path, object);
  if (object.status)
    await plane.request("PATCH", `${path}/${made.metadata.name}/status`, { status: object.status });
  return made;
}

const createPod = (name, options) =>
  create(`/api/v1/namespaces/${options?.namespace ?? "default"}/pods`, pod(name, options));

const node = (name, ready, spec) => ({
  metadata: { name, labels: { "node-role.kubernetes.io/worker": "" } },
  spec,
  status: {
    conditions: [{ type: "Ready", status: ready }],
    addresses: [{ type: "InternalIP", address: "10.1.0.1" }],
    nodeInfo: { kubeletVersion: "v1.34.3", osImage: "Debian GNU/Linux 13" },
  },
});

before(async () => {
  await create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", VAULT_CRD);
  await create("/api/v1/namespaces", namespace("team-a"));
  await createPod("web-1");
  await createPod("web-2", { waiting: "CrashLoopBackOff", restarts: 4, lastRestart: 30 });
  await createPod("queued", { phase: "Pending", node: "" });
  await createPod("mine", { namespace: "team-a" });
  await create("/api/v1/nodes", node("node-1", "True", {}));
  await create("/api/v1/nodes", node("node-2", "False", { unschedulable: true }));
  await plane.kubectl(["create", "deployment", "web", "--image=web:1", "--replicas=3"]);
  const vaults = "/apis/example.com/v1/namespaces/default/vaults";
  const spec = {
    size: "2Gi",
    copies: 3,
    sealed: false,
    note: "two\nlines",
    owner: "ops",
    rotated: secondsAgo(90_000),
  };
  await eventually(() => create(vaults, vault("full", spec)));
  await create(vaults, vault("sparse", { size: "1Gi" }));
});

/** Cuts kubectl's output into cells, at the places where its headings start. */
async function kubectlGet(args) {
  const lines = (await plane.kubectl(["get", ...args])).trimEnd().split("\n");
  const starts = [...lines[0].matchAll(/\S+( \S+)*/g)].map(({ index }) => index);
  return lines.map((line) => starts.map((start, i) => line.slice(start, starts[i + 1]).trim()));
}

/** The two are read a moment apart, so a time may differ by that moment. */
function assertSameCells([header, ...rows], [expectedHeader, ...expected]) {
  const TIME = /\b(\d+[dhms])+(?=$| ago)/;
  const aligned = rows.map((row, r) =>
    row.map((cell, c) => {
      const [ours, theirs] = [cell, expected[r]?.[c]].map((text) => TIME.exec(text)?.[0]);
      const close = ours && theirs && Math.abs(parseDuration(ours) - parseDuration(theirs)) <= 3000;
      return close ? cell.replace(TIME, theirs) : cell;
    }),
  );
  assert.deepEqual([header.map((name) => name.toUpperCase()), ...aligned], [expectedHeader, ...expected]);
}

for (const resource of ["pods", "deployments", "nodes", "vaults"]) {
  test(`the cells of ${resource} equal kubectl get, in one namespace and wide in all`, async (t) => {
    const table = await openTable(t, plane.url, { resource, namespace: "default" });
    const agrees = (flags) =>
      eventually(async () =>
        assertSameCells(...(await Promise.all([grid(table), kubectlGet([resource, ...flags])]))),
      );
    await expectLive(table);
    await agrees([]);
    await setAttributes(table, { namespace: null, wide: "" });
    await agrees(["--all-namespaces", "-o", "wide"]);
    assert.deepEqual(table.page().errors, []);
  });
}

async function openTable(t, origin, attributes) {
  const page = await openBlankPage(browser, origin);
  t.after(() => page.close());
  await page.evaluate(() => import("kubetide/element"));
  return addTable(page, attributes);
}

test("a date that lies ahead counts down and then up, whether or not its column names its path", async (t) => {
  const date = (name, description) => ({ name, type: "date", jsonPath: `.spec.${name}`, description });
  const crd = vaultCrdWith([date("named"), date("described", "When it is due")]);
  const names = { plural: "timers", kind: "Timer" };
  await create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
    ...crd,
    metadata: { name: "timers.example.com" },
    spec: { ...crd.spec, names },
  });
  const timer = (name, spec) =>
    create("/apis/example.com/v1/namespaces/default/timers", { ...vault(name, spec), kind: "Timer" });
  const [day, week] = [secondsAgo(-30.5 * 3600), secondsAgo(-10.5 * 86400)];
  await eventually(() => timer("far", { named: week, described: day }));
  const table = await openTable(t, plane.url, { resource: "timers", namespace: "default" });
  await expectColumn(table, "named", ["in 10d"]);
  await expectColumn(table, "described", ["in 30h or more"]);

  await timer("near", { named: week, described: secondsAgo(-5) });
  await timer("only", { described: secondsAgo(-5) });
  const expectCells = (pattern) =>
    eventually(async () => assert.match(`${await column(table, "described")}`, pattern));
  await expectCells(/,in \ds or more,in \ds$/);
  await expectCells(/^in 30h or more,\d+s,\d+s$/);
});

test("a user who may only list, in one of two namespaces, is told both", async (t) => {
  await create("/api/v1/namespaces", namespace("team-b"));
  await createPod("listed", { namespace: "team-b" });
  await plane.kubectl(["-n", "team-b", "create", "role", "lister", "--verb=list", "--resource=pods"]);
  await plane.kubectl(["-n", "team-b", "create", "rolebinding", "alice", "--role=lister", "--user=alice"]);
  const proxy = await plane.startProxy({ user: "alice" });
  const table = await openTable(t, proxy.url, { resource: "pods", namespace: "team-b" });
  await expectText(table.locator("[part=status]"), /^Polled every 15s$/);
  await expectColumn(table, "Name", ["listed"]);
  await setAttributes(table, { namespace: "team-b,default", problems: "" });
  await expectText(
    table.locator("[part=notice]"),
    /failing in namespace team-b ?Nothing is known of namespace default/,
  );
});

test("a user with one namespace's rights gets a working dashboard under a bare proxy", async () => {
  await plane.kubectl([
    "-n",
    "team-a",
    "create",
    "role",
    "reader",
    "--verb=list,watch",
    "--resource=pods,events",
  ]);
  await plane.kubectl(["-n", "team-a", "create", "rolebinding", "alice", "--role=reader", "--user=alice"]);
  const proxy = await plane.startProxy({ user: "alice" });
  const page = await openPage(browser, proxy.staticUrl);
  await expectText(page.locator("[part=notice]"), /You may not watch pods here/);

  await page.getByRole("button", { name: "Choose a namespace" }).click();
  await expectText(page.getByRole("dialog"), /You may not list namespaces/);
  await page.keyboard.type("team-a\n");
  await expectColumn(page, "Name", ["mine"]);
  await expectLive(page);

  await page.getByRole("switch", { name: "Timeline" }).click();
  await expectLive(page.locator("kt-timeline"));
  await page.getByRole("row", { name: "mine" }).click();
  const path = "/api/v1/namespaces/team-a";
  const mine = await plane.request("PATCH", `${path}/pods/mine`, { metadata: { labels: { tier: "gold" } } });
  await create(`${path}/events`, event("mine.1", mine, { reason: "BackOff", message: "It keeps failing" }));
  await expectText(page.locator("kt-timeline li"), /metadata.labels.tier none → gold/);
  await expectText(page.locator("kt-detail"), /BackOff.*It keeps failing.*tier: gold/);

  await page.getByRole("link", { name: "Overview" }).click();
  await expectText(page.locator(".card"), /node-1 1/);
  assert.deepEqual(page.errors, []);
});
