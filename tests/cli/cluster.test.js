import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { launchBrowser, openPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { temporaryFolder } from "../support/processes.js";
import { importSource } from "../support/source.js";
import { ask, open, openSocket, runCommand, startCommand } from "./command.js";
import { childrenOf, isRunning, listeningPorts } from "./inspect.js";
import { adminKubeconfig } from "./kubeconfig.js";

const PODS = "/api/v1/namespaces/default/pods";
const pod = (name) => ({ metadata: { name }, spec: { containers: [{ name: "app", image: "app" }] } });
let plane;
let command;

function start(args = [], env = {}) {
  return startCommand(["--no-open", "--port=0", ...args], {
    KUBECONFIG: plane.users.admin.kubeconfig,
    ...env,
  });
}

const kubectlOf = ({ pid }) => childrenOf(pid).find((child) => child.command.startsWith("kubectl"));

before(async () => {
  plane = await startControlPlane();
  process.env.PATH = `${dirname(plane.kubectlPath)}:${process.env.PATH}`;
  await plane.request("POST", PODS, pod("web"));
  command = await start();
});

after(async () => {
  await command?.kill("SIGTERM");
  await plane?.stop();
});

describe("reading", () => {
  test("discovery, lists, objects, tables and the cluster's errors pass unchanged", async () => {
    const table = { accept: "application/json;as=Table;v=v1;g=meta.k8s.io" };
    const role = "/apis/rbac.authorization.k8s.io/v1/clusterroles/system%3Anode";
    for (const path of [
      "/version",
      "/api/v1",
      "/apis/apps/v1/",
      `${PODS}/web`,
      "/api/v1/namespaces/default",
      role,
    ]) {
      assert.deepEqual(JSON.parse((await ask(command.origin, path)).body), await plane.request("GET", path));
    }
    assert.equal(
      JSON.parse((await ask(command.origin, PODS, { headers: table })).body).rows[0].cells[0],
      "web",
    );
    const missing = await ask(command.origin, `${PODS}/exec`);
    assert.deepEqual([missing.status, JSON.parse(missing.body).message], [404, 'pods "exec" not found']);
  });

  test("a watch streams by fetch and by WebSocket, and ends cleanly on time", async () => {
    const path = `${PODS}?watch=1&fieldSelector=metadata.name%3Dlate`;
    const response = await open(command.origin, path);
    const { socket, messages } = await openSocket(command.origin, path, { origin: command.origin });
    await plane.request("POST", PODS, pod("late"));
    assert.match(String(await once(response, "data")), /^{"type":"ADDED"/);
    await eventually(() => assert.equal(messages[0]?.object.metadata.name, "late"));
    response.destroy();
    socket.terminate();

    const short = await openSocket(command.origin, `${path}&timeoutSeconds=1`);
    const [[code], reply] = await Promise.all([
      once(short.socket, "close"),
      ask(command.origin, `${path}&timeoutSeconds=1`),
    ]);
    assert.deepEqual([code, reply.status], [1000, 200]);
  });

  test("a watch that the page closes is closed at the API server too", async () => {
    const watches = async () => {
      const gauge = /^apiserver_longrunning_requests{.*resource="podtemplates".*scope="namespace".*} (\d+)/m;
      return Number(gauge.exec(await plane.request("GET", "/metrics"))?.[1]);
    };
    const path = "/api/v1/namespaces/default/podtemplates?watch=1";
    const response = await open(command.origin, path);
    const { socket } = await openSocket(command.origin, path);
    await eventually(async () => assert.equal(await watches(), 2));
    response.destroy();
    socket.terminate();
    await eventually(async () => assert.equal(await watches(), 0));
  });

  test("an event of many chunks is one WebSocket message", async () => {
    const [path, data] = ["/api/v1/namespaces/default/configmaps", { text: "潮".repeat(300_000) }];
    const { socket, messages } = await openSocket(command.origin, `${path}?watch=1`);
    for (const name of ["one", "two"]) await plane.request("POST", path, { metadata: { name }, data });
    await eventually(() => messages.length === 2);
    socket.terminate();
    assert.ok(messages.every(({ object }) => object.data.text === data.text));
  });

  test("a followed log comes piece by piece, and ends at the kubelet when the page goes", async (t) => {
    const { cluster } = JSON.parse(readFileSync(plane.users.admin.kubeconfig, "utf8")).clusters[0];
    const certificate = cluster["certificate-authority"];
    const [cert, key] = [certificate, certificate.replace(/crt$/, "key")].map((path) => readFileSync(path));
    const kubelet = createHttpsServer({ cert, key });
    t.after(() => kubelet.close().closeAllConnections());
    await once(kubelet.listen(0, "127.0.0.1"), "listening");
    const status = {
      addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
      daemonEndpoints: { kubeletEndpoint: { Port: kubelet.address().port } },
    };
    await plane.request("POST", "/api/v1/nodes", { metadata: { name: "node" }, status });
    await plane.request("POST", PODS, { ...pod("talker"), spec: { ...pod().spec, nodeName: "node" } });

    const opening = open(command.origin, `${PODS}/talker/log?follow=true`, {
      headers: { "accept-encoding": "gzip" },
    });
    const [{ url }, log] = await Promise.race([
      once(kubelet, "request"),
      opening.then(({ statusCode }) => assert.fail(`the answer ${statusCode} is not the kubelet's`)),
    ]);
    assert.equal(url, "/containerLogs/default/talker/app?follow=true");
    log.write("first\n");
    const response = await opening;
    assert.equal(String(await once(response, "data")), "first\n");
    log.write("no line end");
    assert.equal(String(await once(response, "data")), "no line end");
    response.destroy();
    await eventually(() => log.destroyed);
  });

  test("lists of metrics reach the cluster, whose Audit-Id comes back", async () => {
    for (const rest of ["nodes", "pods", "namespaces/default/pods"]) {
      const { status, headers } = await ask(command.origin, `/apis/metrics.k8s.io/v1beta1/${rest}`);
      assert.equal(status, 404);
      assert.match(headers["audit-id"], /^[\da-f-]{36}$/);
    }
  });

  test("the page learns the context and the namespace, from -n or else the kubeconfig", async (t) => {
    const file = adminKubeconfig(plane, (config) => {
      config.contexts.push({
        name: "team",
        context: { cluster: "test", user: "admin", namespace: "team-a" },
      });
    });
    for (const [args, namespace] of [
      [[], "team-a"],
      [["-n=other"], "other"],
    ]) {
      const other = await start(["--kubeconfig", file, "--context", "team", ...args]);
      t.after(() => other.kill("SIGTERM"));
      const { body } = await ask(other.origin, "/kubetide.json");
      const info = JSON.parse(body);
      const [{ url, server }] = info.contexts;
      const kubectl = { flags: ["--kubeconfig", file, "--context", "team"] };
      assert.deepEqual(info, {
        demo: false,
        context: "team",
        namespace,
        contexts: [{ name: "team", url, namespace, server, kubectl }],
      });
    }
  });

  test("a token that the cluster refuses gets one line, without the token", async () => {
    const KUBECONFIG = adminKubeconfig(plane, (config) => {
      config.users[0].user.token = "expired-token";
    });
    const { code, output } = await runCommand([], { KUBECONFIG });
    assert.equal(code, 1);
    assert.match(output, /^kubetide: .*must be logged in.*\n$/);
    assert.doesNotMatch(output, /expired-token/);
  });
});

describe("a login plugin", { timeout: 120_000 }, () => {
  /** Starts the command as a user whose plugin runs the shell text `work`, and then gives a token. */
  async function startWithPlugin(t, work) {
    const apiVersion = "client.authentication.k8s.io/v1";
    const credential = join(temporaryFolder(), "credential");
    const status = { token: plane.users.admin.token };
    writeFileSync(credential, JSON.stringify({ apiVersion, kind: "ExecCredential", status }));
    const KUBECONFIG = adminKubeconfig(plane, (config) => {
      const args = ["-c", `${work}\ncat "$0"`, credential];
      config.users[0].user = { exec: { apiVersion, command: "sh", args, interactiveMode: "Never" } };
    });
    const other = await start([], { KUBECONFIG });
    t.after(() => other.kill("SIGTERM"));
    assert.equal((await ask(other.origin, PODS)).status, 200);
    return other;
  }

  test("may wait for the user longer than a cluster gets to answer", async (t) => {
    const firstTime = 'echo "Log in, please" >&2; sleep 33; touch "$0.done"';
    const other = await startWithPlugin(t, `[ -e "$0.done" ] || { ${firstTime}; }`);
    assert.match(other.output(), /^Log in, please\n/);
  });

  test("may leave a browser open, which holds up neither the start nor the end", async (t) => {
    const other = await startWithPlugin(t, "sleep 600 >/dev/null &");
    process.kill(kubectlOf(other).pid, "SIGKILL");
    assert.equal((await other.ended()).code, 1);
  });
});

describe("the guard", () => {
  test("writes are refused", async () => {
    for (const method of ["POST", "PUT", "PATCH", "DELETE", "OPTIONS"]) {
      assert.equal((await ask(command.origin, `${PODS}/web`, { method })).status, 405, method);
    }
    assert.equal((await plane.request("GET", `${PODS}/web`)).metadata.deletionTimestamp, undefined);
  });

  test("every subresource but a pod's log is refused, by fetch and by WebSocket, however it is spelt", async () => {
    const spellings = ["%65xec", "/exec", "exec/", "x/../exec", "log/x", "log/../exec", "status"].map(
      (rest) => `${PODS}/web/${rest}`,
    );
    for (const path of [
      ...["exec", "attach", "portforward", "proxy", "proxy/x"].map((name) => `${PODS}/web/${name}`),
      ...spellings,
      ...["%2F", "%2f", "%252F", "%5C", "%zz"].map((slash) => `${PODS}/web${slash}exec`),
      "/api/v1/namespaces/default/services/none/proxy",
      "/api/v1/nodes/none/proxy",
      "/api/v1/nodes/none/log",
      "/api/v1/namespaces/default/services/none/log",
      "/apis/example.com/v1/namespaces/default/pods/web/log",
      "/apis/apps/v1/namespaces/default/deployments/none/scale",
      "/api/v1/proxy/nodes",
      "/api/v1/%2e%2e/%2e%2e",
      "/apis/subresources.kubevirt.io/v1/namespaces/default/virtualmachineinstances/none/console",
      "/metrics",
      "/package.json",
      "/dist/../package.json",
    ]) {
      const { status, body } = await ask(command.origin, path);
      assert.equal(status, 403, path);
      assert.match(body, /kubetide only reads objects/);
      assert.equal((await openSocket(command.origin, `${path}?watch=1`)).status, 403, path);
    }
  });

  test("a connection is upgraded only to a WebSocket watch", async () => {
    assert.equal((await openSocket(command.origin, PODS)).status, 403);
    for (const log of ["log", "log/", "%6cog"]) {
      assert.equal((await openSocket(command.origin, `${PODS}/web/${log}?watch=1`)).status, 403, log);
    }
    const headers = { connection: "Upgrade", upgrade: "SPDY/3.1" };
    assert.equal((await ask(command.origin, `${PODS}?watch=1`, { headers })).status, 403);
  });

  test("another Host or Origin is refused, by fetch and by WebSocket", async () => {
    const { port } = new URL(command.origin);
    for (const headers of [
      { host: `other.example:${port}` },
      { host: `localhost.other.example:${port}`, origin: `http://localhost.other.example:${port}` },
      { origin: "http://other.example" },
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
      { "sec-fetch-site": "same-site" },
    ]) {
      const which = JSON.stringify(headers);
      assert.equal((await ask(command.origin, PODS, { headers })).status, 403, which);
      assert.equal((await openSocket(command.origin, `${PODS}?watch=1`, { headers })).status, 403, which);
    }
    const tunnel = { host: "localhost:9000", origin: "http://localhost:9000" };
    assert.equal((await ask(command.origin, PODS, { headers: tunnel })).status, 200);
  });

  test("a request cannot choose its user", async () => {
    for (const headers of [
      { "impersonate-user": "alice" },
      { authorization: `Bearer ${plane.users.alice.token}` },
    ]) {
      assert.equal((await ask(plane.url, PODS, { headers })).status, 403);
      assert.equal((await ask(command.origin, PODS, { headers })).status, 200);
    }
  });

  test("in a browser, the dashboard works under its CSP and another origin reads nothing", async (t) => {
    const browser = await launchBrowser();
    const site = createServer((_, response) => response.end("another site")).listen(0, "127.0.0.1");
    t.after(() => browser.close().then(() => site.close()));

    const dashboard = await openPage(browser, `${command.origin}/?namespace=default&resource=pods`);
    await dashboard.getByRole("row", { name: /\bweb\b/ }).waitFor();
    assert.deepEqual(dashboard.errors, []);
    const policy = (await ask(command.origin, "/")).headers["content-security-policy"];
    assert.match(policy, /^default-src 'none'; script-src 'self' 'wasm-unsafe-eval';/);

    const page = await openPage(browser, `http://127.0.0.1:${site.address().port}/`);
    const reach = (url) =>
      page.evaluate(async (url) => {
        const socket = new WebSocket(`${url.replace("http", "ws")}?watch=1`);
        const bySocket = await new Promise((resolve) => {
          socket.onmessage = () => resolve(true);
          socket.onerror = () => resolve(false);
        });
        return { bySocket, byFetch: await fetch(url).then(Boolean, () => false) };
      }, url);
    assert.deepEqual(await reach(plane.url + PODS), { bySocket: true, byFetch: false });
    assert.deepEqual(await reach(command.origin + PODS), { bySocket: false, byFetch: false });
  });

  test("the only open port is the guarded one, on loopback, and the proxy's folder is private", () => {
    const kubectl = kubectlOf(command);
    assert.deepEqual(listeningPorts(command.pid), [new URL(command.origin).host]);
    assert.deepEqual(listeningPorts(kubectl.pid), []);
    const socket = /--unix-socket=(\S+)/.exec(kubectl.command)[1];
    assert.equal(statSync(dirname(socket)).mode & 0o777, 0o700);
  });

  test("where the proxy needs a port, as on Windows, it answers only a secret Host", async (t) => {
    const { startProxy } = await importSource("cli/proxy.ts");
    const proxy = await startProxy([`--kubeconfig=${plane.users.admin.kubeconfig}`], "win32");
    t.after(() =>
      process.kill(childrenOf(process.pid).find((child) => child.command.includes(proxy.host)).pid),
    );
    const origin = `http://127.0.0.1:${proxy.address.port}`;
    assert.equal((await ask(origin, PODS)).status, 403);
    assert.equal((await openSocket(origin, `${PODS}?watch=1`, { origin })).status, 403);
    assert.equal((await ask(origin, PODS, { headers: { host: proxy.host } })).status, 200);
  });
});

describe("ending", () => {
  for (const [how, end, code] of [
    ["Ctrl-C", (other) => other.kill("SIGINT"), 0],
    ["SIGTERM", (other) => process.kill(other.pid, "SIGTERM"), 0],
    ["SIGKILL", (other) => process.kill(other.pid, "SIGKILL"), null],
    ["the death of kubectl", (other) => process.kill(kubectlOf(other).pid, "SIGKILL"), 1],
  ]) {
    test(`${how} leaves no process and no file, and breaks an open watch`, async () => {
      const TMPDIR = temporaryFolder();
      const other = await start([], { TMPDIR });
      const children = childrenOf(other.pid);
      const broken = assert.rejects(text(await open(other.origin, `${PODS}?watch=1`)), {
        code: "ECONNRESET",
      });
      assert.deepEqual([children.length, readdirSync(TMPDIR).length], [2, 1]);

      end(other);
      assert.equal((await other.ended()).code, code);
      assert.equal(/kubetide: kubectl proxy ended/.test(other.output()), code === 1);
      await broken;
      await eventually(() => assert.deepEqual([children.filter(isRunning), readdirSync(TMPDIR)], [[], []]));
    });
  }

  test("when the API server dies, watches break rather than end, and the command stays", async () => {
    const broken = assert.rejects(text(await open(command.origin, `${PODS}?watch=1`)), {
      code: "ECONNRESET",
    });
    const { socket } = await openSocket(command.origin, `${PODS}?watch=1`);
    const closed = once(socket, "close");
    await plane.stopApiServer();
    await broken;
    assert.equal((await closed)[0], 1006);
    assert.equal((await ask(command.origin, PODS)).status, 500);
    assert.ok((await openSocket(command.origin, `${PODS}?watch=1`)).status >= 500);
  });
});
