// A real kubelet: the model node must answer as it does. Also the faults that a recording cannot play back, since
// they depend on how fast a reply is read, or on a watch. tests/real/log-scenarios.js has the others.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { connect } from "kubetide";
import { followLog } from "kubetide/logs";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { PATIENTLY, startNode } from "../support/node/index.js";
import { recordRequests } from "../support/node/recordings.js";
import * as conformance from "./conformance.js";
import { numbers } from "./node-setup.js";
import { record } from "./setup.js";

const PODS = "/api/v1/namespaces/default/pods";
const FILE_BYTES = 256 << 10;
let plane;
let node;

before(async () => {
  plane = await startControlPlane();
  node = await startNode(plane, { kubelet: { containerLogMaxSize: String(FILE_BYTES) } });
});

after(() => Promise.all([node?.stop(), plane?.stop()]));

const until = (check) => eventually(check, PATIENTLY);

function clusterFor(t, options) {
  const cluster = connect({ url: plane.url, ...options });
  t.after(() => cluster.close());
  return cluster;
}

/** Numbered lines of 16 kB. 17 fill a file. */
const burst = (from, to) => `printf '%015999d\\n' $(seq ${from} ${to})`;

/** Waits until the line of this number is written, and the kubelet has rotated any file that is full. */
function untilSettled(name, number) {
  const file = node.logFile(name);
  const script = `tail -qn1 ${file}* | grep -q '[ 0]${number}$' && [ $(cat ${file} | wc -c) -lt ${FILE_BYTES} ]`;
  return until(() => node.exec(script));
}

/** Each line's number must be one more than the last, or more than that and marked. Gives the count of losses. */
function lossesIn(all) {
  // A rotation may split a line. Its start is then marked as cut, and its end still has its number.
  const lines = all.filter(({ truncated }) => !truncated);
  const steps = lines
    .slice(1)
    .map(({ text, gap }, index) => ({ from: Number(lines[index].text), to: Number(text), gap }));
  assert.deepEqual(
    steps.filter(({ from, to, gap }) => !(to === from + 1 || (to > from && gap))).slice(0, 3),
    [],
  );
  return steps.filter(({ from, to }) => to > from + 1).length;
}

test("the model node answers each kind of request as the real one does", async () => {
  await node.runPod("asked", conformance.SCRIPT, { restartPolicy: "Never" });
  await until(async () =>
    assert.equal((await plane.request("GET", `${PODS}/asked`)).status.phase, "Succeeded"),
  );
  const times = (await node.exec(`cut -d' ' -f1 ${node.logFile("asked")}`)).trim().split(/\s+/);
  const [recorder, answers] = [recordRequests(), []];
  async function ask(question) {
    const query = new URLSearchParams({
      ...conformance.queryFor(question, (index) => times[index]),
      timestamps: true,
    });
    const response = await recorder.fetch(`${plane.url}${PODS}/asked/log?${query}`, {});
    answers.push(conformance.essence({ status: response.status, body: await response.text() }));
  }
  for (const question of conformance.QUESTIONS) await ask(question);
  await node.damageLog("asked");
  for (const question of conformance.DAMAGED_QUESTIONS) await ask(question);
  assert.deepEqual(conformance.modelAnswers(), answers);
  recorder.save(conformance.RECORDING);
});

test("a rollout during an outage marks the old pod's lost end, and gives the new one whole", async (t) => {
  const labels = { app: "rolled" };
  const go = await node.runInSteps("old", "echo first; await_go; echo lost; await_go", { labels });
  const proxy = await plane.startProxy();
  t.after(() => proxy.kill());
  const options = { namespace: "default", labelSelector: labels, tailLines: 10 };
  const { texts, lines, log } = record(clusterFor(t, { url: proxy.url }), options);
  const of = (name) => texts().filter((_, index) => lines[index].pod === name);
  await until(() => assert.deepEqual(of("old"), ["first"]));
  await proxy.kill();
  await go();
  await plane.request("DELETE", `${PODS}/old?gracePeriodSeconds=0`);
  await node.runInSteps("new", "seq 1 300; await_go", { labels });
  await untilSettled("new", 300);
  await proxy.start();
  await until(() =>
    assert.deepEqual(
      [of("old"), of("new"), log.status.state],
      [["first", "(gap) (last) "], numbers(1, 300), "live"],
    ),
  );
});

test("a follow that is not read skips and repeats files as the model's does, and followLog marks that", async (t) => {
  // The first burst fills every buffer on the way.
  const steps = ["echo 1", burst(2, 1501), burst(1502, 1531), "echo 1532", ""];
  const go = await node.runInSteps("held", steps.join("\nawait_go\n"));
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  // As a slow link does, this holds up the follow's reply without the library's knowledge.
  let isFollowed = false;
  async function slowFetch(url, init) {
    const response = await fetch(url, init);
    if (!url.includes("follow")) return response;
    isFollowed = true;
    return new Response(response.body.pipeThrough(new TransformStream({ start: () => released })), response);
  }
  const options = { namespace: "default", pod: "held", staleAfterMs: 1_200_000 };
  const { lines, log } = record(clusterFor(t, { fetch: slowFetch }), options);
  const plain = await fetch(`${plane.url}${PODS}/held/log?follow=true`, {
    signal: AbortSignal.timeout(PATIENTLY.timeoutMs),
  });
  await until(() => isFollowed);
  for (const last of [1501, 1531, 1532]) {
    await go();
    await untilSettled("held", last);
  }
  release();
  await until(() => assert.deepEqual([Number(lines.at(-1).text), log.status.state], [1532, "live"]));
  assert.ok(lossesIn(lines) > 0);

  let text = "";
  for await (const piece of plain.body.pipeThrough(new TextDecoderStream())) {
    text = (text + piece).replace(/^0+/gm, "");
    if (text.match(/^1532$/gm)?.length > 1) break;
  }
  const plainNumbers = text.split("\n").map(Number);
  const files = plainNumbers.map((number) => ({ 1: "A", 1502: "B", 1532: "C" })[number] ?? "").join("");
  // The first burst may have been rotated more than once.
  assert.equal(files.replace(/CC+/, "CC"), conformance.modelFilesAfterTwoRotations());
});

test("a loop that pauses through two rotations repeats nothing, and gets a mark where it lost lines", async (t) => {
  const steps = ["echo 1", burst(2, 201), burst(202, 231), "echo 232", ""];
  const go = await node.runInSteps("paused", steps.join("\nawait_go\n"));
  const lines = [];
  const signal = AbortSignal.timeout(PATIENTLY.timeoutMs);
  for await (const line of followLog(clusterFor(t), { namespace: "default", pod: "paused", signal })) {
    lines.push(line);
    for (const last of line.text === "1" ? [201, 231, 232] : []) {
      await go();
      await untilSettled("paused", last);
    }
    if (line.text === "232") break;
  }
  assert.deepEqual([lossesIn(lines) > 0, Number(lines.at(-1).text)], [true, 232]);
});
