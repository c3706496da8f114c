import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually } from "../../support/eventually.js";
import { freePort } from "../../support/processes.js";
import { grantPods, newNamespace } from "../support/objects.js";
import { inPage, QUICK, startWatch } from "../support/probe.js";

function assertError(error, fields, ...patterns) {
  assert.equal(error.name, "KubetideError");
  assert.deepEqual(
    Object.fromEntries(Object.keys(fields).map((key) => [key, error[key]])),
    fields,
    error.message,
  );
  for (const pattern of patterns) assert.match(error.message, pattern);
}

export function badInput(world) {
  it("names the address when nothing listens there", async (t) => {
    const url = `http://127.0.0.1:${await freePort()}`;
    const watch = await startWatch(await world.tab(t), "pods", {}, { ...QUICK, url });
    assertError(
      await watch.firstError(),
      { code: "network", retrying: true },
      new RegExp(url),
      /kubectl proxy/,
    );
    assert.ok(!(await watch.states()).includes("live"));
  });

  it("says that the URL is no API server's when a file server answers", async (t) => {
    const watch = await startWatch(await world.tab(t), "pods", {}, { url: world.plane.proxy.staticUrl });
    assertError(await watch.read("ready"), { httpStatus: 404 }, /API server/, /\burl\b/i);
  });

  it("says that the reply was HTML, and recovers when it no longer is", async (t) => {
    const { namespace } = await newNamespace(world.plane, ["web"]);
    const { page, gateway } = await world.watchedTab(t);
    const body = "<!doctype html>\n<title>My app</title>";
    gateway.intercept = () => ({ status: 200, headers: { "content-type": "text/html" }, body });
    const watch = await startWatch(page, "pods", { namespace });
    assertError(await watch.firstError(), { code: "protocol", retrying: true }, /HTML/i, /\burl\b/i);
    assert.ok(!(await watch.states()).includes("live"));

    gateway.intercept = undefined;
    await watch.run(({ watch }) => watch.retry());
    await watch.equalsKubectl(world.plane, "pods", "-n", namespace);
  });

  it("calls a redirect to a login page unauthorized", async (t) => {
    const { page, gateway } = await world.watchedTab(t);
    gateway.intercept = () => ({ status: 302, headers: { location: world.plane.proxy.staticUrl } });
    const watch = await startWatch(page, "pods");
    assertError(await watch.firstError(), { code: "unauthorized", retrying: true }, /redirect/i);
  });

  for (const selector of [{ labelSelector: "app in web" }, { fieldSelector: "spec.colour=red" }]) {
    it(`fails for good on the selector ${Object.values(selector)}`, async (t) => {
      const { page, gateway } = await world.watchedTab(t);
      const watch = await startWatch(page, "pods", selector);
      assertError(
        await watch.read("ready"),
        { code: "invalid", retrying: false },
        /selector/i,
        /web|spec\.colour/,
      );
      await watch.reaches("failed");
      assert.ok(gateway.requests.length <= 2, "a paged list and a plain one are all that is worth trying");
    });
  }

  it("names the same-origin rule when the browser blocks another origin", async (t) => {
    const other = await world.gateway(t);
    const watch = await startWatch(await world.tab(t), "pods", {}, { url: other.url });
    assertError(await watch.firstError(), { code: "network" }, /origin/i, /CORS/);
    assert.ok(other.requests.length > 0, "the request was sent, and its reply withheld");
  });

  it("names the verb, resource and namespace of a missing role, and goes on once it is granted", async (t) => {
    const { namespace } = await newNamespace(world.plane, ["web"]);
    const watch = await startWatch(await world.tab(t, await world.asAlice()), "pods", { namespace });
    const fields = { code: "forbidden", httpStatus: 403, namespace, retrying: true };
    assertError(
      await watch.read("ready"),
      fields,
      /\blist\b/,
      /\bwatch\b/,
      /pods/,
      new RegExp(namespace),
      /grant/i,
    );

    await grantPods(world.plane, "alice", namespace);
    await watch.run(({ cluster }) => cluster.retry());
    await watch.equalsKubectl(world.plane, "pods", "-n", namespace);
  });

  it("is never live for a user who may list but not watch", async (t) => {
    const { namespace } = await newNamespace(world.plane, ["web"]);
    await grantPods(world.plane, "alice", namespace, ["list"]);
    const page = await world.tab(t, await world.asAlice());
    // A list counts as live once its watch has gone unanswered for half a second, as on a busy machine.
    await page.evaluate(() => {
      const [wall, steady] = [Date.now(), performance.now()];
      [Date.now, performance.now] = [() => wall, () => steady];
    });
    const watch = await startWatch(page, "pods", { namespace });
    assertError(await watch.firstError(), { code: "forbidden" }, /\bwatch\b/);
    await watch.run(({ watch }) => watch.retry());
    await eventually(async () => (await watch.status()).attempt >= 2);
    assert.ok(!(await watch.states()).includes("live"));
  });

  it("refuses an object past the limit, and keeps to the backoff", async (t) => {
    const { namespace, configMaps } = await newNamespace(world.plane);
    const { page, gateway } = await world.watchedTab(t);
    const watch = await startWatch(page, "configmaps", { namespace }, { limits: { maxObjectBytes: 65_536 } });
    await watch.reaches("live");
    await configMaps.add("large", { data: { text: "x".repeat(500_000) } });
    assertError(await watch.firstError(), { code: "limit" }, /maxObjectBytes/);
    const { retryAt } = await watch.reaches("stale");
    assert.ok(retryAt > (await watch.status()).lastContact + 1000, "the next try is not soon");
    assert.deepEqual(
      gateway.requests.map(({ purpose }) => purpose),
      ["list", "watch"],
    );
  });

  it("throws a TypeError that names a wrong option", async (t) => {
    const thrown = await inPage(await world.tab(t), ({ clusterFor }) =>
      [{ namspace: "default" }, { namespace: "" }, { name: "" }, { as: "yaml" }].map((options) => {
        try {
          return clusterFor().cluster.watch("pods", options) && "nothing";
        } catch (error) {
          return String(error);
        }
      }),
    );
    for (const [index, name] of ["namspace", "namespace", "name", "as"].entries()) {
      assert.match(thrown[index], new RegExp(`^TypeError: .*\\b${name}\\b`));
    }
  });
}
