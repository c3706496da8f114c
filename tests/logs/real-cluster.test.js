// followLog through a real kube-apiserver and kubectl proxy, from a stand-in kubelet.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { connect } from "kubetide";
import { launchBrowser, openBlankPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { startKubelet } from "../support/kubelet.js";
import { record } from "./setup.js";

let plane;
let kubelet;
let pods = 0;

before(async () => {
  plane = await startControlPlane();
  kubelet = await startKubelet(plane);
});

after(async () => {
  await plane?.stop();
  kubelet?.stop();
});

/** Adds a pod. `follow` records its log, and `expect` waits for these texts, a state, and no others. */
async function addPod(t, podOptions) {
  const name = `web-${++pods}`;
  const { app } = await kubelet.addPod({ name, ...podOptions });
  function follow({ url = plane.url, ...options } = {}) {
    const cluster = connect({ url });
    t.after(() => cluster.close());
    const seen = record(cluster, { namespace: "default", pod: name, ...options });
    const expect = (texts, state = "live") =>
      eventually(() => assert.deepEqual([seen.texts(), seen.log.status.state], [texts, state]));
    return { ...seen, expect };
  }
  return { app, name, follow, followed: () => eventually(() => app.followers > 0) };
}

test("a line cut in the middle, among lines of one time in a node's time zone, comes whole and once", async (t) => {
  const { app, name, follow, followed } = await addPod(t);
  const line = (text) => ({ time: "2024-05-01T18:00:00.5+08:00", text });
  app.write(line("before the tail"), line("x"), line("x"));
  const { expect, lines } = follow({ tailLines: 2 });
  await followed();
  app.write(line("x"));
  await expect(["x", "x", "x"]);
  app.cutFollowers("2024-05-01T18:00:00.5+08:00 hel");
  app.write(line("hello"), line("x"));
  await expect(["x", "x", "x", "hello", "x"]);
  assert.equal(lines[0].time, "2024-05-01T10:00:00.500000000Z");
  assert.equal(
    await plane.kubectl(["logs", name, "--tail=5"]),
    lines.map(({ text }) => `${text}\n`).join(""),
  );
});

test("a connection that has gone silent is replaced", async (t) => {
  const { app, follow, followed } = await addPod(t);
  const { expect } = follow({ staleAfterMs: 3000 });
  await followed();
  app.silenceFollowers();
  app.write("a");
  await expect(["a"]);
});

test("a crash loop is followed from before its first start, through an outage", async (t) => {
  const { app, follow, followed } = await addPod(t, { started: false });
  const proxy = await plane.startProxy();
  const { expect, log } = follow({ url: proxy.url });
  await eventually(() => assert.match(log.status.error.message, /has not started \(ContainerCreating\)/));
  await app.restart();
  await followed();
  app.write("a", { text: "no line break", end: "" });
  await app.exit({ backOff: true });
  await expect(["a", "no line break"]);
  await app.restart();
  app.write("b");
  await expect(["a", "no line break", "(restarted) b"]);

  await proxy.kill();
  await expect(["a", "no line break", "(restarted) b"], "stale");
  app.write("last words");
  await app.restart();
  app.write("c");
  await proxy.start();
  await expect(["a", "no line break", "(restarted) b", "last words", "(restarted) c"]);
  await follow({ previous: true }).expect(["b", "last words"], "stopped");
});

test("a restart that the node serves before the pod's status shows it loses nothing", async (t) => {
  const { app, name, follow, followed } = await addPod(t);
  app.write("a");
  const { expect } = follow();
  await followed();
  app.silenceFollowers();
  app.write("b");
  await app.restart({ publish: false });
  app.write("c");
  kubelet.requests.length = 0;
  await plane.proxy.restart();
  await eventually(() => kubelet.requests.some(({ pod }) => pod === name));
  await app.publish();
  await expect(["a", "b", "(restarted) c"]);
});

test("lines that were rotated away in a break are a gap", async (t) => {
  const { app, follow, followed } = await addPod(t);
  app.write("a");
  const { expect } = follow({ staleAfterMs: 3000 });
  await followed();
  app.cutFollowers();
  app.write("lost");
  app.rotate();
  app.write("b");
  await expect(["a", "(gap) b"]);
});

test("a finished container's log stops; a removed log and a deleted pod fail", async (t) => {
  const { app, name, follow, followed } = await addPod(t, { restartPolicy: "Never" });
  const finishing = follow();
  await followed();
  app.write("done");
  await app.exit({ exitCode: 0 });
  await finishing.expect(["done"], "stopped");

  app.removeLog();
  const removed = follow({ staleAfterMs: 3000 });
  await removed.expect([], "failed");
  assert.match(removed.log.status.error.message, new RegExp(`"${name}".*the node no longer has`));

  const doomed = await addPod(t);
  const deleted = doomed.follow();
  await doomed.followed();
  await plane.request("DELETE", `/api/v1/namespaces/default/pods/${doomed.name}?gracePeriodSeconds=0`);
  doomed.app.write("bye", { text: "cut sh", end: "" });
  await assert.rejects(doomed.app.exit(), { status: 404 });
  await deleted.expect(["bye", "(truncated) cut sh"], "failed");
  assert.match(deleted.log.status.error.message, /the pod was deleted/);
});

test("a refused user is told what to grant, and that is enough", async (t) => {
  const { app, follow } = await addPod(t, { started: false });
  const { url } = await plane.startProxy({ user: "alice" });
  const { expect, log } = follow({ url, staleAfterMs: 3000 });
  await eventually(() =>
    assert.deepEqual([log.status.reason, log.status.error.code], ["refused", "forbidden"]),
  );
  assert.match(log.status.error.message, /Grant the verb get on "pods" and "pods\/log"/);
  await plane.kubectl("create role logs --verb=get --resource=pods,pods/log".split(" "));
  await plane.kubectl("create rolebinding logs --role=logs --user=alice".split(" "));
  await eventually(() => assert.match(log.status.error.message, /has not started/));
  await app.restart();
  app.write("a");
  await expect(["a"]);
});

test("in a browser, eight logs and four watches are live, and the page's own requests get through", async (t) => {
  const all = await Promise.all(Array.from({ length: 8 }, () => addPod(t)));
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await openBlankPage(await browser.newContext(), plane.url);
  await page.evaluate(
    async (names) => {
      const [{ connect }, { followLog }] = await Promise.all([
        import("kubetide"),
        import("/static/dist/logs.js"),
      ]);
      const cluster = connect();
      await Promise.all(["pods", "nodes", "secrets", "services"].map((kind) => cluster.watch(kind).ready));
      const logs = names.map((pod) => ({
        log: followLog(cluster, { namespace: "default", pod }),
        texts: [],
      }));
      for (const { log, texts } of logs)
        log.on("lines", (lines) => texts.push(...lines.map(({ text }) => text)));
      globalThis.summary = () => [
        cluster.status.state,
        ...logs.map(({ log, texts }) => `${log.status.state} ${texts}`),
      ];
    },
    all.map(({ name }) => name),
  );
  for (const [text, expected] of [
    ["a", "live a"],
    ["b", "live a,b"],
  ]) {
    for (const { app } of all) app.write(text);
    await eventually(async () =>
      assert.deepEqual(await page.evaluate(() => summary()), ["live", ...Array(8).fill(expected)]),
    );
  }
  const following = all.filter(({ app }) => app.followers > 0).length;
  assert.ok(following >= 1 && following <= 3, `${following} logs hold a connection`);
  assert.deepEqual(
    [await page.evaluate(async () => (await fetch("/version")).status), page.errors],
    [200, []],
  );
});
