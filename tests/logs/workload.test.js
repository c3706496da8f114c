// followLog with a selector.
import assert from "node:assert/strict";
import { test } from "node:test";
import { followLog } from "kubetide/logs";
import { asOutput, fakeNode, numbers } from "./node-setup.js";
import { fakeCluster, pod, record } from "./setup.js";

const APP = { namespace: "default", labelSelector: { app: "web" } };

/** `of(name)` gives one pod's texts with their marks. */
function followAll(cluster, options) {
  const seen = record(cluster, { ...APP, ...options });
  return { ...seen, of: (name) => seen.texts().filter((_, index) => seen.lines[index].pod === name) };
}

test("the pods that are there give their tail, a later one every line, and a clean end no mark", async (t) => {
  const { addPod, cluster, advance } = await fakeNode(t);
  const [old, other] = [addPod("old"), addPod("other", { labels: { app: "db" } })];
  for (const one of [old, other]) one.write(asOutput(numbers(1, 5)));
  const { of, lines, log, errors, states } = followAll(cluster, { tailLines: 2 });
  await advance(500);
  await log.ready;
  const next = addPod("new", { started: false });
  await advance(500);
  assert.equal(log.status.state, "live");
  next.start();
  next.write(asOutput(numbers(1, 5)));
  next.publish();
  old.write("bye\n");
  old.exit(0);
  old.remove();
  await advance(1000);
  assert.deepEqual([of("old"), of("new"), of("other")], [["4", "5", "bye"], numbers(1, 5), []]);
  assert.deepEqual([lines[0].container, log.status.state, log.status.loaded, errors], ["app", "live", 8, []]);
  assert.ok(!states.includes("stale"), states.join());
});

test("a rollout during an outage marks the old pods' lost end, and gives the new ones from their first line", async (t) => {
  const { addPod, cluster, server, node, advance } = await fakeNode(t);
  const old = addPod("old");
  old.write("a\n");
  const { of, log } = followAll(cluster, { tailLines: 10 });
  await advance(500);
  node.isCutOff = true;
  server.faults.drop();
  await advance(1000);
  old.write("lost\n");
  old.exit(0);
  old.remove();
  const [next, crashed, rotated] = ["new", "crashed", "rotated"].map((name) => addPod(name));
  next.write(asOutput(numbers(1, 300)));
  crashed.write("boom\n");
  crashed.start();
  crashed.write("again\n");
  crashed.publish();
  rotated.write("lost\n");
  await advance(20_000);
  rotated.rotate();
  rotated.write("later\n");
  assert.equal(log.status.state, "stale");
  node.isCutOff = false;
  log.retry();
  await advance(1000);
  assert.deepEqual(
    [of("old"), of("new"), of("crashed"), of("rotated"), log.status.state],
    [["a", "(gap) (last) "], numbers(1, 300), ["boom", "(restarted) again"], ["(gap) later"], "live"],
  );
});

test("with no connection free, a pod's last lines are read as soon as it says that it has stopped", async (t) => {
  const { addPod, cluster, link, advance } = await fakeNode(t);
  link.isFull = true;
  const [old, { of }] = [addPod("old"), followAll(cluster)];
  await advance(500);
  old.write("bye\n");
  old.exit(0);
  old.publish();
  await advance(500);
  old.remove();
  await advance(3000);
  assert.deepEqual(of("old"), ["bye"]);
});

test("a pod that comes back under its name is another, and one that matches again repeats nothing", async (t) => {
  const { server, cluster, advance } = await fakeCluster(t);
  const apply = (app, uid) => server.apply(pod(undefined, {}, { labels: { app }, uid }));
  const { texts } = followAll(cluster);
  for (const [app, text] of [
    ["web", "a"],
    ["debug", undefined],
    ["debug", "b"],
    ["web", "c"],
  ]) {
    apply(app);
    if (text) server.writeLog({ pod: "web" }, text);
    await advance(16_000);
    if (text === "b") assert.deepEqual(texts(), ["a"]);
  }
  apply("web", "another");
  server.writeLog({ pod: "web" }, "d");
  await advance(1000);
  assert.deepEqual(texts(), ["a", "b", "c", "d"]);
});

test("every container is followed unless one is named, and a name that no pod has is said", async (t) => {
  const { server, cluster, advance } = await fakeCluster(t);
  const containers = [{ name: "app" }, { name: "proxy" }];
  server.apply({ ...pod(undefined, { containers }, { labels: { app: "web" } }), status: {} });
  for (const { name } of containers) server.writeLog({ pod: "web", container: name }, `from ${name}`);
  const [all, one, none] = [undefined, "proxy", "db"].map((container) => followAll(cluster, { container }));
  await advance(500);
  assert.deepEqual([all.texts().sort(), one.texts()], [["from app", "from proxy"], ["from proxy"]]);
  assert.deepEqual([none.log.status.state, none.log.status.reason], ["stale", "refused"]);
  assert.match(
    none.log.status.error.message,
    /no pod has a container "db". Set `container` to one of "app", "proxy"/,
  );
});

test("past maxPods it is not live, and a pod that ends makes room", async (t) => {
  const { addPod, cluster, advance } = await fakeNode(t);
  const first = addPod("first", { spec: { restartPolicy: "Never" } });
  const { of, log, errors } = followAll(cluster, { maxPods: 1, tailLines: 0 });
  await advance(500);
  addPod("second").write("a\n");
  await advance(500);
  assert.deepEqual(
    [log.status.state, errors.map(({ code }) => code), of("second")],
    ["stale", ["limit"], []],
  );
  first.exit(0);
  first.publish();
  await advance(500);
  assert.deepEqual([log.status.state, of("second")], ["live", ["a"]]);
});

test("one pod on a node that is down makes it stale, and holds up no other", async (t) => {
  const { addPod, cluster, advance } = await fakeNode(t);
  addPod("well", { runtime: "cri-o" }).write("a\nwaiting");
  addPod("lost").refusal = { status: 500, message: "no route" };
  const { of, log } = followAll(cluster);
  await advance(1000);
  await log.ready;
  assert.deepEqual([log.status.state, of("well")], ["stale", ["a"]]);
  assert.match(log.status.error.message, /pod "lost".*Check the pod's node/);
  assert.deepEqual(
    log.pending.map(({ pod, container, text }) => [pod, container, text]),
    [["well", "app", "waiting"]],
  );
});

test("a user who may list pods and not read logs is refused", async (t) => {
  const { server, cluster, advance } = await fakeCluster(t);
  server.apply(pod(undefined, {}, { labels: { app: "web" } }));
  server.faults.refuse(403, { resource: "pods/log" });
  const { log } = followAll(cluster);
  await advance(500);
  await assert.rejects(log.ready, { code: "forbidden" });
});

test("stopping it ends every request", async (t) => {
  const { addPod, cluster, link, advance } = await fakeNode(t);
  const [app, { log }] = [addPod(), followAll(cluster)];
  await advance(500);
  log.stop();
  link.requests.length = 0;
  await advance(40_000);
  assert.deepEqual([app.run.followers.size, link.requests], [0, []]);
});

test("wrong options throw at once", async (t) => {
  const { cluster } = await fakeCluster(t);
  for (const [options, message] of [
    [{ pod: "web" }, /`pod` must be left out/],
    [{ maxPods: 0 }, /`maxPods` must be/],
    [{ labelSelector: 1 }, /`labelSelector` must be/],
    [{ labelSelector: undefined, pod: "web", maxPods: 2 }, /`maxPods` must be left out/],
  ]) {
    assert.throws(() => followLog(cluster, { ...APP, ...options }), { name: "TypeError", message });
  }
});
