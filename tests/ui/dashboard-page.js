// Opening the dashboard on the in-memory server, and objects for it to show.
import assert from "node:assert/strict";
import { eventually } from "../support/eventually.js";
import { namespace, pod, secret, VAULT_CRD, vault } from "./objects.js";
import { expectLive, expectText } from "./page.js";
import { startSite } from "./site.js";

const usualObjects = () => [
  ...["default", "shop", "ops"].map(namespace),
  pod("web-1", { labels: { app: "web" } }),
  pod("web-2", { labels: { app: "web" }, waiting: "CrashLoopBackOff", node: "node-2" }),
  pod("cart", { namespace: "shop" }),
  pod("agent", { namespace: "ops", phase: "Pending", node: "" }),
  secret("db", "first-password"),
  VAULT_CRD,
  vault("gold", { size: "1Gi" }),
];

/**
 * Gives `open(t, query, options)`. `settings` is /kubetide.json, `objects` replace the usual ones, and
 * `prepare(site)` runs before the page opens. With `live: false` it does not wait for the main view. The other
 * options are those of the browser's context.
 */
export const dashboardOpener =
  (browser) =>
  async (t, query = "", { settings, objects = usualObjects(), prepare, live = true, ...options } = {}) => {
    const site = await startSite(t, browser, settings && { "/kubetide.json": JSON.stringify(settings) });
    for (const object of objects) site.apply(object);
    await prepare?.(site);
    const permissions = ["clipboard-read", "clipboard-write"];
    const page = await site.open(`/${query}`, { permissions, ...options });
    page.setDefaultTimeout(30_000);
    if (live) await expectLive(page);
    t.after(() => {
      const writes = site.requests.filter(({ method }) => method !== "GET");
      assert.deepEqual(writes, [], "it only reads");
    });
    return { site, page };
  };

export const expectQuery = (page, query) => eventually(() => assert.equal(new URL(page.url()).search, query));

export const expectParameter = (page, name, value) =>
  eventually(() => assert.equal(new URL(page.url()).searchParams.get(name), value));

/** All the text that can be seen, that of shadow roots included. */
export async function visibleText(scope) {
  const texts = await scope
    .locator("*:visible")
    .evaluateAll((elements) =>
      elements.flatMap(({ childNodes }) =>
        [...childNodes].filter(({ nodeType }) => nodeType === Node.TEXT_NODE).map(({ data }) => data),
      ),
    );
  return texts.join(" ").replace(/\s+/g, " ");
}

export async function copiedYaml(page) {
  await page.getByRole("button", { name: "Copy the YAML" }).click();
  await expectText(page.locator(".tabs .outcome"), /Copied/);
  return page.evaluate(() => navigator.clipboard.readText());
}

export const node = (name, ready = "True") => ({
  apiVersion: "v1",
  kind: "Node",
  metadata: { name },
  spec: {},
  status: { conditions: [{ type: "Ready", status: ready }], allocatable: { cpu: "2", memory: "4Gi" } },
});

/** The object with an owner, which must be as the server stored it. */
export function ownedBy({ apiVersion, kind, metadata: { name, uid } }, object) {
  const ownerReferences = [{ apiVersion, kind, name, uid, controller: true }];
  return { ...object, metadata: { ...object.metadata, ownerReferences } };
}

/** A Deployment or a ReplicaSet, whose pods have the label `app`. */
export function workload(kind, name, { app = name, namespace = "default", replicas = 1, ready = 0 } = {}) {
  const labels = { app };
  return {
    apiVersion: "apps/v1",
    kind,
    metadata: { name, namespace, labels },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: "main", image: "web:1" }] } },
    },
    status: { replicas, updatedReplicas: replicas, readyReplicas: ready, availableReplicas: ready },
  };
}
