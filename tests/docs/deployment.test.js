// Checks the claims of docs/deployment.md, with the page's own configuration blocks.
// Those about nginx are in tests/real/nginx.test.js.
import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { connect } from "kubetide";
import WebSocket from "ws";
import { openSocket, startCommand } from "../cli/command.js";
import { launchBrowser, openPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { startHost } from "../support/host.js";
import { freePort, root, startProcess, temporaryFolder, tool } from "../support/processes.js";
import { churn, populate } from "./cluster.js";
import { readPage } from "./pages.js";

const { blocks } = readPage("docs/deployment.md");
const block = (text) => blocks.find(({ code }) => code.includes(text)).code;
const PODS = "/api/v1/namespaces/default/pods";
const WIDGET_PAGE =
  '<script type="module" src="element.js"></script><kubetide-table resource="pods"></kubetide-table>';
let plane;

before(async () => {
  plane = await startControlPlane({ args: ["--cors-allowed-origins=^https://allowed\\.example$"] });
  await populate(plane);
});

after(() => plane?.stop());

const kubectlEnvironment = () => ({
  KUBECONFIG: plane.users.admin.kubeconfig,
  PATH: dirname(plane.kubectlPath) + delimiter + process.env.PATH,
});

async function firstMessage(url, origin) {
  const socket = new WebSocket(`${url.replace("http", "ws")}?watch=1`, { origin });
  const [data] = await once(socket, "message");
  socket.terminate();
  return JSON.parse(data);
}

async function assertSeesChanges(t, url, namespace) {
  const cluster = connect({ url });
  t.after(() => cluster.close());
  const watch = cluster.watch("po", { namespace });
  const deleted = [];
  watch.on("error", (error) => t.diagnostic(error.message));
  watch.on("deleted", ({ name }) => deleted.push(name));
  await watch.ready;
  const name = await churn(plane);
  await eventually(() => assert.deepEqual(deleted, [name]));
  return watch;
}

test("the Vite configuration passes discovery and watches, by fetch and by WebSocket, for no other site", async (t) => {
  const command = await startCommand(["--no-open", "--port=0"], kubectlEnvironment());
  t.after(() => command.kill());
  const [cwd, port] = [temporaryFolder(), await freePort()];
  writeFileSync(
    join(cwd, "vite.config.mjs"),
    block("vite.config.js").replace("http://127.0.0.1:8001", command.origin),
  );
  const vite = startProcess(tool("vite"), ["--host=127.0.0.1", `--port=${port}`], { cwd });
  t.after(() => vite.kill());
  const url = `http://127.0.0.1:${port}`;
  await vite.until(() => fetch(url));
  await assertSeesChanges(t, url, "default");
  assert.equal((await firstMessage(url + PODS, url)).type, "ADDED");
  assert.equal((await openSocket(url, `${PODS}?watch=1`, { origin: "https://other.example" })).status, 403);
});

test("the kubectl proxy for a folder serves a page its watches, and refuses other sites and writes", async (t) => {
  const [cwd, port] = [temporaryFolder(), await freePort()];
  cpSync(join(root, "dist"), join(cwd, "site"), { recursive: true });
  writeFileSync(join(cwd, "site/index.html"), WIDGET_PAGE);
  const script = block("--accept-hosts").replaceAll("8001", port);
  const proxy = startProcess("sh", ["-c", script], { cwd, env: { ...process.env, ...kubectlEnvironment() } });
  const browser = await launchBrowser();
  t.after(() => Promise.all([proxy.kill(), browser.close()]));
  await proxy.until(() => proxy.output().includes("Starting to serve"));
  const [url] = proxy.output().split("\n");
  const tab = await openPage(browser, url);
  await tab.getByText("web-1").first().waitFor();

  const address = `http://127.0.0.1:${port}`;
  const socketStatus = async (host) => {
    const { status, socket } = await openSocket(address, `${PODS}?watch=1`, {
      origin: "https://other.example",
      headers: { host },
    });
    socket?.terminate();
    return status;
  };
  const hosts = [new URL(url).host, `127.0.0.1:${port}`, `localhost:${port}`, `guess.localhost:${port}`];
  assert.deepEqual(await Promise.all(hosts.map(socketStatus)), [101, 403, 403, 403]);
  // The pod does not exist, so the API server answers 404.
  const statusOf = (path, method) =>
    tab.evaluate(
      async ([path, method]) => (await fetch(path, { method })).status,
      [`${PODS}/none${path}`, method],
    );
  for (const path of ["/exec", "/attach", "/portforward", "/proxy", "/proxy/x"])
    assert.equal(await statusOf(path), 403);
  assert.deepEqual(
    [await statusOf("", "DELETE"), await statusOf(""), await statusOf("/log")],
    [403, 404, 404],
  );
});

test("the Role is enough for a watch of its namespace, and for no other", async (t) => {
  await plane.kubectl(["apply", "-f", "-"], { input: block("RoleBinding") });
  await eventually(() =>
    plane.request("GET", "/api/v1/namespaces/team-a/pods", undefined, { user: "alice" }),
  );
  const proxy = await plane.startProxy({ user: "alice" });
  const watch = await assertSeesChanges(t, proxy.url, "team-a");
  await proxy.restart();
  const name = await churn(plane);
  await plane.request("PATCH", "/api/v1/namespaces/team-a/pods/web-1", { metadata: { labels: { name } } });
  await eventually(
    () => watch.get("web-1", "team-a").metadata.labels.name === name && watch.status.state === "live",
  );
  assert.equal((await fetch(`${proxy.url}/api/v1/pods`)).status, 403);
});

test("the extra rules open logs and metrics, which the Role alone does not", async () => {
  const paths = [
    "/api/v1/namespaces/team-a/pods/web-1/log",
    "/apis/metrics.k8s.io/v1beta1/namespaces/team-a/pods",
  ];
  // This cluster has no kubelet and no metrics, so what is allowed gets 204 or 404.
  const isForbidden = (path) =>
    plane.request("GET", path, undefined, { user: "alice" }).then(
      () => false,
      ({ status }) => status === 403,
    );
  assert.deepEqual(await Promise.all(paths.map(isForbidden)), [true, true]);
  const input = block("RoleBinding").replace("---\n", `${block("pods/log").trimEnd()}\n---\n`);
  await plane.kubectl(["apply", "-f", "-"], { input });
  await eventually(async () => assert.deepEqual(await Promise.all(paths.map(isForbidden)), [false, false]));
});

test("lists come in gzipped pages, and watches ask for no compression and hold no list", async (t) => {
  const data = { text: "x".repeat(140_000) };
  await plane.request("POST", "/api/v1/namespaces/team-b/configmaps", { metadata: { name: "large" }, data });
  const requests = [];
  const cluster = connect({
    url: plane.url,
    async fetch(url, init) {
      const response = await fetch(url, init);
      const query = Object.fromEntries(new URL(url).searchParams);
      requests.push({ query, range: init.headers.Range, coding: response.headers.get("content-encoding") });
      return response;
    },
  });
  t.after(() => cluster.close());
  await cluster.watch("configmaps", { namespace: "team-b" }).ready;
  const watch = await eventually(() => requests.find(({ query }) => query.watch === "1") ?? null);
  const [list] = requests;
  assert.deepEqual([list.query.limit, list.range, list.coding], ["1000", undefined, "gzip"]);
  assert.deepEqual([watch.query.sendInitialEvents, watch.range, watch.coding], [undefined, "bytes=0-", null]);
});

test("an API server that allows an origin still hides Audit-Id, Retry-After and its timing", async () => {
  const origin = "https://allowed.example";
  const { headers } = await fetch(plane.url + PODS, { headers: { origin } });
  assert.deepEqual([headers.get("access-control-allow-origin"), headers.has("audit-id")], [origin, true]);
  assert.deepEqual(
    [headers.get("access-control-expose-headers"), headers.has("timing-allow-origin")],
    ["Date", false],
  );
});

test("the widget works under the policy", async (t) => {
  const folder = temporaryFolder();
  cpSync(join(root, "dist"), folder, { recursive: true });
  writeFileSync(join(folder, "index.html"), WIDGET_PAGE);
  const headers = { "content-security-policy": block("default-src").trim() };
  const [host, browser] = await Promise.all([
    startHost({ api: plane.url, folder, headers }),
    launchBrowser(),
  ]);
  t.after(() => browser.close().then(host.close));
  const tab = await openPage(browser, host.url);
  await tab.getByText("web-1").first().waitFor();
  assert.deepEqual(tab.errors, []);
});

test("a bare kubectl proxy sends no CORS headers, but gives a WebSocket to any origin", async () => {
  const origin = "https://other.example";
  const response = await fetch(plane.url + PODS, { headers: { origin } });
  assert.deepEqual([response.status, response.headers.get("access-control-allow-origin")], [200, null]);
  assert.equal((await firstMessage(plane.url + PODS, origin)).object.kind, "Pod");
});

test("a bare kubectl proxy passes writes, port-forward and proxy, and serves dot files", async () => {
  // The pod does not exist, so an answer in JSON is the API server's and one in text is the proxy's.
  const passes = async (url, path, method) =>
    (await fetch(`${url}${PODS}/none${path}`, { method })).headers.get("content-type") === "application/json";
  const subresources = await Promise.all(
    ["/exec", "/attach", "/portforward", "/proxy/"].map((path) => passes(plane.url, path)),
  );
  assert.deepEqual(subresources, [false, false, true, true]);
  assert.equal(await passes(plane.url, "", "DELETE"), true);
  assert.equal((await fetch(`${plane.url}/static/.gitignore`)).status, 200);
});
