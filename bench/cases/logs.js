// Busy logs, read in a page through a real API server, from a stand-in kubelet.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startControlPlane } from "../../tests/support/control-plane.js";
import { startKubelet } from "../../tests/support/kubelet.js";
import { startNginx } from "../../tests/support/nginx.js";
import { removeFolder, temporaryFolder } from "../../tests/support/processes.js";
import { exposeHeapBytes } from "../browser.js";
import { grows, memory, responsive, task } from "../report.js";

/** 17 s outlast a follow, so the cost of renewing one counts. */
const WORKLOAD = { pods: 20, rate: 1000, seconds: 17 };
const PANE = { rate: 50, seconds: 20, lineBytes: 20_000 };
const TICK_MS = 50;
const TEXT = 'level=info msg="request served" method=GET path=/api/orders status=200 ms=12 n=';

/** Writes `rate` lines a second to each container, on schedule however late its timer is. Then writes `last`. */
async function write(containers, { rate, seconds }, textOf, last) {
  const began = Date.now();
  for (let written = 0; written < rate * seconds; await sleep(TICK_MS)) {
    const due = Math.min(rate * seconds, Math.floor(((Date.now() - began) * rate) / 1000));
    const lines = Array.from({ length: due - written }, (_, index) => textOf(written + index));
    for (const container of containers) container.write(...lines);
    written = due;
  }
  for (const container of containers) container.write(last);
}

async function withKubelet(work) {
  const plane = await startControlPlane();
  let kubelet;
  try {
    kubelet = await startKubelet(plane);
    return await work(plane, kubelet);
  } finally {
    kubelet?.stop();
    await plane.stop();
  }
}

/** nginx counts the bytes of every reply from the API, so those that the page drops unread count too. */
async function workloadTrial({ browser, pageFolder }, plane, pods, { who, http2 }) {
  const folder = temporaryFolder();
  const sizes = join(folder, "sizes");
  const changes = [
    ["server {", "log_format sizes '$upstream_response_length'; server {"],
    ["proxy_buffering off;", `proxy_buffering off; access_log ${sizes} sizes;`],
  ];
  const nginx = await startNginx(plane, { http2, user: "admin", changes });
  const page = await browser.newPage({ ignoreHTTPSErrors: true });
  const [names, containers] = [[...pods.keys()], [...pods.values()]];
  try {
    for (const container of containers) container.rotate();
    await page.exposeFunction("startWriting", () => write(containers, WORKLOAD, (n) => TEXT + n, "end"));
    await page.goto(`${nginx.url}/static/${pageFolder}index.html`);
    const run = async (request) => (await import(new URL("trials.js", location.href))).readLogs(request);
    const { lines, longest } = await page.evaluate(run, { who, names, url: `${nginx.url}/k8s` });
    if (lines !== pods.size * WORKLOAD.rate * WORKLOAD.seconds) throw new Error(`${who} read ${lines} lines`);
    await page.close();
    // nginx notes a reply when it has ended.
    while (containers.some(({ followers }) => followers > 0)) await sleep(TICK_MS);
    await sleep(TICK_MS);
    const replies = readFileSync(sizes, "utf8").match(/^\d+/gm);
    return { bytes: replies.reduce((sum, size) => sum + Number(size), 0), longest };
  } finally {
    await page.close();
    await nginx.stop();
    removeFolder(folder);
  }
}

export const logs = (tools) =>
  withKubelet(async (plane, kubelet) => {
    const pods = new Map();
    for (let n = 0; n < WORKLOAD.pods; n++)
      pods.set(`busy-${n}`, (await kubelet.addPod({ name: `busy-${n}`, labels: { app: "busy" } })).app);

    // Over HTTP/1.1 a browser cannot open 20 follows, so the plain reader runs only over HTTP/2.
    const entrants = {
      plain: { who: "plain", http2: true },
      "HTTP/2": { who: "kubetide", http2: true },
      "HTTP/1.1": { who: "kubetide", http2: false },
    };
    const results = {};
    for (let round = 1; round <= tools.rounds; round++) {
      for (const [name, entrant] of Object.entries(entrants)) {
        const { bytes, longest } = await workloadTrial(tools, plane, pods, entrant);
        console.error(`  round ${round}, ${name}: bytes=${bytes} longest=${Math.round(longest)}`);
        results[name] ??= { bytes: [], longest: [] };
        results[name].bytes.push(bytes);
        results[name].longest.push(longest);
      }
    }
    const { plain, ...ours } = results;
    return Object.entries(ours).flatMap(([protocol, { bytes, longest }]) => [
      {
        work: `logs of ${pods.size} pods at 1,000 lines a second each, for ${WORKLOAD.seconds} s, over ${protocol}: bytes`,
        kubetide: memory(bytes),
        peer: `plain reader: ${memory(plain.bytes)}`,
        ...grows(1.25, plain.bytes, bytes),
      },
      {
        work: "the same: longest task",
        kubetide: task(longest),
        peer: `plain reader: ${task(plain.longest)}`,
        ...responsive(longest),
      },
    ]);
  });

/** The pane is full after the first of two spells, so its memory must not grow in the second. */
async function paneTrial({ browser }, plane, app) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const untilShown = (text) => page.locator(".log-line:last-child", { hasText: text }).waitFor();
  const textOf = (n) => `${n} `.padEnd(PANE.lineBytes, `${TEXT}${n} `);
  try {
    app.rotate();
    app.write("started");
    await exposeHeapBytes(page);
    await page.goto(`${plane.proxy.staticUrl}?selected=default/wordy&tab=logs`);
    await untilShown("started");
    await page.exposeFunction("writeSpell", (last) =>
      write([app], PANE, textOf, last).then(() => untilShown(last)),
    );
    const spells = [];
    for (const last of ["half", "end"]) {
      const run = async (last) => {
        const { longestTask } = await import("/static/bench/page/probes.js");
        return {
          longest: await longestTask(() => globalThis.writeSpell(last)),
          bytes: await globalThis.heapBytes(),
        };
      };
      spells.push(await page.evaluate(run, last));
    }
    const [half, end] = spells;
    return { longest: Math.max(half.longest, end.longest), half: half.bytes, end: end.bytes };
  } finally {
    await page.close();
  }
}

export const logPane = (tools) =>
  withKubelet(async (plane, kubelet) => {
    const { app } = await kubelet.addPod({ name: "wordy" });
    const results = [];
    for (let round = 1; round <= tools.rounds; round++) {
      results.push(await paneTrial(tools, plane, app));
      console.error(`  round ${round}: ${JSON.stringify(results.at(-1))}`);
    }
    const [longest, half, end] = ["longest", "half", "end"].map((name) => results.map((one) => one[name]));
    return [
      {
        work: `the dashboard's log at fifty lines of 20 kB a second, for ${2 * PANE.seconds} s: longest task`,
        kubetide: task(longest),
        ...responsive(longest),
      },
      {
        work: "the same: JS heap at the end",
        kubetide: memory(end),
        peer: `halfway: ${memory(half)}`,
        ...grows(1.25, half, end),
      },
    ];
  });
