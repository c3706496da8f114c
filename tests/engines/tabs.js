import assert from "node:assert/strict";
import { it } from "node:test";
import { newNamespace } from "../e2e/support/objects.js";
import { liveWatch, QUICK } from "../e2e/support/probe.js";

export function tabs({ plane, open }) {
  it("feeds one cluster from another through the browser's locks and channels, and hands over", async (t) => {
    const { namespace, pods } = await newNamespace(plane, ["first"]);
    const { page, gateway } = await open(t);
    // Other options make another cluster, which has nothing in common with the first but the origin.
    const start = (keepMs) =>
      liveWatch(page, "pods", { namespace }, { ...QUICK, keepMs, share: { key: "alice" } });
    const [leader, follower] = [await start(0), await start(1)];
    await pods.add("second");
    await follower.holds(["first", "second"]);
    await leader.run(({ cluster }) => cluster.close());
    await pods.remove("first");
    await follower.equalsKubectl(plane, "pods", "-n", namespace);
    assert.equal(gateway.count("list"), 1);
  });
}
