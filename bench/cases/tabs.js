import { setTimeout as sleep } from "node:timers/promises";
import { DASHBOARD, openTabs } from "../../tests/e2e/support/many-tabs.js";
import { newNamespace } from "../../tests/e2e/support/objects.js";
import { startControlPlane } from "../../tests/support/control-plane.js";
import { time } from "../report.js";

const GOAL_MS = 2000;

export async function tabs({ rounds, browser }) {
  const plane = await startControlPlane();
  const context = await browser.newContext();
  try {
    const { namespace, pods } = await newNamespace(plane, ["first"]);
    const { all } = await openTabs(context, plane.url, { namespace, ...DASHBOARD });
    await all(({ state }) => state === "live");
    const delays = [];
    for (let round = 1; round <= rounds; round++) {
      // Past the first short watches and the last round's fetches.
      await sleep(GOAL_MS);
      const began = Date.now();
      await pods.add(`pod-${round}`);
      // Asking the tabs takes processor time, so ask once it should be over.
      await sleep(GOAL_MS);
      const seen = await all(({ state, names }) => state === "live" && names.includes(`pod-${round}`));
      delays.push(Math.max(...seen.map((watch) => watch.lastEventAt)) - began);
    }
    return [
      {
        work: "a change reaches 3 tabs of 40 watches, through one kubectl proxy",
        kubetide: time(delays),
        goal: time([GOAL_MS]),
        result: `at worst ${time([Math.max(...delays)])}`,
        hit: Math.max(...delays) <= GOAL_MS,
      },
    ];
  } finally {
    await context.close();
    await plane.stop();
  }
}
