import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { after, before, test } from "node:test";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { ask, clusterInfo, openSocket, startCommand } from "./command.js";
import { childrenOf, isRunning } from "./inspect.js";
import { addContext, adminKubeconfig, editKubeconfig } from "./kubeconfig.js";

const PODS = "/api/v1/namespaces/default/pods";
const ARN = "arn:aws:eks:eu-west-1:000000000000:cluster/shop";
const ODD_NAMES = ["..", "-a b?c#d%2F", "本番", "__proto__"];
let plane;
let KUBECONFIG;
/** A second cluster, which answers with the path that it was asked for. */
const echo = createServer(({ url }, response) => response.end(url));

before(async () => {
  [plane] = await Promise.all([startControlPlane(), once(echo.listen(0, "127.0.0.1"), "listening")]);
  KUBECONFIG = adminKubeconfig(plane, (config) => {
    config.clusters.push({ name: "echo", cluster: { server: `http://127.0.0.1:${echo.address().port}` } });
    addContext(config, ARN, { token: plane.users.admin.token }, { namespace: "shop" });
    addContext(config, "alice", { token: plane.users.alice.token });
    addContext(config, "expired", { token: "expired-token" });
    for (const name of ODD_NAMES) addContext(config, name, {}, { cluster: "echo" });
  });
});

after(() => {
  echo.close();
  return plane?.stop();
});

/** The result also has `info`, and `prefix(name)`. */
async function start(t, contexts, args = []) {
  const flags = ["--no-open", "--port=0", ...contexts.map((name) => `--context=${name}`), ...args];
  const command = await startCommand(flags, { KUBECONFIG, PATH: dirname(plane.kubectlPath) });
  t.after(() => command.kill("SIGTERM"));
  const info = await clusterInfo(command.origin);
  return { ...command, info, prefix: (name) => info.contexts.find((other) => other.name === name).url };
}

const proxiesOf = ({ pid }) => childrenOf(pid).filter(({ command }) => /^kubectl .* proxy /.test(command));

test("the last context has the plain routes, and the others start on first use, once", async (t) => {
  const command = await start(t, [ARN, "alice", ARN, "alice"]);
  const prefix = command.prefix(ARN);
  assert.match(prefix, /^\/[\w/-]+$/);
  const { contexts, ...first } = command.info;
  assert.deepEqual(first, { demo: false, context: "alice" });
  assert.deepEqual(
    contexts.map(({ name, namespace }) => [name, namespace]),
    [
      [ARN, "shop"],
      ["alice", undefined],
    ],
  );
  assert.match(
    (await ask(command.origin, command.prefix("alice") + PODS)).body,
    /User \\"alice\\" cannot list/,
  );
  assert.match((await ask(command.origin, PODS)).body, /User \\"alice\\" cannot list/);
  assert.equal(proxiesOf(command).length, 1);

  const [watch, list] = await Promise.all([
    openSocket(command.origin, `${prefix}/api/v1/namespaces?watch=1`),
    ask(command.origin, prefix + PODS),
  ]);
  assert.equal(JSON.parse(list.body).kind, "PodList");
  await eventually(() => assert.equal(watch.messages[0]?.object.kind, "Namespace"));
  const children = childrenOf(command.pid);
  assert.equal(proxiesOf(command).length, 2);
  watch.socket.terminate();
  process.kill(command.pid, "SIGKILL");
  await eventually(() => assert.deepEqual(children.filter(isRunning), []));
});

test("a name is any text, and -n holds for every context", async (t) => {
  const { origin, info, prefix } = await start(t, [...ODD_NAMES, ARN], ["-n", "ops"]);
  assert.deepEqual(
    info.contexts.map(({ name, namespace }) => [name, namespace]),
    [...ODD_NAMES, ARN].map((name) => [name, "ops"]),
  );
  const path = "/apis/metrics.k8s.io/v1beta1/namespaces/ops/pods?limit=1";
  for (const name of ODD_NAMES) assert.equal(await (await fetch(origin + prefix(name) + path)).text(), path);
});

test("the same guard stands before every context, and one that was not named is out of reach", async (t) => {
  const other = await start(t, ["alice", "test"]);
  const command = await start(t, [ARN, "test"]);
  const prefix = command.prefix(ARN);
  for (const [path, options, status] of [
    [`${prefix + PODS}/web`, { method: "DELETE" }, 405],
    [`${prefix + PODS}/web/exec`, {}, 403],
    [prefix + PODS, { headers: { origin: "http://other.example" } }, 403],
    [prefix + PODS, { headers: { host: "other.example" } }, 403],
    [prefix + PODS, { headers: { "sec-fetch-site": "cross-site" } }, 403],
    [`${prefix}/metrics`, {}, 403],
    [`${prefix}/kubetide.json`, {}, 403],
    [prefix + prefix + PODS, {}, 403],
    [`${prefix}/..${PODS}`, {}, 403],
    [other.prefix("alice") + PODS, {}, 403],
  ]) {
    assert.equal((await ask(command.origin, path, options)).status, status, path);
    if (status === 403)
      assert.equal((await openSocket(command.origin, `${path}?watch=1`, options)).status, 403);
  }
  assert.match(
    (await ask(command.origin, other.prefix("alice") + PODS)).body,
    /not started with this context/,
  );
  assert.equal(proxiesOf(command).length, 1);
});

test("a context that cannot start tells the page why, and is tried again", async (t) => {
  const command = await start(t, ["expired", "later", "test"]);
  assert.match(command.output(), /^kubetide: there is no context "later"/);
  for (const [name, code, pattern] of [
    ["expired", 401, /context "expired": you must be logged in.* Log in again\.$/],
    ["later", 503, /there is no context "later"\. Give --context one of: /],
  ]) {
    const { status, body } = await ask(command.origin, command.prefix(name) + PODS);
    assert.deepEqual([status, JSON.parse(body).kind, JSON.parse(body).code], [code, "Status", code]);
    assert.match(JSON.parse(body).message, pattern);
    assert.equal((await openSocket(command.origin, `${command.prefix(name) + PODS}?watch=1`)).status, code);
  }
  assert.equal((await ask(command.origin, PODS)).status, 200);

  editKubeconfig(KUBECONFIG, (config) => {
    const { token } = plane.users.admin;
    config.users.find(({ name }) => name === "expired").user = { token };
    addContext(config, "later", { token });
  });
  for (const name of ["expired", "later"]) {
    await eventually(async () => {
      const { url } = (await clusterInfo(command.origin)).contexts.find((each) => each.name === name);
      return (await ask(command.origin, url + PODS)).status === 200;
    });
  }
  assert.doesNotMatch(command.output(), /expired-token/);
});

test("when the kubectl of a later context dies, the command stays and starts it again", async (t) => {
  const command = await start(t, [ARN, "test"]);
  const status = async () => (await ask(command.origin, command.prefix(ARN) + PODS)).status;
  assert.equal(await status(), 200);
  process.kill(proxiesOf(command).find((child) => child.command.includes(ARN)).pid, "SIGKILL");
  await eventually(async () => (await status()) === 200);
  await eventually(() =>
    assert.deepEqual([proxiesOf(command).length, childrenOf(command.pid).length], [2, 4]),
  );
});
