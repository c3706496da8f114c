// What docs/deployment.md says of a reverse proxy, with its nginx block and a real browser.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:https";
import { after, before, describe, test } from "node:test";
import { launchBrowser, openBlankPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { startKubelet } from "../support/kubelet.js";
import { startLink } from "../support/link.js";
import { startNginx } from "../support/nginx.js";

const CORE = "/api/v1/namespaces/default";
/** So long that no watch ends during a test. An end would flush what a proxy holds back. */
const STALE_AFTER_MS = 600_000;
let plane;
let browser;
let kubelet;
let groups = 0;

before(async () => {
  [plane, browser] = await Promise.all([startControlPlane(), launchBrowser()]);
  kubelet = await startKubelet(plane);
});

after(async () => {
  await Promise.all([browser?.close(), plane?.stop()]);
  kubelet?.stop();
});

const soon = (check) => eventually(check, { timeoutMs: 90_000, intervalMs: 200 });

async function nginxFor(t, options) {
  const nginx = await startNginx(plane, options);
  t.after(() => nginx.stop());
  return nginx;
}

/** A tab with a `cluster`, which sends the token of `user` if there is one. `sockets` has its open WebSockets. */
async function openTab(t, nginx, { user, ...options } = {}) {
  const context = await browser.newContext({ ignoreHTTPSErrors: true });
  t.after(() => context.close());
  const page = await openBlankPage(context, nginx.url);
  page.sockets = new Set();
  page.on("websocket", (socket) => {
    socket.on("framereceived", () => page.sockets.add(socket)).on("close", () => page.sockets.delete(socket));
  });
  const headers = user && { Authorization: `Bearer ${plane.users[user].token}` };
  await page.evaluate(
    async (options) => {
      globalThis.cluster = (await import("kubetide")).connect(options);
    },
    { url: "/k8s", staleAfterMs: STALE_AFTER_MS, headers, ...options },
  );
  return page;
}

/** Starts `count` watches that share no connection, and that all hold one new ConfigMap. */
async function watchMany(page, count) {
  const name = `group-${++groups}`;
  await plane.request("POST", `${CORE}/configmaps`, {
    metadata: { name, labels: { name } },
    data: { value: "first" },
  });
  await page.evaluate(
    ([name, count]) => {
      globalThis.watches = Array.from({ length: count }, (_, index) =>
        cluster.watch("configmaps", { namespace: "default", labelSelector: `name=${name},!unused-${index}` }),
      );
    },
    [name, count],
  );
  const shown = () =>
    page.evaluate(() => watches.map((watch) => `${watch.status.state} ${watch.list()[0]?.data.value}`));
  const expect = (value) =>
    soon(async () => assert.deepEqual(await shown(), Array(count).fill(`live ${value}`)));
  const write = (value) => plane.request("PATCH", `${CORE}/configmaps/${name}`, { data: { value } });
  return {
    shown,
    write,
    async expectChanges() {
      await expect("first");
      for (const value of ["second", "third"]) await write(value).then(() => expect(value));
    },
    expect,
  };
}

/** The status and the protocol of a request that the page makes for itself. */
const ownRequest = (page) =>
  page.evaluate(async () => {
    performance.clearResourceTimings();
    const response = await fetch("/static/package.json", { cache: "no-store" });
    await response.text();
    await new Promise((resolve) =>
      new PerformanceObserver(resolve).observe({ type: "resource", buffered: true }),
    );
    return [response.status, performance.getEntriesByName(response.url)[0].nextHopProtocol];
  });

/** A request that is no browser's, with its path as given. Resolves with the head of the reply. */
async function send(nginx, path, { method = "GET", headers } = {}) {
  const ca = readFileSync(plane.certificate.certFile);
  const outgoing = request(nginx.url, { path: `/k8s${path}`, method, headers, ca, agent: false }).end();
  const [reply] = await Promise.race([once(outgoing, "response"), once(outgoing, "upgrade")]);
  reply.on("error", () => {}).socket.destroy();
  return { status: reply.statusCode, headers: reply.headers, isFromApi: "audit-id" in reply.headers };
}

const socketFrom = (origin) => ({
  origin,
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": Buffer.alloc(16).toString("base64"),
});

describe("many watches", () => {
  test("on HTTP/2, 150 get each change while their replies are open, and leave the page room", async (t) => {
    const page = await openTab(t, await nginxFor(t), { user: "admin" });
    await (await watchMany(page, 150)).expectChanges();
    assert.deepEqual([await ownRequest(page), page.sockets.size, page.errors], [[200, "h2"], 0, []]);
  });

  test("on HTTP/1.1 with a token, 12 take turns", async (t) => {
    const page = await openTab(t, await nginxFor(t, { http2: false }), { user: "admin" });
    await (await watchMany(page, 12)).expectChanges();
    assert.deepEqual([await ownRequest(page), page.sockets.size, page.errors], [[200, "http/1.1"], 0, []]);
  });

  test("on HTTP/1.1 with credentials that nginx adds, all but three of 30 come by WebSocket", async (t) => {
    const page = await openTab(t, await nginxFor(t, { http2: false, user: "admin" }));
    await (await watchMany(page, 30)).expectChanges();
    assert.ok(page.sockets.size >= 27, `${page.sockets.size} WebSockets`);
    assert.deepEqual([await ownRequest(page), page.errors], [[200, "http/1.1"], []]);
  });

  test("past the limit on streams, a watch that misses a change for long is not live", async (t) => {
    const changes = [["http2_max_concurrent_streams 256", "http2_max_concurrent_streams 4"]];
    const staleAfterMs = 3000;
    const page = await openTab(t, await nginxFor(t, { changes }), { user: "admin", staleAfterMs });
    const { shown, write } = await watchMany(page, 40);
    await soon(async () => (await shown()).includes("live first"));
    await write("second");
    await page.waitForTimeout(staleAfterMs + 1000);
    const states = await shown();
    assert.ok(!states.includes("live first"), states.join());
    assert.ok(
      states.some((state) => !state.startsWith("live")),
      states.join(),
    );
  });
});

for (const http2 of [true, false]) {
  describe(http2 ? "on HTTP/2" : "on HTTP/1.1", () => {
    test("discovery, tables, metadata and a followed log pass", async (t) => {
      const pod = `web-${http2 ? 2 : 1}`;
      const { app } = await kubelet.addPod({ name: pod });
      const page = await openTab(t, await nginxFor(t, { http2 }), { user: "admin" });
      const seen = await page.evaluate(async (pod) => {
        const { followLog } = await import("/static/dist/logs.js");
        globalThis.texts = [];
        const log = followLog(cluster, { namespace: "default", pod, staleAfterMs: 600_000 });
        log.on("lines", (lines) => texts.push(...lines.map(({ text }) => text)));
        const table = cluster.watch("pods", { namespace: "default", name: pod, as: "table" });
        const roles = cluster.watch("clusterroles", { name: "system:discovery", as: "metadata" });
        const [kinds] = await Promise.all([cluster.resources(), table.ready, roles.ready]);
        return [kinds.some(({ kind }) => kind === "FlowSchema"), table.entries()[0].cells[0], roles.size];
      }, pod);
      assert.deepEqual(seen, [true, pod, 1]);
      await soon(() => app.followers === 1);
      app.write("hello");
      await soon(async () => assert.deepEqual(await page.evaluate(() => texts), ["hello"]));
    });

    test("a broken link to the API server shows at once, and watches then catch up", async (t) => {
      const link = await startLink(plane.port);
      t.after(() => link.close());
      const nginx = await nginxFor(t, { http2, user: "admin", apiPort: link.port });
      const { expect, shown, write } = await watchMany(await openTab(t, nginx), 6);
      await expect("first");
      await write("second").then(() => expect("second"));
      link.close();
      await write("third");
      await soon(async () => assert.deepEqual(await shown(), Array(6).fill("stale second")));
      await link.reopen();
      await expect("third");
    });
  });
}

describe("the guards", () => {
  test("with no token, or one with no rights, the API server's own refusal comes back", async (t) => {
    const nginx = await nginxFor(t);
    const page = await openTab(t, nginx, { user: "alice" });
    const code = await page.evaluate(() => cluster.watch("secrets").ready.catch((error) => error.code));
    const { status, isFromApi } = await send(nginx, `${CORE}/secrets`);
    assert.deepEqual([code, status, isFromApi], ["forbidden", 403, true]);
  });

  test("no write reaches the API server, nor a subresource that acts on a GET", async (t) => {
    const nginx = await nginxFor(t, { user: "admin" });
    const refused = [
      ...["POST", "PUT", "PATCH", "DELETE"].map((method) => [`${CORE}/configmaps/none`, { method }]),
      ...["exec", "attach", "portforward", "proxy", "proxy/log", "%65xec", "log/../exec", "/exec"].flatMap(
        (end) => [
          [`${CORE}/pods/none/${end}`],
          [`${CORE}/pods/none/${end}`, { headers: socketFrom(nginx.url) }],
        ],
      ),
      [`${CORE}/pods/none%2Fexec`],
      [`${CORE}/services/none/proxy`],
      ["/api/v1/nodes/none/proxy"],
      ["/api/v1/nodes/none/proxy/pods"],
    ];
    for (const [path, options] of refused) {
      const { status, isFromApi } = await send(nginx, path, options);
      assert.deepEqual([status, isFromApi], [403, false], `${options?.method ?? "GET"} ${path}`);
    }
    const reads = [
      "/version",
      "/api",
      "/apis/apps",
      "/apis/apps/v1",
      CORE,
      `${CORE}/pods/exec`,
      `${CORE}/pods/none/log`,
    ];
    for (const path of reads) assert.ok((await send(nginx, path)).isFromApi, path);
  });

  test("only a page of the same origin gets a WebSocket", async (t) => {
    const nginx = await nginxFor(t, { user: "admin" });
    const statusFor = async (origin) =>
      (await send(nginx, `${CORE}/secrets?watch=1`, { headers: socketFrom(origin) })).status;
    const origins = [
      nginx.url,
      "https://other.example",
      `${nginx.url}.other.example`,
      "https://127.0.0.1",
      "null",
    ];
    assert.deepEqual(await Promise.all(origins.map(statusFor)), [101, 403, 403, 403, 403]);
  });

  test("an API server whose certificate has another name gets no request", async (t) => {
    const changes = [["proxy_ssl_verify on;", "$& proxy_ssl_name other.example;"]];
    const { status } = await send(await nginxFor(t, { user: "admin", changes }), "/version");
    assert.equal(status, 502);
  });
});

test("a list keeps the server's gzip, and a watch gets neither nginx's nor a range", async (t) => {
  const nginx = await nginxFor(t, { user: "admin" });
  const data = { text: "x".repeat(140_000) };
  await plane.request("POST", `${CORE}/configmaps`, { metadata: { name: "large" }, data });
  const heads = await Promise.all([
    send(nginx, `${CORE}/configmaps`, { headers: { "accept-encoding": "gzip" } }),
    send(nginx, `${CORE}/configmaps?watch=1`, { headers: { "accept-encoding": "gzip", range: "bytes=0-" } }),
  ]);
  assert.deepEqual(
    heads.map(({ status, headers }) => [status, headers["content-encoding"]]),
    [
      [200, "gzip"],
      [200, undefined],
    ],
  );
});
