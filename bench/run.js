import { existsSync } from "node:fs";
import { cpus, loadavg, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { launchBrowser } from "../tests/support/browser.js";
import { root } from "../tests/support/processes.js";
import { buildPage, runInPage } from "./browser.js";
import { changes, pairs, relist, scaling, steady, sync, widget } from "./cases/browser.js";
import { dashboard } from "./cases/dashboard.js";
import { link } from "./cases/link.js";
import { logPane, logs } from "./cases/logs.js";
import { node } from "./cases/node.js";
import { query } from "./cases/query.js";
import { reload } from "./cases/reload.js";
import { reuse, small } from "./cases/reuse.js";
import { size } from "./cases/size.js";
import { tabs, token } from "./cases/tabs.js";
import { table } from "./cases/window.js";
import { compare, withOtherBuild } from "./compare.js";
import { markdown } from "./report.js";
import { startServer } from "./server.js";

const CASES = {
  link,
  reload,
  reuse,
  small,
  sync,
  pairs,
  changes,
  node,
  relist,
  steady,
  widget,
  table,
  dashboard,
  scaling,
  query,
  logs,
  "log-pane": logPane,
  size,
  tabs,
  token,
};
const COMPARABLE = ["sync", "pairs", "changes", "relist", "steady", "widget", "scaling", "query"];
const USAGE = `usage: npm run bench -- [case...] [--rounds N] [--pods N] [--no-peers] [--against DIR]
  cases       ${Object.keys(CASES).join(", ")}
  --rounds    how often each contender runs (default 3)
  --pods      the size of the fleet, a multiple of 1000 (default 50000; link, reload and reuse take a fifth)
  --no-peers  runs kubetide alone and prints its raw figures, for tuning
  --against   the peer is the kubetide of another checkout, in ${COMPARABLE.join(", ")}`;

function readArguments() {
  const options = {
    rounds: { type: "string", default: "3" },
    pods: { type: "string", default: "50000" },
    "no-peers": { type: "boolean" },
    against: { type: "string" },
    help: { type: "boolean" },
  };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const [rounds, pods] = [Number(values.rounds), Number(values.pods)];
    const unknown = positionals.find((name) => !Object.hasOwn(CASES, name));
    if (unknown) throw new Error(`there is no case "${unknown}"`);
    if (!(Number.isInteger(rounds) && rounds > 0)) throw new Error("--rounds must be 1 or more");
    if (!(pods > 0 && pods % 1000 === 0)) throw new Error("--pods must be a multiple of 1000");
    if (values.help) {
      console.log(USAGE);
      process.exit(0);
    }
    const against = values.against && resolve(process.env.INIT_CWD ?? ".", values.against);
    const possible = against ? COMPARABLE : Object.keys(CASES);
    const impossible = positionals.find((name) => !possible.includes(name));
    if (impossible) throw new Error(`the case "${impossible}" cannot run with --against`);
    if (against && !existsSync(join(against, "dist")))
      throw new Error(`${against} has no dist; run \`npm run build\` there`);
    const names = positionals.length ? positionals : possible;
    return { names, rounds, pods, against, alone: values["no-peers"] || Boolean(against) };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
}

const { names, rounds, pods, against, alone } = readArguments();
const load = loadavg()[0];
const pageFolder = await buildPage();
const stage = {};
const server = await startServer(join(root, pageFolder), stage);
const otherServer = against ? await startServer(join(root, await buildPage(against)), stage) : undefined;
const browser = await launchBrowser();
const inPage = (request, url = `${server.url}/`) => runInPage(browser, url, request);

/**
 * Runs the `entrants` in turn, `rounds` times, each round starting with the next one, and checks where
 * each ended. Gives, for each entrant, a list of each figure.
 */
async function race(shared, entrants, run = inPage) {
  const results = Object.fromEntries(
    Object.keys(entrants).map((name) => [
      name,
      { ms: [], bytes: [], longest: [], firstRow: [], wire: [], cpu: [] },
    ]),
  );
  const order = Object.keys(entrants).filter(
    (name) => !alone || (entrants[name].who ?? "kubetide") === "kubetide",
  );
  for (let round = 1; round <= rounds; round++) {
    for (const name of order) {
      const { scenario = shared, unchecked, ...request } = entrants[name];
      stage.scenario = scenario;
      const { state, ...figures } = await run({ ...request, samples: scenario.samples });
      if (!unchecked && request.who !== "floor") scenario.check(state, request.select);
      for (const [key, value] of Object.entries(figures))
        results[name][key] = [...(results[name][key] ?? []), value];
      const printed = Object.entries(figures).map(([key, value]) => `${key}=${Math.round(value)}`);
      console.error(`  round ${round}, ${name}: ${printed.join(" ")}`);
    }
    order.push(order.shift());
  }
  stage.scenario = undefined;
  return results;
}

const rows = [];
const comparisons = [];
const raceBothBuilds = (work) => async (shared, entrants) => {
  const both = withOtherBuild(entrants, `${otherServer.url}/`);
  const results = await race(shared, both, ({ url, ...request }) => inPage(request, url));
  comparisons.push(...compare(work, results));
  return results;
};

for (const name of names) {
  console.error(name);
  try {
    const tools = { pods, rounds, browser, inPage, pageFolder, url: server.url };
    rows.push(...(await CASES[name]({ ...tools, race: against ? raceBothBuilds(name) : race })));
  } catch (error) {
    console.error(error);
    rows.push({ work: name, result: "did not finish", hit: false });
    process.exitCode = 1;
  }
}

if (against || !alone) {
  const machine = `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`\n${markdown(against ? comparisons : rows)}\n`);
  console.log(
    `Medians of ${rounds}, with the range in brackets. Chromium ${browser.version()}, on ${machine}.`,
  );
}
console.error(
  `Took ${Math.round(process.uptime())} s; the load average at the start was ${load.toFixed(1)}.`,
);
await browser.close();
server.close();
otherServer?.close();
