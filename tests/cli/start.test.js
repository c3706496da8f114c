import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { findKubectl } from "../../scripts/tools/kube.js";
import { eventually } from "../support/eventually.js";
import { root, startProcess, temporaryFolder } from "../support/processes.js";
import { ask, clusterInfo, openSocket, runCommand, startCommand } from "./command.js";

const folder = temporaryFolder();
const NO_KUBECTL = { PATH: folder };
const NO_CONFIG = { PATH: dirname(await findKubectl()), KUBECONFIG: join(folder, "none") };

async function assertOneLine(args, env, ...patterns) {
  const { code, output } = await runCommand(args, env);
  assert.match(output, /^kubetide: [^\n]+\n$/);
  for (const pattern of patterns) assert.match(output, pattern);
  assert.equal(code, 1);
}

/** Holds a port, and hangs up on whoever connects. */
async function holdPort(t) {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  return server.address().port;
}

function writeKubeconfig(name, config) {
  writeFileSync(join(folder, name), JSON.stringify({ apiVersion: "v1", kind: "Config", ...config }));
  return join(folder, name);
}

test("--version prints the package's version", async () => {
  const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  assert.deepEqual(await runCommand(["--version"], NO_KUBECTL), { code: 0, output: `${version}\n` });
});

test("--help and the manual list the same flags", async () => {
  const { code, output } = await runCommand(["--help"], NO_KUBECTL);
  const rows = readFileSync(join(root, "docs/command.md"), "utf8").match(/^\| `-[^|]*/gm);
  assert.equal(code, 0);
  assert.deepEqual(rows.join().match(/--[a-z-]+/g), output.match(/--[a-z-]+/g));
});

for (const [args, pattern] of [
  [["--contxt", "x"], /--contxt.*--help/],
  [["pods"], /'pods'.*--help/],
  [["--port"], /--port.*--help/],
  [["--port", "--demo"], /--port.*--help/],
  [["--port", "70000"], /--port .* 0 to 65535, not "70000"/],
  [["--demo", "--pods", "1e3"], /--pods takes a whole number/],
  [["--demo", "--pods", "100001"], /--pods .* to 100000/],
  [["--pods", "5"], /Add --demo/],
  [["--demo", "--context", "x"], /--demo or --context/],
  [["--context="], /--context is empty/],
  [["-n", ""], /--namespace takes names/],
  [["-n", "a&b"], /--namespace takes names/],
]) {
  test(`the arguments ${JSON.stringify(args)} get one line that names the mistake`, () =>
    assertOneLine(args, NO_KUBECTL, pattern));
}

test("without kubectl, one line points to --demo", () =>
  assertOneLine([], NO_KUBECTL, /kubectl is not on PATH/, /--demo/));

test("without a context, one line points to --demo", () =>
  assertOneLine([], NO_CONFIG, /no context/, /--demo/));

test("a kubeconfig that is missing or damaged gets one line that names it", async () => {
  await assertOneLine(["--kubeconfig", join(folder, "lost")], NO_CONFIG, /cannot read the kubeconfig.*lost/);
  writeFileSync(join(folder, "damaged"), "{{{");
  await assertOneLine(
    ["--kubeconfig", join(folder, "damaged")],
    NO_CONFIG,
    /cannot read the kubeconfig.*damaged/,
  );
});

test("an unknown context gets one line with the known ones", async () => {
  const contexts = ["prod", "staging"].map((name) => ({ name, context: { cluster: name } }));
  const KUBECONFIG = writeKubeconfig("two", { contexts });
  await assertOneLine(["--context", "prd"], { ...NO_CONFIG, KUBECONFIG }, /no context "prd".*prod, staging/);
  await assertOneLine([], { ...NO_CONFIG, KUBECONFIG }, /no context is current.*prod, staging/);
});

test("a context whose cluster is missing gets one line, and no default server is tried", async (t) => {
  const KUBECONFIG = writeKubeconfig("bare", { contexts: [{ name: "c", context: { cluster: "gone" } }] });
  const env = { ...NO_CONFIG, KUBECONFIG, KUBERNETES_MASTER: `http://127.0.0.1:${await holdPort(t)}` };
  await assertOneLine(["--context=c"], env, /cluster "gone", for which the kubeconfig has no server/);
});

test("a context that kubectl rejects is named, with every line of kubectl's reason", async (t) => {
  const KUBECONFIG = writeKubeconfig("keyless", {
    clusters: [{ name: "c", cluster: { server: `https://127.0.0.1:${await holdPort(t)}` } }],
    users: [{ name: "me", user: { "client-certificate": "lost.crt", "client-key": "lost.key" } }],
    contexts: [{ name: "c", context: { cluster: "c", user: "me" } }],
  });
  const { code, output } = await runCommand(["--context=c"], { ...NO_CONFIG, KUBECONFIG });
  assert.match(output, /^kubetide: cannot use context "c": .*lost\.crt.*lost\.key/s);
  assert.equal(code, 1);
});

test("an unreachable cluster gets one line that points to --demo", async (t) => {
  const port = await holdPort(t);
  const KUBECONFIG = writeKubeconfig("down", {
    clusters: [{ name: "down", cluster: { server: `https://127.0.0.1:${port}` } }],
    users: [{ name: "me", user: { token: "unused" } }],
    contexts: [{ name: "down", context: { cluster: "down", user: "me" } }],
    "current-context": "down",
  });
  await assertOneLine([], { ...NO_CONFIG, KUBECONFIG }, /context "down"/, /--demo/);
});

test("a server behind a path prefix is reached, even if it forbids /version", async (t) => {
  const server = createHttpServer(({ url }, response) => {
    const status = url.startsWith("/k8s/clusters/c/") ? (url.includes("/version") ? 403 : 200) : 404;
    response.writeHead(status, { "access-control-allow-origin": "*" }).end(url);
  });
  t.after(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const KUBECONFIG = writeKubeconfig("prefixed", {
    clusters: [
      { name: "c", cluster: { server: `http://127.0.0.1:${server.address().port}/k8s/clusters/c` } },
    ],
    contexts: [{ name: "c", context: { cluster: "c" } }],
    "current-context": "c",
  });
  const command = await startCommand(["--no-open", "--port=0"], { ...NO_CONFIG, KUBECONFIG });
  t.after(() => command.kill("SIGTERM"));
  const { body, headers } = await ask(command.origin, "/api/v1/pods?limit=1");
  assert.equal(body, "/k8s/clusters/c/api/v1/pods?limit=1");
  assert.equal(headers["access-control-allow-origin"], undefined);
});

test("a gateway may hide /version, but one that gives a web page gets one line", async (t) => {
  const server = createHttpServer(({ url }, response) => {
    const type = url.startsWith("/portal") ? "text/html" : "application/json";
    response.writeHead(url === "/version" ? 404 : 200, { "content-type": type }).end("{}");
  });
  t.after(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const paths = Object.entries({ strict: "", portal: "/portal" });
  const origin = `http://127.0.0.1:${server.address().port}`;
  const KUBECONFIG = writeKubeconfig("gateways", {
    clusters: paths.map(([name, path]) => ({ name, cluster: { server: origin + path } })),
    contexts: paths.map(([name]) => ({ name, context: { cluster: name } })),
  });
  const env = { ...NO_CONFIG, KUBECONFIG };
  const command = await startCommand(["--no-open", "--port=0", "--context=strict"], env);
  t.after(() => command.kill("SIGTERM"));
  assert.equal((await ask(command.origin, "/api/v1/pods")).status, 200);
  await assertOneLine(["--context=portal"], env, /answers with a web page/);
});

test("a busy port gets one line", async (t) => {
  const port = await holdPort(t);
  await assertOneLine(
    ["--demo", "--no-open", `--port=${port}`],
    NO_KUBECTL,
    new RegExp(`port ${port} is in use`),
  );
});

test("with no --port, a second command takes another port", async (t) => {
  const first = await startCommand(["--demo", "--no-open"], NO_KUBECTL);
  t.after(() => first.kill());
  const second = await startCommand(["--demo", "--no-open"], NO_KUBECTL);
  t.after(() => second.kill());
  assert.notEqual(second.origin, first.origin);
  assert.equal((await ask(second.origin, "/")).status, 200);
});

test("the browser is opened at the URL that is printed", async (t) => {
  const [BROWSER, record] = [join(folder, "browser"), join(folder, "opened")];
  writeFileSync(BROWSER, `#!/bin/sh\nprintf %s "$1" > "${record}"\n`, { mode: 0o755 });
  const command = await startCommand(["--demo", "--port=0", "-n", "a,b"], { ...NO_KUBECTL, BROWSER });
  t.after(() => command.kill());
  assert.equal(command.url, `${command.origin}/?namespace=a,b`);
  await eventually(() => assert.equal(readFileSync(record, "utf8"), command.url));
});

test("the demo needs no kubectl and no browser, has the size asked for, and is behind the guard", async (t) => {
  const command = await startCommand(["--demo", "--port=0", "--pods=700"], { ...NO_KUBECTL, BROWSER: "" });
  t.after(() => command.kill());
  const info = await clusterInfo(command.origin);
  const { url } = info.contexts[1];
  assert.deepEqual(info, {
    demo: true,
    contexts: [
      { name: "demo", url: info.contexts[0].url, server: "demo" },
      { name: "demo-small", url, server: "demo-small" },
    ],
  });
  const small = JSON.parse((await ask(command.origin, `${url}/api/v1/pods`)).body).items;
  assert.ok(small.length > 0 && small.length < 50, `${small.length} pods`);
  const { items } = JSON.parse((await ask(command.origin, "/api/v1/pods")).body);
  // Deployments are rolling, so a few pods come and go.
  assert.ok(Math.abs(items.length - 700) < 35, `${items.length} pods`);

  const { socket, messages } = await openSocket(command.origin, "/api/v1/pods?watch=1");
  await eventually(() => messages.some((event) => event.type === "MODIFIED"));
  socket.terminate();
  assert.equal((await ask(command.origin, "/api/v1/pods", { method: "DELETE" })).status, 405);
  assert.equal((await openSocket(command.origin, "/api/v1/pods?watch=1", { origin: "null" })).status, 403);
});

test("npm start runs the demo unless a cluster is named", async (t) => {
  const start = (args) => {
    const env = {
      ...process.env,
      KUBECONFIG: NO_CONFIG.KUBECONFIG,
      PATH: `${NO_CONFIG.PATH}:${process.env.PATH}`,
    };
    const running = startProcess("npm", ["start", "--", "--no-open", "--port=0", ...args], {
      cwd: root,
      env,
    });
    t.after(() => running.kill());
    return running;
  };
  const demo = start(["--pods", "10"]);
  await demo.until(() => demo.output().includes("a demo cluster at http://127.0.0.1:"));
  const real = start(["--context", "prod"]);
  assert.equal((await real.ended()).code, 1);
  assert.match(real.output(), /kubetide: the kubeconfig has no context/);
});
