// `webSocket` and `transport: "websocket"` against kube-apiserver itself, with its bearer subprotocol.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launchBrowser, openBlankPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { startGateway } from "./support/gateway.js";
import { newNamespace } from "./support/objects.js";
import { startTokenRelay } from "./support/token-relay.js";

let [plane, browser, relay] = [];
before(async () => {
  [plane, browser] = await Promise.all([startControlPlane(), launchBrowser()]);
  relay = await startTokenRelay(plane);
});
after(() => Promise.all([browser?.close(), relay?.close(), plane?.stop()]));

/** Runs in the page. `login()` gives a new token; `headers` and `webSocket` share the last one. */
async function startWatches({ namespace, count, transport }) {
  const { connect } = await import("/static/dist/index.js");
  let token;
  const tokenFor = ({ refresh }) => {
    if (refresh || !token) token = globalThis.login();
    return token;
  };
  const cluster = connect({
    transport,
    headers: async (context) => ({ Authorization: `Bearer ${await tokenFor(context)}` }),
    async webSocket(url, context) {
      const encoded = btoa(await tokenFor(context)).replace(
        /[+/=]/g,
        (c) => ({ "+": "-", "/": "_" })[c] ?? "",
      );
      return new WebSocket(url, ["base64.binary.k8s.io", `base64url.bearer.authorization.k8s.io.${encoded}`]);
    },
  });
  globalThis.watches = Array.from({ length: count }, (_, i) =>
    cluster.watch("pods", { namespace, labelSelector: `not-${i}!=x`, as: i === 0 ? "table" : "object" }),
  );
  cluster.subscribe(() => {});
}

async function setUp(t, options) {
  const { namespace, pods } = await newNamespace(plane, ["first"]);
  const kubectl = (...args) => plane.kubectl(["-n", namespace, ...args]);
  await kubectl("create", "role", "read", "--verb=list,watch", "--resource=pods");
  await kubectl("create", "rolebinding", "read", "--role=read", `--serviceaccount=${namespace}:page`);
  let token;
  /** A token dies with its account. */
  const expireToken = async () => {
    await kubectl("delete", "serviceaccount", "page", "--ignore-not-found");
    await kubectl("create", "serviceaccount", "page");
    token = (await kubectl("create", "token", "page")).trim();
  };
  await expireToken();
  const gateway = await startGateway(relay.url);
  const context = await browser.newContext();
  t.after(() => context.close().finally(() => gateway.close()));
  await context.exposeFunction("login", () => token);
  const page = await openBlankPage(context, gateway.url);
  await page.evaluate(startWatches, { namespace, ...options });
  const allHold = (name) =>
    eventually(
      () =>
        page.evaluate(
          (name) => globalThis.watches.every((watch) => watch.status.state === "live" && watch.get(name)),
          name,
        ),
      { timeoutMs: 120_000 },
    );
  return { gateway, pods, expireToken, allHold, token: () => token };
}

test("30 watches with a token go by WebSocket, and again after the token has expired", async (t) => {
  const { gateway, pods, expireToken, allHold, token } = await setUp(t, { count: 30 });
  await allHold("first");
  await eventually(() => relay.openSockets >= 27, { timeoutMs: 120_000 });
  await pods.add("second");
  await allHold("second");

  const old = token();
  await expireToken();
  // The server remembers a good token for some seconds.
  const headers = { authorization: `Bearer ${old}` };
  await eventually(async () => (await fetch(`${relay.url}/api`, { headers })).status === 401, {
    intervalMs: 500,
  });
  gateway.cut();
  await eventually(() => relay.openSockets < 27);
  await pods.add("third");
  await allHold("third");
  await eventually(() => relay.openSockets >= 27, { timeoutMs: 120_000 });
  assert.ok(gateway.requests.every(({ url }) => !url.includes(old) && !url.includes(token())));
});

test('with transport: "websocket", no watch of objects is a fetch', async (t) => {
  const { gateway, pods, allHold } = await setUp(t, { count: 2, transport: "websocket" });
  await eventually(() => relay.openSockets === 2);
  await pods.add("second");
  await allHold("second");
  const fetched = gateway.requests.filter(({ purpose, websocket }) => purpose === "watch" && !websocket);
  assert.deepEqual(
    fetched.filter(({ headers }) => !headers.accept.includes("as=Table")),
    [],
  );
});
