import { setTimeout as sleep } from "node:timers/promises";
import { DASHBOARD, openTabs } from "../../tests/e2e/support/many-tabs.js";
import { newNamespace } from "../../tests/e2e/support/objects.js";
import { startTokenRelay } from "../../tests/e2e/support/token-relay.js";
import { openBlankPage } from "../../tests/support/browser.js";
import { startControlPlane } from "../../tests/support/control-plane.js";
import { eventually } from "../../tests/support/eventually.js";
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

const TOKEN_GOALS_MS = { object: 300, table: 1000 };

/** Runs in the page. Starts 30 watches with a bearer token, and notes when each hears of a new pod. */
async function watchWithToken({ namespace, as, bearer }) {
  const { connect } = await import("/static/dist/index.js");
  const protocol = `base64url.bearer.authorization.k8s.io.${btoa(bearer).replaceAll("=", "")}`;
  const cluster = connect({
    headers: { Authorization: `Bearer ${bearer}` },
    webSocket: (url) => new WebSocket(url, ["base64.binary.k8s.io", protocol]),
  });
  window.heard = [];
  const watches = Array.from({ length: 30 }, (_, i) =>
    cluster.watch("pods", { namespace, as, labelSelector: `not-${i}!=x`, initial: false }),
  );
  for (const watch of watches) watch.on("added", () => window.heard.push(Date.now()));
  await Promise.all(watches.map(({ ready }) => ready));
}

/** How long each watch of `tabCount` tabs took to hear of each write. */
async function delaysWithToken({ plane, origin, browser, rounds }, as, tabCount) {
  const { namespace, pods } = await newNamespace(plane, ["first"]);
  const context = await browser.newContext();
  try {
    const pages = [];
    while (pages.length < tabCount) pages.push(await openBlankPage(context, origin));
    const request = { namespace, as, bearer: plane.users.admin.token };
    for (const page of pages) await page.evaluate(watchWithToken, request);
    const delays = [];
    for (let round = 1; round <= rounds; round++) {
      await sleep(GOAL_MS);
      const began = Date.now();
      await pods.add(`pod-${round}`);
      await sleep(GOAL_MS);
      for (const page of pages) {
        await eventually(() => page.evaluate(() => window.heard.length === 30));
        delays.push(...(await page.evaluate(() => window.heard.splice(0))).map((at) => at - began));
      }
    }
    return delays.sort((a, b) => a - b);
  } finally {
    await context.close();
  }
}

export async function token({ rounds, browser }) {
  const plane = await startControlPlane();
  const relay = await startTokenRelay(plane);
  try {
    const rows = [];
    for (const [as, goal] of Object.entries(TOKEN_GOALS_MS)) {
      for (const tabCount of [1, 3]) {
        const delays = await delaysWithToken({ plane, origin: relay.url, browser, rounds }, as, tabCount);
        rows.push({
          work: `a change reaches one of 30 ${as} watches with a token, in ${tabCount === 1 ? "1 tab" : "3 tabs"}`,
          kubetide: time(delays),
          goal: time([goal]),
          result: `at worst ${time([delays.at(-1)])}`,
          hit: delays[delays.length >> 1] < goal,
        });
      }
    }
    return rows;
  } finally {
    relay.close();
    await plane.stop();
  }
}
