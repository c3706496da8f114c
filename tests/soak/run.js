// `npm run soak -- [--minutes N] [--seed N]`: churn and faults in a real browser, against a real API server.
// After each minute of them it lets the page settle, compares it with the server, and takes its measure.
import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { exposeHeapBytes } from "../../bench/browser.js";
import { createRandom } from "../../bench/data/random.js";
import { median } from "../../bench/report.js";
import { startGateway } from "../e2e/support/gateway.js";
import { launchBrowser, openBlankPage } from "../support/browser.js";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { NAMESPACES, prepareChurn } from "./churn.js";
import { prepareFaults } from "./faults.js";
import { QUERIES, SHARED } from "./queries.js";

const MINUTE = 60_000;
const STARTS_A_MINUTE = 334;
const RESTART_EVERY_MINUTES = 10;

function readArguments() {
  try {
    const options = { minutes: { type: "string", default: "30" }, seed: { type: "string", default: "1" } };
    const { values } = parseArgs({ options });
    if (!/^[1-9]\d*$/.test(values.minutes) || !/^\d+$/.test(values.seed))
      throw new Error("expected whole numbers");
    return { minutes: Number(values.minutes), seed: Number(values.seed) };
  } catch (error) {
    console.error(`${error.message}\nusage: npm run soak -- [--minutes 30] [--seed 1]`);
    process.exit(2);
  }
}

const { minutes, seed } = readArguments();
const plane = await startControlPlane();
const gateway = await startGateway(plane.url);
const browser = await launchBrowser();
const page = await openBlankPage(browser, gateway.url);
await exposeHeapBytes(page);
const soak = await page.evaluateHandle(`import("/static/tests/soak/page.js")`);
const call = (name, argument) =>
  soak.evaluate((module, [key, value]) => module[key](value), [name, argument]);

async function assertEqualsServer() {
  const held = {};
  for (const kind of ["pods", "configmaps"]) {
    held[kind] = JSON.parse(await plane.kubectl(["get", kind, "-A", "-o", "json"])).items;
  }
  const check = async () => {
    for (const [index, seen] of JSON.parse(await call("contents")).entries()) {
      const { resource, options, expected, compared = (object) => object } = QUERIES[index];
      const form = (objects) =>
        objects.map(compared).sort((a, b) => (a.metadata.uid < b.metadata.uid ? -1 : 1));
      assert.equal(
        seen.state,
        "live",
        `${resource} ${JSON.stringify(options)} is ${seen.state}: ${seen.error}`,
      );
      assert.deepEqual(form(seen.cache), form(expected(held[resource])));
      assert.deepEqual(form(seen.replayed), form(seen.cache));
    }
  };
  await eventually(check, { timeoutMs: 2 * MINUTE, intervalMs: 1000 });
}

/** The last third against the first, so that neither warming up nor one odd reading decides. */
function assertFlat(readings, key, slack) {
  const third = Math.ceil(readings.length / 3);
  const [early, late] = [readings.slice(0, third), readings.slice(-third)].map((part) =>
    median(part.map((reading) => reading[key])),
  );
  console.log(`${key}: ${early} in the first third, ${late} in the last`);
  assert.ok(late <= early + slack(early), `${key} grew`);
}

const faultCounts = {};
const churn = await prepareChurn(plane, createRandom(seed));
const causeFaults = prepareFaults(plane, gateway, createRandom(seed + 1), faultCounts);
await call(
  "startLasting",
  QUERIES.map(({ resource, options, listener }) => ({ resource, options, listener })),
);
await assertEqualsServer();

const readings = [];
let writes = 0;
for (let minute = 1; minute <= minutes; minute++) {
  const until = Date.now() + MINUTE;
  const comings = { count: STARTS_A_MINUTE, overMs: MINUTE, namespace: NAMESPACES[0], shared: SHARED };
  const [written] = await Promise.all([churn(until), causeFaults(until), call("startAndStop", comings)]);
  writes += written;
  if (minute % RESTART_EVERY_MINUTES === 2) {
    faultCounts["API server killed"] = (faultCounts["API server killed"] ?? 0) + 1;
    await plane.restartApiServer();
  }
  await assertEqualsServer();
  gateway.requests.length = 0;
  const megabytes = Number(((await call("heldBytes", true)) / 1e6).toFixed(2));
  readings.push({ megabytes, sockets: gateway.sockets, streams: gateway.streams });
  const settling = Math.round((Date.now() - until) / 1000);
  console.log(
    `minute ${minute}: equal after ${settling} s, ${megabytes} MB, ${gateway.sockets} sockets, ${gateway.streams} in use`,
  );
}

const { outOfTurn, ...tally } = await soak.evaluate((module) => module.tally);
console.log({ writes, ...tally, faults: Object.values(faultCounts).reduce((a, b) => a + b), faultCounts });
assert.deepEqual(outOfTurn, []);
assert.deepEqual(page.errors, []);
assertFlat(readings, "megabytes", (early) => Math.max(1, early / 10));
// A browser keeps up to six idle connections as it sees fit.
assertFlat(readings, "sockets", () => 6);
assertFlat(readings, "streams", () => 3);
await call("close");
await eventually(() => gateway.streams === 0);
console.log("The page equalled the server after every minute, and left nothing open once closed.");

await browser.close();
gateway.close();
await plane.stop();
