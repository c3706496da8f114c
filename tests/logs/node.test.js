// followLog against what a kubelet does, one fault at a time.
import assert from "node:assert/strict";
import { test } from "node:test";
import { followLog } from "kubetide/logs";
import { asOutput, fakeNode, kubeletStatus, numbers } from "./node-setup.js";
import { WEB } from "./setup.js";

const NEVER = { spec: { restartPolicy: "Never" } };
const marked = ([first, ...rest]) => [`(gap) ${first}`, ...rest];

test("a kubelet that misses two rotations skips a file and repeats one: a gap at that place, and no repeat", async (t) => {
  const { addPod, follow, node, advance } = await fakeNode(t);
  const [app, { texts }] = [addPod(), follow()];
  await advance();
  app.write(asOutput(numbers(1, 300)));
  await advance();
  node.isBehind = true;
  for (const from of [301, 601]) {
    app.rotate();
    app.write(asOutput(numbers(from, from + 299)));
    await advance(3000);
  }
  node.isBehind = false;
  await advance(1000);
  assert.deepEqual(texts(), [...numbers(1, 300), ...marked(numbers(601, 900))]);
});

test("a skip that leaves no pause in the times is marked once the repeat shows it", async (t) => {
  const { addPod, follow, advance } = await fakeNode(t);
  const [app, { texts }] = [addPod(), follow()];
  app.write("a\n");
  await advance();
  for (const text of ["lost\n", "b\nc\n"]) {
    app.rotate();
    app.write(text);
  }
  await advance(500);
  app.write("d\n");
  await advance(500);
  assert.deepEqual(texts(), ["a", "b", "c", "(gap) d"]);
});

test("a line that a rotation splits comes whole, but is marked as cut if the kubelet then skips a file", async (t) => {
  const { addPod, follow, node, advance } = await fakeNode(t);
  const [app, { texts }] = [addPod(), follow()];
  await advance();
  app.write(`${asOutput(numbers(1, 300))}start of A, `);
  app.rotate();
  app.write("end of A\n");
  await advance();
  node.isBehind = true;
  app.write("start of B, ");
  for (const output of ["end of B\nstart of C, ", "end of C\nD\n"]) {
    app.rotate();
    app.write(output);
    await advance(3000);
  }
  node.isBehind = false;
  await advance(1000);
  assert.deepEqual(texts().slice(300), [
    "start of A, end of A",
    "(truncated) start of B, end of C",
    "(gap) end of C",
    "D",
  ]);
});

test("lines that a kubelet leaves unread in the old file are a gap, if the log is too steady for such a pause", async (t) => {
  const { addPod, follow, node, advance } = await fakeNode(t);
  const [app, { texts }] = [addPod(), follow()];
  let count = 0;
  const write = () => {
    for (let ms = -250; ms < 0; ms += 5) app.write(`${++count}\n`, app.stamp(Date.now() + ms));
  };
  await advance(2000, write);
  node.isBehind = true;
  await advance(500, write);
  app.run.file.length = 400;
  app.rotate();
  node.isBehind = false;
  await advance(1000, write);
  assert.deepEqual(texts(), [...numbers(1, 400), ...marked(numbers(501, 700))]);
});

test("a steady writer is followed through rotations with no gap", async (t) => {
  const { addPod, follow, advance } = await fakeNode(t);
  const [app, { texts }] = [addPod(), follow()];
  let count = 0;
  for (let file = 0; file < 3; file++) {
    await advance(4000, () => {
      app.write(asOutput(numbers(count + 1, count + 50)));
      count += 50;
    });
    app.rotate();
  }
  assert.deepEqual(texts(), numbers(1, count));
});

test("a loop that pauses through two rotations gets a gap exactly where lines were lost", async (t) => {
  const { addPod, cluster, advance } = await fakeNode(t);
  const [app, padding] = [addPod(), ".".repeat(1000)];
  const loop = followLog(cluster, WEB)[Symbol.asyncIterator]();
  app.write("0\n");
  const read = [(await loop.next()).value];
  await advance();
  for (const from of [1, 1501, 3001]) {
    if (from > 1) app.rotate();
    app.write(asOutput(numbers(from, from + 1499, padding)));
    await advance(500);
  }
  while (!read.at(-1).text.startsWith("4500")) read.push((await loop.next()).value);
  const steps = read
    .slice(1)
    .map((line, index) => [parseInt(line.text, 10) - parseInt(read[index].text, 10), line.gap]);
  const unusual = steps.filter(([step, gap]) => step !== 1 || gap);
  assert.deepEqual(
    unusual.map(([step, gap]) => [step > 1500, gap]),
    [[true, true]],
  );
});

test("the first reply after a rotation is used, before its lines too are rotated away", async (t) => {
  const { addPod, follow, link, node, advance } = await fakeNode(t);
  link.isFull = true;
  const app = addPod();
  app.write("a\n");
  const { texts } = follow();
  await advance();
  app.rotate();
  app.write("b\nc\n");
  link.answer = async (url, send) => {
    const response = await node.answer(url, send);
    if (url.includes("sinceTime")) app.rotate();
    return response;
  };
  await advance(2250);
  assert.deepEqual(texts(), ["a", "(gap) b", "c"]);
});

test("a follow that lands in mid-rotation is tried again at once, with no error", async (t) => {
  const { addPod, follow, link, node, advance } = await fakeNode(t);
  const app = addPod();
  link.answer = (url, send) => {
    app.isRotating =
      url.includes("follow") && link.requests.filter((url) => url.includes("follow")).length === 1;
    return node.answer(url, send);
  };
  const { texts, errors } = follow();
  await advance();
  app.write("a\n");
  await advance();
  assert.deepEqual([texts(), errors], [["a"], []]);
});

test("a finished pod's log outlasts a kubelet that starts, and a runtime that does", async (t) => {
  const { addPod, follow, advance } = await fakeNode(t);
  const app = addPod("web", NEVER);
  app.write("done\n");
  app.exit(0);
  app.publish();
  app.refusal = { status: 404, message: "the server could not find the requested resource ( pods/log web)" };
  const { log, texts } = follow();
  await advance(20_000);
  assert.match(
    `${log.status.state}: ${log.status.error.message}`,
    /^connecting: .*as while a kubelet starts/,
  );
  [app.refusal, app.run.isRemoved] = [undefined, true];
  log.retry();
  await advance(6000);
  app.run.isRemoved = false;
  await advance(3000);
  assert.deepEqual([texts(), log.status.state], [["done"], "stopped"]);
});

test("tailLines counts lines, though the node counts records and one line took seconds to write", async (t) => {
  const { addPod, follow, advance } = await fakeNode(t);
  const app = addPod();
  for (const name of ["a", "b", "c"]) {
    await advance(4000, () => app.write(name.repeat(3000)));
    app.write("\n");
  }
  for (const [tailLines, expected] of [
    [0, ""],
    [1, "c"],
    [2, "bc"],
    [9, "abc"],
  ]) {
    const { lines, log, errors } = follow({ tailLines });
    await advance();
    const whole = [...expected].map((name) => name.repeat(48_000));
    assert.deepEqual([lines.map(({ text }) => text), log.status.state, errors], [whole, "live", []]);
  }
});

test("a file with a damaged start gives its tail, or all after a gap, and is followed on", async (t) => {
  const { addPod, follow, advance } = await fakeNode(t);
  const app = addPod();
  app.write(asOutput(numbers(1, 50)));
  app.damageStart();
  const [tail, all] = [follow({ tailLines: 2 }), follow()];
  await advance(20_000);
  app.write("51\n");
  await advance(20_000);
  assert.deepEqual([tail.texts(), all.texts()], [numbers(49, 51), marked(numbers(1, 51))]);
  assert.deepEqual([tail.log.status.state, all.log.status.state, tail.errors], ["live", "live", []]);
});

for (const isFull of [false, true]) {
  test(`a line with no end yet is pending, ${isFull ? "polled" : "followed"}, and then comes once`, async (t) => {
    const { addPod, follow, link, advance } = await fakeNode(t);
    link.isFull = isFull;
    const app = addPod("web", { runtime: "cri-o" });
    app.write("a\nWaiting for the database");
    const { log, texts } = follow();
    const shown = [];
    log.subscribe(({ pending }) => shown.at(-1) === pending[0]?.text || shown.push(pending[0]?.text));
    await advance(20_000);
    assert.deepEqual(
      [log.status.state, texts(), log.pending[0].text],
      ["live", ["a"], "Waiting for the database"],
    );
    assert.equal(log.pending, log.pending);
    for (const more of ["...", " ok\n"]) {
      app.write(more);
      await advance(20_000);
    }
    assert.deepEqual([texts(), log.pending], [["a", "Waiting for the database... ok"], []]);
    assert.deepEqual(shown, ["Waiting for the database", "Waiting for the database...", undefined]);
  });
}

test("an endless line is cut, is not downloaded over and over, and does not hide the next", async (t) => {
  const { addPod, follow, node, advance } = await fakeNode(t);
  const [app, { lines, log }] = [addPod(), follow()];
  await advance(70_000, () => app.write("x".repeat(20_000)));
  assert.deepEqual(
    [lines.map(({ text, truncated }) => [text.length, truncated]), log.pending],
    [[[65_536, true]], []],
  );
  assert.ok(node.bytes < 2.5 * 280 * 20_000, `${node.bytes} bytes`);
  await advance(5000);
  node.bytes = 0;
  await advance(30_000);
  assert.ok(node.bytes < 2000, `${node.bytes} bytes while it was quiet`);
  app.write("\nnext\n");
  await advance(2250);
  assert.deepEqual(
    [lines.length, lines[1].text, lines[1].gap, log.status.state],
    [2, "next", undefined, "live"],
  );
});

for (const isFull of [false, true]) {
  test(`a busy log costs little more than its own bytes, ${isFull ? "polled" : "followed"}`, async (t) => {
    const { addPod, follow, link, node, advance } = await fakeNode(t);
    link.isFull = isFull;
    const [app, { lines }] = [addPod(), follow()];
    await advance(60_000, () => app.write("0123456789\n".repeat(50)));
    await advance(2000);
    assert.equal(lines.length, 240 * 50);
    assert.ok(node.bytes < 1.25 * lines.length * 42, `${node.bytes / lines.length / 42} times`);
  });
}

test("a polled log whose rate varies costs little more than its own bytes too", async (t) => {
  const { addPod, follow, link, node, advance } = await fakeNode(t);
  link.isFull = true;
  const [app, { lines }] = [addPod(), follow()];
  let ticks = 0;
  await advance(60_000, () => {
    const apartMs = Math.floor(ticks++ / 11) % 2 ? 2 : 2.5;
    for (let ms = -250; ms < 0; ms += apartMs) app.write("0123456789\n", app.stamp(Date.now() + ms));
  });
  assert.ok(node.bytes < 1.25 * lines.length * 42, `${node.bytes / lines.length / 42} times`);
});

test("a kubelet's own 401 or 403 blames the node, and asks for no new token", async (t) => {
  const asked = [];
  const { addPod, follow, advance } = await fakeNode(t, {
    headers: ({ refresh }) => void asked.push(refresh),
  });
  const app = addPod();
  for (const status of [401, 403]) {
    app.refusal = { status, message: "refused ( pods/log web)" };
    const { log } = follow();
    await advance(10_000);
    assert.deepEqual([log.status.reason, log.status.error.code], ["reconnecting", "server"]);
    assert.match(log.status.error.message, /kubelet refused the API server/);
  }
  assert.deepEqual([...new Set(asked)], [false]);
});

test("only a node's own failure says to check the node", async (t) => {
  const { addPod, follow, server, link, node, advance } = await fakeNode(t);
  addPod();
  const { log } = follow();
  await advance();
  for (const outage of [() => server.faults.refuse(503), () => server.faults.stall()]) {
    server.faults.clear();
    outage();
    await advance(70_000);
    assert.doesNotMatch(log.status.error.message, /node/);
  }
  server.faults.clear();
  const refused = {
    kind: "Status",
    message: 'Get "https://10.0.0.1:10250/containerLogs/default/web/app": refused',
  };
  for (const reply of [() => Response.json(refused, { status: 500 }), () => kubeletStatus(500, "broken")]) {
    link.answer = (url, send) => (url.includes("/log") ? reply() : node.answer(url, send));
    await advance(20_000);
    assert.match(log.status.error.message, /Check the pod's node/);
  }
});

test("a frozen page holds no request, and goes on when it is back", async (t) => {
  globalThis.document = new EventTarget();
  t.after(() => delete globalThis.document);
  const { addPod, follow, link, advance } = await fakeNode(t);
  const [app, { texts }] = [addPod(), follow()];
  await advance();
  assert.equal(app.run.followers.size, 1);
  document.dispatchEvent(new Event("freeze"));
  link.requests.length = 0;
  app.write("a\n");
  await advance(1000);
  assert.deepEqual([app.run.followers.size, link.requests, texts()], [0, [], []]);
  document.dispatchEvent(new Event("resume"));
  await advance();
  assert.deepEqual(texts(), ["a"]);
});

test("cluster.fetch with follow gives a 204, which has an empty body in a browser", async (t) => {
  const { cluster, link } = await fakeNode(t);
  link.answer = async () =>
    Object.defineProperty(new Response(null, { status: 204 }), "body", { value: new Response("").body });
  assert.equal((await cluster.fetch("/api/v1/namespaces/default/pods/web/log?follow=true")).status, 204);
});
