// 20 pods write 1,000 lines a second each. A page reads them through nginx and a real API server, from a stand-in kubelet.
import { setTimeout as sleep } from "node:timers/promises";
import { startControlPlane } from "../../tests/support/control-plane.js";
import { startKubelet } from "../../tests/support/kubelet.js";
import { startNginx } from "../../tests/support/nginx.js";
import { grows, memory, responsive, task } from "../report.js";

const [PODS, RATE, SECONDS] = [20, 1000, 35];
const TICK_MS = 50;
const TEXT = 'level=info msg="request served" method=GET path=/api/orders status=200 ms=12 n=';

/** Writes on schedule, however late its timer is. */
async function write(containers) {
  const began = Date.now();
  for (let written = 0; written < RATE * SECONDS; await sleep(TICK_MS)) {
    const due = Math.min(RATE * SECONDS, Math.floor(((Date.now() - began) * RATE) / 1000));
    for (; written < due; written++) for (const container of containers) container.write(TEXT + written);
  }
  for (const container of containers) container.write("end");
}

/** Counts the bytes of every reply from the API, as the browser does. */
async function trial({ browser, pageFolder }, origin, who, pods) {
  const page = await browser.newPage({ ignoreHTTPSErrors: true });
  const [names, containers] = [[...pods.keys()], [...pods.values()]];
  try {
    for (const container of containers) container.rotate();
    const devtools = await page.context().newCDPSession(page);
    const fromApi = new Set();
    let bytes = 0;
    devtools.on("Network.requestWillBeSent", ({ requestId, request }) => {
      if (request.url.includes("/k8s/")) fromApi.add(requestId);
    });
    devtools.on("Network.dataReceived", ({ requestId, dataLength }) => {
      if (fromApi.has(requestId)) bytes += dataLength;
    });
    await devtools.send("Network.enable", { maxTotalBufferSize: 1, maxResourceBufferSize: 1 });
    await page.exposeFunction("startWriting", () => write(containers));
    await page.goto(`${origin}/static/${pageFolder}index.html`);
    const run = async (request) => (await import(new URL("trials.js", location.href))).readLogs(request);
    const { lines, longest } = await page.evaluate(run, { who, names, url: `${origin}/k8s` });
    if (lines !== PODS * RATE * SECONDS) throw new Error(`${who} read ${lines} lines`);
    return { bytes, longest };
  } finally {
    await page.close();
  }
}

export async function logs(tools) {
  const plane = await startControlPlane();
  const running = [];
  try {
    const kubelet = await startKubelet(plane);
    running.push(kubelet);
    for (const http2 of [true, false]) running.push(await startNginx(plane, { http2, user: "admin" }));
    const [, http2, http1] = running;
    const pods = new Map();
    for (let n = 0; n < PODS; n++)
      pods.set(`busy-${n}`, (await kubelet.addPod({ name: `busy-${n}`, labels: { app: "busy" } })).app);

    // Over HTTP/1.1 a browser cannot open 20 follows, so the plain reader runs only over HTTP/2.
    const entrants = {
      plain: [http2, "plain"],
      "HTTP/2": [http2, "kubetide"],
      "HTTP/1.1": [http1, "kubetide"],
    };
    const results = {};
    for (let round = 1; round <= tools.rounds; round++) {
      for (const [name, [{ url }, who]] of Object.entries(entrants)) {
        const { bytes, longest } = await trial(tools, url, who, pods);
        console.error(`  round ${round}, ${name}: bytes=${bytes} longest=${Math.round(longest)}`);
        results[name] ??= { bytes: [], longest: [] };
        results[name].bytes.push(bytes);
        results[name].longest.push(longest);
      }
    }
    const { plain, ...ours } = results;
    return Object.entries(ours).flatMap(([protocol, { bytes, longest }]) => [
      {
        work: `logs of ${PODS} pods at 1,000 lines a second each, for ${SECONDS} s, over ${protocol}: bytes`,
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
  } finally {
    for (const one of running) await one.stop();
    await plane.stop();
  }
}
