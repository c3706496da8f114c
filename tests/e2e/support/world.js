import assert from "node:assert/strict";
import { delimiter, dirname, join } from "node:path";
import { after, before } from "node:test";
import { startCommand } from "../../cli/command.js";
import { launchBrowser, openPage } from "../../support/browser.js";
import { startControlPlane } from "../../support/control-plane.js";
import { freePort, root } from "../../support/processes.js";
import { startGateway } from "./gateway.js";
import { inPage } from "./probe.js";

/** The command in front of `plane`, with the face of `startProxy`'s result. */
async function startCommandProxy(plane) {
  const port = await freePort();
  const args = ["--kubeconfig", plane.users.admin.kubeconfig, "--no-open", `--port=${port}`];
  let command;
  const proxy = {
    url: `http://127.0.0.1:${port}`,
    kill: () => command.kill(),
    async start() {
      command = await startCommand(args, { PATH: dirname(plane.kubectlPath) + delimiter + process.env.PATH });
    },
  };
  await proxy.start();
  return proxy;
}

/** The command serves no test files, so the browser gets them from the checkout. */
function serveCheckout(page) {
  return page.route("**/static/**", (route) =>
    route.fulfill({ path: join(root, new URL(route.request().url()).pathname.slice("/static/".length)) }),
  );
}

/**
 * A control plane and a browser for the tests of the enclosing `describe`. `world.proxy` is what tabs
 * reach it through: kubectl proxy, or with `throughCommand` the kubetide command.
 */
export function sharedWorld({ throughCommand, ...planeOptions } = {}) {
  // A browser context costs a second to make, so tabs are used again.
  const idleTabs = [];
  const world = {
    /** A new page that shares no connection or lock with another test's. An uncaught error in it fails `t`. */
    async tab(t, origin = world.proxy.url) {
      const page = idleTabs.pop() ?? (await openPage(world.browser, "about:blank"));
      if (throughCommand) await serveCheckout(page);
      await page.goto(`${origin}/static/tests/support/blank.html`);
      // Loads the recorder now: a gateway that serves it may be gone when the test ends.
      await inPage(page, () => {});
      t.after(async () => {
        await inPage(page, ({ closeAll }) => closeAll());
        const errors = page.errors.splice(0);
        idleTabs.push(page);
        assert.deepEqual(errors, []);
      });
      return page;
    },
    async gateway(t, target = world.proxy.url) {
      const gateway = await startGateway(target);
      t.after(() => gateway.close());
      return gateway;
    },
    /** A tab whose requests go through a gateway. */
    async watchedTab(t, target) {
      const gateway = await world.gateway(t, target);
      return { gateway, page: await world.tab(t, gateway.url) };
    },
    /** The origin of a kubectl proxy that acts as alice, who has no role until a test grants one. */
    async asAlice() {
      world.alice ??= world.plane.startProxy({ user: "alice" });
      return (await world.alice).url;
    },
  };
  before(async () => {
    [world.plane, world.browser] = await Promise.all([
      startControlPlane(planeOptions),
      launchBrowser({ ignoreDefaultArgs: ["--disable-back-forward-cache"] }),
    ]);
    world.proxy = throughCommand ? await startCommandProxy(world.plane) : world.plane.proxy;
  });
  after(() => Promise.all([world.browser?.close(), world.proxy?.kill(), world.plane?.stop()]));
  return world;
}
