import assert from "node:assert/strict";
import { after, before } from "node:test";
import { launchBrowser, openPage } from "../../support/browser.js";
import { startControlPlane } from "../../support/control-plane.js";
import { startGateway } from "./gateway.js";
import { inPage } from "./probe.js";

/** A control plane and a browser for the tests of the enclosing `describe`. */
export function sharedWorld(planeOptions) {
  // A browser context costs a second to make, so tabs are used again.
  const idleTabs = [];
  const world = {
    /** A new page that shares no connection or lock with another test's. An uncaught error in it fails `t`. */
    async tab(t, origin = world.plane.url) {
      const page = idleTabs.pop() ?? (await openPage(world.browser, "about:blank"));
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
    async gateway(t, target = world.plane.url) {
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
  });
  after(() => Promise.all([world.browser?.close(), world.plane?.stop()]));
  return world;
}
