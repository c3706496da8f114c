// biome-ignore-all lint/correctness/useHookAtTopLevel: this rule is React's, and these are Vue's composables
import assert from "node:assert/strict";
import { test } from "node:test";
import { build } from "esbuild";
import { useWatches } from "kubetide/vue";
import { createSSRApp, effectScope, h, nextTick, ref } from "vue";
import { renderToString } from "vue/server-renderer";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { root } from "../support/processes.js";
import { serverFor } from "../testing/setup.js";
import { namespace, pod } from "./objects.js";
import { expectText } from "./page.js";
import { startSite } from "./site.js";

const CLIENT = `
  import { connect } from "kubetide";
  import { useWatches } from "kubetide/react";
  import { Activity, createElement, StrictMode } from "react";
  import { createRoot } from "react-dom/client";

  const real = connect();
  window.watches = [];
  const cluster = { ...real, watch: (...args) => watches[watches.push(real.watch(...args)) - 1] };
  function Pods({ namespaces, prefix = "" }) {
    const filter = (pod) => pod.metadata.name.startsWith(prefix);
    const requests = namespaces.map((namespace) => [namespace, { cluster, resource: "pods", options: { namespace, filter } }]);
    const results = useWatches({ ...Object.fromEntries(requests), none: null });
    const text = ([name, { status, entries }]) => name + " " + status.state + " [" + entries.map((entry) => entry.name) + "]";
    return createElement("p", null, Object.entries(results).map(text).join("; "));
  }
  const page = createRoot(document.querySelector("main"));
  window.render = (props, mode = "visible") =>
    page.render(props && createElement(StrictMode, null, createElement(Activity, { mode }, createElement(Pods, props))));
`;

test("React: the set may change at every render, and the watches that stay are not started again", async (t) => {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const stdin = { contents: CLIENT, resolveDir: root };
  const { outputFiles } = await build({ stdin, bundle: true, format: "esm", write: false });
  const html = '<!doctype html><main></main><script type="module" src="/app.js"></script>';
  const site = await startSite(t, browser, { "/app.html": html, "/app.js": outputFiles[0].text });
  for (const object of [pod("a1"), pod("b1"), namespace("shop"), pod("a2", { namespace: "shop" })])
    site.apply(object);
  const page = await site.open("/app.html");
  const render = (...args) => page.evaluate((args) => render(...args), args);
  const expect = (pattern) => expectText(page.locator("main"), pattern);
  const running = () =>
    page.evaluate(() => watches.flatMap(({ status }, i) => (status.state === "stopped" ? [] : i)));

  await render({ namespaces: ["default"] });
  await expect(/^default live \[a1,b1\]; none stopped \[\]$/);
  const [first, ...others] = await running();
  await render({ namespaces: ["default", "shop"], prefix: "a" });
  await expect(/^default live \[a1\]; shop live \[a2\]; none/);
  const both = await running();
  assert.deepEqual([others, both.length, both[0]], [[], 2, first]);

  await render({ namespaces: ["shop"] });
  site.apply(pod("b2", { namespace: "shop" }));
  await expect(/^shop live \[a2,b2\]; none/);
  assert.deepEqual(await running(), [both[1]]);

  await render({ namespaces: ["shop"] }, "hidden");
  await eventually(async () => assert.deepEqual(await running(), []));
  site.apply(pod("c2", { namespace: "shop" }));
  await render({ namespaces: ["shop"] });
  await expect(/^shop live \[a2,b2,c2\]; none/);
  await render(null);
  await eventually(async () => assert.deepEqual(await running(), []));
});

test("Vue: names come and go, on any cluster, and a destructured result follows its name", async (t) => {
  const servers = [await serverFor(t), await serverFor(t)];
  servers[0].apply(pod("east"));
  servers[1].apply(pod("west"));
  const watches = [];
  const [east, west] = servers.map((server) => {
    const real = server.connect();
    return { ...real, watch: (...args) => watches[watches.push(real.watch(...args)) - 1] };
  });
  const wanted = ref(["east"]);
  const scope = effectScope();
  const request = (name) => [name, { cluster: { east, west }[name], resource: "pods" }];
  const results = scope.run(() => useWatches(() => Object.fromEntries(wanted.value.map(request))));
  const { east: destructured } = results;
  const show = ({ status, entries }) => `${status.value.state} [${entries.value.map(({ name }) => name)}]`;
  const after = async (names) => {
    wanted.value = names;
    await nextTick().then(servers[0].settled).then(servers[1].settled).then(nextTick);
    return [Object.values(results).map(show), watches.map(({ status }) => status.state)];
  };

  assert.deepEqual(await after(["east"]), [["live [east]"], ["live"]]);
  assert.deepEqual(await after(["east", "west"]), [
    ["live [east]", "live [west]"],
    ["live", "live"],
  ]);
  assert.deepEqual(await after(["west"]), [["live [west]"], ["stopped", "live"]]);
  assert.equal(show(destructured), "stopped []");
  assert.deepEqual(await after(["east"]), [["live [east]"], ["stopped", "stopped", "live"]]);
  assert.equal(show(destructured), "live [east]");
  scope.stop();
  assert.deepEqual((await after(["east", "west"]))[1], ["stopped", "stopped", "stopped"]);
});

test("Vue: on a server nothing is watched", async () => {
  const cluster = { watch: () => assert.fail("a watch was started") };
  const setup = () => {
    const { pods } = useWatches({ pods: { cluster, resource: "pods" } });
    return () => h("p", pods.status.value.state);
  };
  assert.equal(await renderToString(createSSRApp({ setup })), "<p>connecting</p>");
});
