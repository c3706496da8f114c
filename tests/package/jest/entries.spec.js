// Run by Jest with `testEnvironment: "kubetide/jest"`, in a project that has the tarball installed.
const { createServer } = require("node:http");
const { act, render, screen } = require("@testing-library/react");
const { connect, KubetideError } = require("kubetide");
const { followLog } = require("kubetide/logs");
const { groupBy } = require("kubetide/query");
const { useWatch } = require("kubetide/react");
const { createTestServer } = require("kubetide/testing");
const { createElement } = require("react");

const pod = (name) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name },
  spec: { containers: [{ name: "app" }] },
  status: { phase: "Running" },
});
const namesIn = (watch) => watch.entries().map(({ name }) => name);

function Pods({ cluster }) {
  const { entries, status } = useWatch(cluster, "pods");
  return createElement("output", null, `${entries.length} ${status.state}`);
}

let server;
beforeEach(async () => {
  server = await createTestServer();
  server.apply(pod("web"));
});
afterEach(() => {
  act(() => server.close());
  jest.useRealTimers();
});

test("every entry but Vue's loads", () => {
  const paths = Object.keys(require("kubetide/package.json").exports);
  for (const path of paths.filter((path) => !/\/(vue|jest|.*\..*)$/.test(path)))
    require(path.replace(".", "kubetide"));
  expect(customElements.get("kubetide-table")).toBeDefined();
});

test("a component follows the cluster, and says when it is silent, under fake timers", async () => {
  jest.useFakeTimers();
  render(createElement(Pods, { cluster: server.connect() }));
  await act(() => server.settled());
  expect(screen.getByRole("status").textContent).toBe("1 live");

  server.faults.stall();
  server.apply(pod("api"));
  await act(() => jest.advanceTimersByTimeAsync(31_000));
  expect(screen.getByRole("status").textContent).toBe("1 stale");

  server.faults.clear();
  await act(() => server.settled());
  expect(screen.getByRole("status").textContent).toBe("2 live");
});

test("the entries share one copy of the library", async () => {
  const phases = groupBy(connect({ fetch: server.fetch, transport: "fetch" }).watch("pods"), "status.phase");
  await server.settled();
  expect(phases.count("Running")).toBe(1);

  server.faults.refuse(403);
  await expect(server.connect().watch("pods").ready).rejects.toBeInstanceOf(KubetideError);
});

test("a write, a snapshot and a log work across Jest's sandbox", async () => {
  const cluster = server.connect();
  const pods = cluster.watch("pods");
  await pods.ready;
  const { signal } = new AbortController();
  const init = { method: "POST", body: JSON.stringify(pod("api")), signal };
  await pods.reached(await (await cluster.fetch("/api/v1/namespaces/default/pods", init)).json());
  expect(namesIn(pods)).toEqual(["api", "web"]);

  server.writeLog({ pod: "web" }, "héllo");
  const log = followLog(cluster, { namespace: "default", pod: "web" });
  const texts = [];
  log.on("lines", (lines) => texts.push(...lines.map(({ text }) => text)));
  await log.ready;
  await server.settled();
  expect(texts).toEqual(["héllo"]);

  server.faults.stall();
  const restored = server.connect().watch("pods", { from: pods.snapshot() });
  await server.settled();
  expect(namesIn(restored)).toEqual(["api", "web"]);
});

test("jsdom's listeners and the global fetch both take a signal", async () => {
  const controller = new AbortController();
  const listener = jest.fn();
  addEventListener("ping", listener, { signal: controller.signal });

  const http = createServer((_, response) => response.write("first"));
  await new Promise((listening) => http.listen(0, "127.0.0.1", listening));
  const cluster = connect({ url: `http://127.0.0.1:${http.address().port}` });
  try {
    const reader = (await cluster.fetch("/version", { signal: controller.signal })).body.getReader();
    expect(new TextDecoder().decode((await reader.read()).value)).toBe("first");
    controller.abort();
    await expect(reader.read()).rejects.toMatchObject({ name: "AbortError" });
  } finally {
    cluster.close();
    http.close().closeAllConnections();
  }
  dispatchEvent(new Event("ping"));
  expect(listener).not.toHaveBeenCalled();
});

test("a signal times out", async () => {
  const signal = AbortSignal.timeout(1);
  await new Promise((aborted) => signal.addEventListener("abort", aborted));
  expect(() => signal.throwIfAborted()).toThrow(expect.objectContaining({ name: "TimeoutError" }));
});

test("a channel that is left open does not keep Jest from exiting", async () => {
  const { port1, port2 } = new MessageChannel();
  const message = new Promise((resolve) => {
    port1.onmessage = resolve;
  });
  port2.postMessage(1);
  expect((await message).data).toBe(1);
});
