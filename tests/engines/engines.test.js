// One set of tests in Chromium, Firefox and WebKit, against a real kube-apiserver.
import assert from "node:assert/strict";
import { after, before, describe } from "node:test";
import { startGateway } from "../e2e/support/gateway.js";
import { startControlPlane } from "../support/control-plane.js";
import { startKubelet } from "../support/kubelet.js";
import { ENGINES, startEngine } from "../support/webdriver.js";
import { library } from "./library.js";
import { logs } from "./logs.js";
import { persist } from "./persist.js";
import { tabs } from "./tabs.js";
import { widget } from "./widget.js";

const plane = await startControlPlane();
const kubelet = await startKubelet(plane);
after(async () => {
  await plane.stop();
  kubelet.stop();
});

/** Runs in the page. */
function collectErrors() {
  window.uncaught = [];
  addEventListener("error", ({ message }) => uncaught.push(message));
  addEventListener("unhandledrejection", ({ reason }) => uncaught.push(String(reason)));
}

for (const engine of ENGINES) {
  describe(engine, () => {
    let page;
    before(async () => {
      page = await startEngine(engine);
      console.log(`${engine} ${page.version}`);
    });
    after(() => page?.close());

    /** Opens an empty page on an origin of its own, behind a gateway. An uncaught error in it fails `t`. */
    async function open(t) {
      const gateway = await startGateway(plane.url);
      const errors = [];
      const load = async () => {
        await page.goto(`${gateway.url}/static/tests/support/blank.html`);
        await page.evaluate(`(${collectErrors})()`);
      };
      const leave = async () => {
        errors.push(...(await page.evaluate("uncaught")));
        await page.goto("about:blank");
      };
      t.after(async () => {
        await leave().finally(() => gateway.close());
        assert.deepEqual(errors, []);
      });
      await load();
      return { page, gateway, reload: () => leave().then(load) };
    }

    const world = { engine, plane, kubelet, open };
    describe("the library", () => library(world));
    describe("the widget", () => widget(world));
    describe("persist", () => persist(world));
    describe("logs", () => logs(world));
    describe("tabs", () => tabs(world));
  });
}
