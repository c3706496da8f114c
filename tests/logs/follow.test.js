// followLog on the in-memory server, with a fake clock.
import assert from "node:assert/strict";
import { test } from "node:test";
import { followLog } from "kubetide/logs";
import { createTestServer } from "kubetide/testing";
import { root, startProcess } from "../support/processes.js";
import { fakeCluster, pod, record, WEB } from "./setup.js";

const numbered = (count, padding = "") => Array.from({ length: count }, (_, index) => `${index}${padding}`);
const exited = (exitCode) => ({ terminated: { exitCode } });

test("subscribe gives the recent lines and the status, at once and after each change", async (t) => {
  const server = await createTestServer();
  t.after(() => server.close());
  server.apply(pod());
  server.writeLog(WEB, "a");
  const log = followLog(server.connect(), WEB);
  const values = [];
  const unsubscribe = log.subscribe(({ lines, status }) =>
    values.push([status.state, ...lines.map(({ text }) => text)]),
  );
  assert.deepEqual(values, [["connecting"]]);
  await server.settled();
  server.writeLog(WEB, "b");
  await server.settled();
  unsubscribe();
  log.stop();
  assert.deepEqual(values.at(-1), ["live", "a", "b"]);
});

test("settled() waits for lines, through a break and a restart", async (t) => {
  const server = await createTestServer();
  t.after(() => server.close());
  server.apply(pod());
  server.writeLog(WEB, "a");
  const cluster = server.connect();
  const { texts, states, log } = record(cluster, { ...WEB, pod: "pod/web" });
  await server.settled();
  server.faults.drop();
  server.writeLog(WEB, "b");
  server.restartContainer(WEB);
  server.writeLog(WEB, "c");
  await server.settled();
  assert.deepEqual([texts(), log.status.loaded], [["a", "b", "(restarted) c"], 3]);
  cluster.close();
  await server.settled();
  assert.deepEqual(states, ["connecting", "syncing", "live", "stale", "live", "stopped"]);
});

for (const tailLines of [0, 2, 9]) {
  test(`a tail of ${tailLines} among identical lines repeats none after a break`, async (t) => {
    const { server, follow, write, advance } = await fakeCluster(t);
    const same = { time: Date.now(), text: "x" };
    write({ time: Date.now() - 60_000, text: "old" }, same, same, same, same);
    const { texts } = follow({ tailLines });
    await advance();
    server.faults.drop();
    write(same, "new");
    await advance();
    assert.deepEqual(texts(), [...["old", "x", "x", "x", "x"].slice(Math.max(0, 5 - tailLines)), "x", "new"]);
  });
}

test("silence is live only while the server answers, and a log is asked for a few times a minute", async (t) => {
  const { server, link, follow, write, advance } = await fakeCluster(t);
  write("a");
  const { log, states, texts } = follow();
  await advance(120_000);
  assert.deepEqual(states, ["connecting", "syncing", "live"]);
  assert.ok(link.requests.length <= 36, `${link.requests.length} requests`);
  server.faults.stall();
  write("b");
  await advance(30_100);
  assert.deepEqual([states.at(-1), log.status.error.code], ["stale", "timeout"]);
  server.faults.clear();
  await advance(1000);
  assert.deepEqual([log.status.state, log.status.error, texts()], ["live", undefined, ["a", "b"]]);
});

test("the status is stale after sleep, before any timer has run", async (t) => {
  const { follow, advance } = await fakeCluster(t);
  const { log } = follow();
  await advance();
  assert.equal(log.status, log.status);
  const woken = Date.now() + 31_000;
  t.mock.method(Date, "now", () => woken);
  assert.equal(log.status.state, "stale");
});

test("with no connection free it polls, spares a quiet log its last lines, and follows again later", async (t) => {
  const { link, follow, write, advance } = await fakeCluster(t);
  link.isFull = true;
  write({ time: Date.now() - 5000, text: "a" });
  const { texts, states, errors } = follow();
  await advance();
  const same = { time: Date.now(), text: "b" };
  write(same);
  await advance(6000);
  link.requests.length = 0;
  await advance(6000);
  assert.deepEqual([link.requests.length, link.requests.filter((url) => url.includes("sinceTime"))], [6, []]);
  write(same);
  await advance(2000);
  assert.deepEqual(texts(), ["a", "b", "b"]);
  link.isFull = false;
  await advance(4000);
  write("c");
  await advance();
  assert.deepEqual(
    [texts().at(-1), states.at(-1), states.includes("stale"), errors],
    ["c", "live", false, []],
  );
});

test("a proxy that ends or refuses every followed log causes polling, not a flood", async (t) => {
  const { link, follow, write, advance } = await fakeCluster(t);
  for (const reply of ["", "failed to create fsnotify watcher: too many open files"]) {
    link.answer = async (url, send) => (url.includes("follow") ? new Response(reply) : send());
    link.requests.length = 0;
    const { log, texts, states } = follow({ tailLines: 0 });
    await advance(10_000);
    write("a");
    await advance(2000);
    assert.deepEqual([texts(), states.includes("stale")], [["a"], false]);
    assert.ok(link.requests.length < 70, `${link.requests.length} requests`);
    log.stop();
  }
});

test("a container that has not started is awaited, and then none of its lines is cut off", async (t) => {
  const { server, follow, write, advance } = await fakeCluster(t);
  server.apply(pod({ state: { waiting: { reason: "ImagePullBackOff" } } }));
  const { log, texts, errors } = follow({ tailLines: 1 });
  await advance(40_000);
  assert.deepEqual([log.status.state, log.status.attempt, errors], ["connecting", 0, []]);
  assert.match(log.status.error.message, /container "app" has not started \(ImagePullBackOff\)/);
  server.apply(pod());
  write("a", "b");
  await advance();
  assert.deepEqual([log.status.state, texts()], ["live", ["a", "b"]]);
});

test("a log stops only when its container will not start again", async (t) => {
  const { server, follow, write, advance } = await fakeCluster(t);
  write("a");
  const init = { initContainers: [{ name: "app" }], containers: [{ name: "main" }] };
  const sidecar = {
    ...init,
    restartPolicy: "Never",
    initContainers: [{ name: "app", restartPolicy: "Always" }],
  };
  for (const [spec, exitCode, state] of [
    [{}, 0, "live"],
    [{ restartPolicy: "OnFailure" }, 1, "live"],
    [{ restartPolicy: "OnFailure" }, 0, "stopped"],
    [{ restartPolicy: "Never" }, 1, "stopped"],
    [init, 1, "live"],
    [init, 0, "stopped"],
    [sidecar, 0, "live"],
  ]) {
    server.apply(pod({ state: exited(exitCode) }, spec));
    const { log, texts } = follow({ container: "app" });
    await advance();
    assert.deepEqual([spec, exitCode, log.status.state, texts()], [spec, exitCode, state, ["a"]]);
  }
});

test("runs that were missed in an outage are a gap, and the two that the node keeps are read", async (t) => {
  const { server, follow, write, advance } = await fakeCluster(t);
  write("first");
  const { texts } = follow();
  await advance();
  server.faults.refuse(503);
  for (const text of ["lost", "previous", "current"]) {
    server.restartContainer(WEB);
    write(text);
  }
  await advance(60_000);
  server.faults.clear();
  // The longest step of the backoff.
  await advance(30_000);
  assert.deepEqual(texts(), ["first", "(gap) (restarted) previous", "(restarted) current"]);
});

test("a restart between reading the pod and reading the log repeats nothing, and is a gap", async (t) => {
  const { server, link, follow, write, advance } = await fakeCluster(t);
  write("unread");
  link.answer = (url, send) => {
    if (url.includes("/log")) {
      link.answer = (_, send) => send();
      server.restartContainer(WEB);
      write("a");
    }
    return send();
  };
  const { texts } = follow();
  await advance(20_000);
  write("b");
  await advance();
  assert.deepEqual(texts(), ["a", "(gap) (restarted) b"]);
});

test("a crash that makes `previous` mean another run repeats nothing, and is a gap", async (t) => {
  const { server, link, follow, write, advance } = await fakeCluster(t);
  const { texts } = follow();
  await advance();
  server.faults.drop();
  write("unread");
  server.restartContainer(WEB);
  write("a");
  link.answer = (url, send) => {
    if (url.includes("previous")) {
      link.answer = (_, send) => send();
      server.apply(pod({ restartCount: 1, state: { waiting: {} }, lastState: exited(1) }));
    }
    return send();
  };
  await advance();
  server.restartContainer(WEB);
  write("b");
  await advance();
  assert.deepEqual(texts(), ["a", "(gap) (restarted) b"]);
});

test("a finished log is read whole, though a proxy cuts its replies and makes them look whole", async (t) => {
  const { server, link, follow, write, advance } = await fakeCluster(t);
  write("first", "second", "third");
  server.apply(pod({ state: exited(0) }, { restartPolicy: "Never" }));
  const lengths = [37, 70, 72, 73, 75, 108];
  link.answer = async (url, send) =>
    url.includes("/log") ? new Response((await (await send()).text()).slice(0, lengths.shift())) : send();
  const { log, texts, errors } = follow();
  await advance();
  assert.deepEqual([texts(), log.status.state], [["first", "second", "third"], "stopped"]);
  assert.match(errors[0].message, /each reply ends at another place/);
});

test("a node whose clock is set back does not silence the log", async (t) => {
  const { server, link, follow, write, advance } = await fakeCluster(t);
  link.isFull = true;
  write("a");
  const { texts } = follow();
  await advance();
  write({ time: Date.now() - 3_600_000, text: "b" });
  await advance(6000);
  assert.deepEqual(texts(), ["a", "(gap) b"]);
  server.restartContainer(WEB);
  write({ time: Date.now() - 3_600_000, text: "c" });
  await advance(6000);
  assert.deepEqual(texts(), ["a", "(gap) b", "(restarted) c"]);
});

test("what cannot work fails, with the cause and the cure", async (t) => {
  const { server, follow, advance } = await fakeCluster(t);
  const two = { containers: [{ name: "app" }, { name: "proxy" }] };
  server.apply(pod(undefined, two));
  for (const [options, code, message] of [
    [{}, "invalid", /several containers. Set `container` to one of "app", "proxy"/],
    [{ container: "db" }, "invalid", /no container "db". Set `container` to one of "app", "proxy"/],
    [{ pod: "db" }, "not-found", /pod "db" in namespace "default": there is no such pod/],
    [{ container: "app", previous: true }, "not-found", /has not restarted/],
  ]) {
    const { log } = follow(options);
    await assert.rejects(log[Symbol.asyncIterator]().next(), {
      name: "KubetideError",
      code,
      message,
      retrying: false,
    });
    assert.equal(log.status.state, "failed");
  }
  server.apply(pod(undefined, two, { annotations: { "kubectl.kubernetes.io/default-container": "app" } }));
  const { log } = follow();
  await advance();
  assert.equal(log.status.state, "live");
  server.apply(pod(undefined, {}, { uid: "another" }));
  await advance();
  assert.match(
    `${log.status.state}: ${log.status.error.message}`,
    /^failed: .*deleted, and another has its name/,
  );
});

test("wrong options throw at once", async (t) => {
  const { cluster, link } = await fakeCluster(t);
  for (const [options, message] of [
    [{ namespace: undefined }, /`namespace` must be/],
    [{ pod: "deploy/web" }, /For a workload, give its `labelSelector`/],
    [{ pod: ".." }, /`pod` must be/],
    [{ tailLines: "10" }, /`tailLines` must be/],
    [{ tail: 10 }, /`tail` is unknown/],
  ]) {
    assert.throws(() => followLog(cluster, { ...WEB, ...options }), { name: "TypeError", message });
  }
  assert.throws(() => followLog(WEB), /`cluster` must be what `connect` gave/);
  assert.equal(followLog(cluster, { ...WEB, signal: AbortSignal.abort() }).status.state, "stopped");
  assert.deepEqual(link.requests, []);
});

test("a Retry-After is kept to, and a web page is no log", async (t) => {
  const { server, link, follow, advance } = await fakeCluster(t);
  server.faults.throttle(20_000);
  const { log } = follow();
  await advance(19_000);
  assert.deepEqual([link.requests.length, log.status.error.code], [1, "throttled"]);
  link.answer = async (url, send) => (url.includes("/log") ? new Response("<html>\n<p>Sign in\n") : send());
  await advance(2000);
  assert.deepEqual(
    [log.status.state, log.status.error.code, log.status.loaded],
    ["connecting", "protocol", 0],
  );
});

test("a Retry-After may be a date", async (t) => {
  const { link, follow, advance } = await fakeCluster(t);
  const headers = { "retry-after": new Date(Date.now() + 20_000).toUTCString() };
  link.answer = async () => new Response("", { status: 429, headers });
  follow();
  await advance(19_000);
  assert.equal(link.requests.length, 1);
  await advance(1100);
  assert.ok(link.requests.length > 1);
});

test("a long line is cut, and the next is whole", async (t) => {
  const { follow, write, advance } = await fakeCluster(t);
  write("x".repeat(65_536), `y${"🌊".repeat(500_000)}`, "windows\r");
  const { lines } = follow();
  await advance();
  assert.deepEqual(
    lines.map(({ text, truncated }) => [text.length, text.isWellFormed(), truncated]),
    [
      [65_536, true, undefined],
      [65_535, true, true],
      [7, true, undefined],
    ],
  );
});

test("a slow loop holds reading back, loses nothing, and stops the log when it leaves", async (t) => {
  const { cluster, write, advance } = await fakeCluster(t);
  const written = numbered(5000, ".".repeat(1000));
  write(...written);
  const log = followLog(cluster, WEB);
  const read = [];
  for await (const { text } of log) {
    if (read.push(text) === written.length) break;
    if (read.length > 1) continue;
    await advance(60_000);
    assert.deepEqual([log.status.loaded < 1500, log.status.state], [true, "syncing"]);
  }
  assert.deepEqual([read, log.status.state], [written, "stopped"]);
});

test("a late listener gets the recent lines, marked as a gap if they are not all", async (t) => {
  const { follow, write, advance } = await fakeCluster(t);
  const { log } = follow();
  const late = () => new Promise((resolve) => log.on("lines", resolve));
  write("a");
  await advance();
  assert.deepEqual(
    (await late()).map(({ text, gap }) => [text, gap]),
    [["a", undefined]],
  );
  write(...numbered(5000, ".".repeat(1000)));
  await advance();
  const recent = await late();
  assert.deepEqual(
    [recent.length < 2000, recent[0].gap, Number.parseInt(recent.at(-1).text, 10)],
    [true, true, 4999],
  );
});

test("a listener may throw or stop the log, and nothing follows the status stopped", async (t) => {
  const { cluster, link, write, advance } = await fakeCluster(t);
  const logged = t.mock.method(console, "error", () => {});
  const log = followLog(cluster, WEB);
  const heard = [];
  log.on("lines", () => assert.fail("thrown on purpose"));
  log.on("lines", () => log.stop());
  log.on("lines", ([{ text }]) => heard.push(text));
  log.on("status", ({ state }) => heard.push(state));
  await advance();
  write("a");
  await advance();
  link.requests.length = 0;
  write("b");
  await advance(60_000);
  assert.deepEqual([heard, link.requests], [["connecting", "live", "a", "stopped"], []]);
  assert.ok(logged.mock.calls.some((call) => call.arguments[1]?.message === "thrown on purpose"));
});

test("Node exits once a log is aborted or its cluster is closed, even in a backoff", async () => {
  const program = `
    const { connect } = await import("kubetide");
    const { followLog } = await import("kubetide/logs");
    const fetch = async () => new Response("", { status: 429, headers: { "retry-after": "3600" } });
    const [first, second, abort] = [connect({ fetch }), connect({ fetch }), new AbortController()];
    const pod = { namespace: "default", pod: "web" };
    const logs = [followLog(first, { ...pod, signal: abort.signal }), followLog(second, pod)];
    await Promise.all(logs.map((log) => new Promise((resolve) => log.on("error", resolve))));
    abort.abort();
    second.close();
    process.on("exit", () => console.log(logs.map((log) => log.status.state).join()));`;
  const node = startProcess(process.execPath, ["--input-type=module", "-e", program], { cwd: root });
  const timer = setTimeout(node.kill, 25_000);
  await node.ended().finally(() => clearTimeout(timer));
  assert.equal(node.output(), "stopped,stopped\n");
});
