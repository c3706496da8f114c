// A change to a CRD makes its objects read differently, under their old versions.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { startWatch, untilLive } from "./support/node-client.js";
import { customResource, newNamespace, uniqueName } from "./support/objects.js";

const text = { type: "string" };
const FIELDS = { size: text, note: text };
const columnAt = (jsonPath) => [{ name: "Detail", type: "string", description: "More about it.", jsonPath }];

const CHANGES = {
  "gains a default": { fields: { ...FIELDS, colour: { ...text, default: "red" } } },
  "prunes a field": { fields: { size: text } },
  "gives a column another path": { columns: columnAt(".spec.note"), options: { as: "table" } },
};

describe("a CRD that changes just before a write", { concurrency: true }, () => {
  let plane;
  before(async () => {
    plane = await startControlPlane();
  });
  after(() => plane?.stop());

  for (const [name, change] of Object.entries(CHANGES)) {
    it(`is read again when it ${name}: by a watch, after a break, and from a snapshot`, async (t) => {
      const crd = customResource(plane, `${uniqueName("group")}.example.com`, "Widget");
      const define = ({ fields = FIELDS, columns = columnAt(".spec.size") }) => {
        const openAPIV3Schema = {
          type: "object",
          properties: { spec: { type: "object", properties: fields } },
        };
        const version = { name: "v1", served: true, storage: true, schema: { openAPIV3Schema } };
        const spec = { versions: [{ ...version, additionalPrinterColumns: columns }] };
        return plane.request("PATCH", `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${crd.name}`, {
          spec,
        });
      };
      await crd.install();
      await define({});
      const { namespace } = await newNamespace(plane);
      const widgets = crd.in(namespace);
      // The first object reads the same under every schema, so a list of one object shows nothing.
      await widgets.add("a");
      for (const name of ["b", "c"]) await widgets.add(name, { spec: { size: "large", note: "fragile" } });
      await sleep(2000);

      const start = (more) =>
        startWatch(t, { url: plane.url }, crd.name, { namespace, ...change.options, ...more });
      const shown = (watch) => watch.entries().map(({ object, cells }) => [object.spec, cells?.[1]]);
      // Each watch has a cluster of its own, so they share nothing.
      const [open, paused, saved] = [await start(), await start(), await start()];
      const earlier = shown(open);
      await define(change);
      await sleep(100);
      const { metadata } = await widgets.label("c", { written: "yes" });
      const hasWrite = (watch) =>
        watch.get("c", namespace).metadata.resourceVersion === metadata.resourceVersion;
      await eventually(() => [paused, saved].every(hasWrite), { intervalMs: 5 });
      paused.pause();
      const snapshot = saved.snapshot();
      await sleep(2000);
      paused.resume();
      const restored = await start({ from: snapshot });

      const expected = shown(await start());
      assert.notDeepEqual(expected[1], earlier[1]);
      for (const [name, watch] of Object.entries({ open, paused, restored })) {
        await eventually(() => assert.deepEqual(shown(watch), expected, name));
        await untilLive(watch);
      }
    });
  }
});
