// The command on a pseudo-terminal, with stand-in login plugins, against the real kubectl and API server.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { startControlPlane } from "../support/control-plane.js";
import { eventually } from "../support/eventually.js";
import { startLink } from "../support/link.js";
import { temporaryFolder } from "../support/processes.js";
import { ask, clusterInfo, open, openSocket, spawnOnTerminal, whenServing } from "./command.js";
import { addContext, adminKubeconfig, editKubeconfig } from "./kubeconfig.js";

const PODS = "/api/v1/namespaces/default/pods";
const ACCOUNTS = "/api/v1/namespaces/default/serviceaccounts";
const apiVersion = "client.authentication.k8s.io/v1";
const ASK_PASSWORD = 'printf "Password: " >&2; read -r word; [ "$word" = "$password" ] || exit 1';
let plane;

before(async () => {
  plane = await startControlPlane();
  const group = "--group=system:serviceaccounts";
  await plane.kubectl(["create", "clusterrolebinding", "accounts", "--clusterrole=cluster-admin", group]);
});

after(() => plane?.stop());

/** A token that the server can be made to refuse. It remembers a good one for ten seconds more. */
async function revocableToken() {
  const name = randomUUID();
  await plane.request("POST", ACCOUNTS, { metadata: { name } });
  const { status } = await plane.request("POST", `${ACCOUNTS}/${name}/token`, { spec: {} });
  return { token: status.token, revoke: () => plane.request("DELETE", `${ACCOUNTS}/${name}`) };
}

/**
 * A user whose plugin runs the shell text `work`, and then gives the token that `set("token", …)` last
 * stored. `work` runs in the plugin's folder, and may set `lifetime` in seconds.
 */
function standInPlugin(work, exec = {}) {
  const folder = temporaryFolder();
  const set = (name, value) => writeFileSync(join(folder, name), value);
  const command = join(folder, "tidepool-login");
  const credential = {
    apiVersion,
    kind: "ExecCredential",
    status: { token: "%s", expirationTimestamp: "%s" },
  };
  const script = `#!/bin/sh
    cd "${folder}"; echo >> runs; lifetime=3600; password=sesame
    ${work}
    printf '${JSON.stringify(credential)}' "$(cat token)" "$(date -u -d "+$lifetime seconds" +%FT%TZ)"`;
  writeFileSync(command, script, { mode: 0o755 });
  set("token", plane.users.admin.token);
  return {
    user: { exec: { apiVersion, command, interactiveMode: "IfAvailable", ...exec } },
    set,
    runs: () => readFileSync(join(folder, "runs")).length,
  };
}

const serverUrl = () =>
  JSON.parse(readFileSync(plane.users.admin.kubeconfig, "utf8")).clusters[0].cluster.server;

function kubeconfigFor(user) {
  return adminKubeconfig(plane, (config) => {
    config.users[0].user = user;
  });
}

function spawn(t, KUBECONFIG, args = []) {
  const PATH = `${dirname(plane.kubectlPath)}:${process.env.PATH}`;
  const terminal = spawnOnTerminal(["--no-open", "--port=0", ...args], { KUBECONFIG, PATH });
  t.after(() => terminal.kill());
  return terminal;
}

const shows = (terminal, pattern) =>
  terminal.until(() => pattern.test(terminal.output()), { timeoutMs: 40_000 });
const statusOf = async (origin, prefix = "") => (await ask(origin, prefix + PODS)).status;
const comesTo = (status, origin) => eventually(async () => assert.equal(await statusOf(origin), status));

async function assertFails(terminal, ...patterns) {
  assert.equal((await terminal.ended()).code, 1);
  for (const pattern of patterns) assert.match(terminal.output(), pattern);
}

// Several tests wait for a token to expire, so they wait together.
describe("logging in", { concurrency: 8, timeout: 180_000 }, () => {
  test("a new token in the kubeconfig replaces one that is refused", async (t) => {
    const { token, revoke } = await revocableToken();
    const kubeconfig = kubeconfigFor({ token });
    const command = await whenServing(spawn(t, kubeconfig));
    await revoke();
    await comesTo(401, command.origin);
    const good = readFileSync(kubeconfigFor({ token: plane.users.admin.token }), "utf8");
    writeFileSync(kubeconfig, good.slice(0, 50));
    assert.equal(await statusOf(command.origin), 401);
    writeFileSync(kubeconfig, good);
    await eventually(async () => {
      const { status, socket } = await openSocket(command.origin, `${PODS}?watch=1`);
      socket?.terminate();
      assert.equal(status, 101);
    });
    assert.equal(await statusOf(command.origin), 200);
    assert.ok(![token, plane.users.admin.token].some((secret) => command.output().includes(secret)));
  });

  test("a plugin asks again when its token is refused, and the request that waited succeeds", async (t) => {
    const { token, revoke } = await revocableToken();
    const plugin = standInPlugin(`[ -e again ] && { ${ASK_PASSWORD}; }`);
    plugin.set("token", token);
    const command = await whenServing(spawn(t, kubeconfigFor(plugin.user)));
    plugin.set("again", "");
    plugin.set("token", plane.users.admin.token);
    await revoke();
    const typed = shows(command, /Password: $/).then(() => command.type("sesame\n"));
    const statuses = new Set();
    await eventually(async () => statuses.add(await statusOf(command.origin)) && plugin.runs() === 2);
    await typed;
    assert.deepEqual([...statuses], [200]);
  });

  test("a plugin asks again when its token expires, and the page is sent to the terminal", async (t) => {
    const plugin = standInPlugin(`[ -e again ] && { ${ASK_PASSWORD}; } || lifetime=4`);
    const command = await whenServing(spawn(t, kubeconfigFor(plugin.user)));
    plugin.set("again", "");
    await eventually(async () => {
      const { status, body } = await ask(command.origin, PODS, { signal: AbortSignal.timeout(20_000) });
      assert.equal(status, 503);
      assert.match(JSON.parse(body).message, /"test" is waiting for its login plugin\. Look at the terminal/);
    });
    assert.match(command.output(), /the login plugin of context "test" says:\r\nPassword: $/);
    command.type("sesame\n");
    await comesTo(200, command.origin);
  });

  test("a plugin that fails later gives the page its cure, runs seldom, and is tried again", async (t) => {
    const cure = 'echo "Please run: tidepool auth login" >&2; exit 1';
    const plugin = standInPlugin(`[ -s expired ] && { ${cure}; }; lifetime=3`);
    const command = await whenServing(spawn(t, kubeconfigFor(plugin.user)));
    plugin.set("expired", "yes");
    await comesTo(503, command.origin);
    const runs = plugin.runs();
    for (let count = 0; count < 20; count++) {
      const { message } = JSON.parse((await ask(command.origin, PODS)).body);
      assert.match(message, /^cannot log in to context "test": .*Please run: tidepool auth login$/s);
    }
    assert.ok(plugin.runs() - runs < 4, `${plugin.runs() - runs} runs`);
    plugin.set("expired", "");
    await comesTo(200, command.origin);
  });

  test("a prompt with no line end shows, and the user logs in once", async (t) => {
    const plugin = standInPlugin(ASK_PASSWORD, { interactiveMode: "Always" });
    const terminal = spawn(t, kubeconfigFor(plugin.user));
    await shows(terminal, /^Password: $/);
    terminal.type("sesame\n");
    const { origin } = await whenServing(terminal);
    assert.deepEqual([await statusOf(origin), plugin.runs()], [200, 1]);
    terminal.type("\x03");
    assert.equal((await terminal.ended()).code, 0);
  });

  test("a plugin may open the terminal itself, and hide what is typed", async (t) => {
    const plugin = standInPlugin(`{ stty -echo; ${ASK_PASSWORD}; stty echo; } </dev/tty 2>/dev/tty`);
    const terminal = spawn(t, kubeconfigFor(plugin.user));
    await shows(terminal, /^Password: $/);
    terminal.type("sesame\n");
    assert.equal(await statusOf((await whenServing(terminal)).origin), 200);
    assert.doesNotMatch(terminal.output(), /sesame/);
  });

  test("the plugins of two contexts ask in turn, each under its name", async (t) => {
    const kubeconfig = adminKubeconfig(plane, (config) => {
      for (const name of ["east", "west"]) {
        addContext(config, name, standInPlugin(`password=${name}; ${ASK_PASSWORD}`).user);
      }
    });
    const contexts = ["east", "west", "test"].map((name) => `--context=${name}`);
    const command = await whenServing(spawn(t, kubeconfig, contexts));
    const [east, west] = (await clusterInfo(command.origin)).contexts.map(({ url }) => url);
    const first = statusOf(command.origin, east);
    await shows(command, /"east" says:\r\nPassword: $/);
    assert.deepEqual([await statusOf(command.origin, west), await first], [503, 503]);
    assert.doesNotMatch(command.output(), /"west"/);
    command.type("east\n");
    await shows(command, /"west" says:\r\nPassword: $/);
    command.type("west\n");
    assert.deepEqual(
      [await statusOf(command.origin, east), await statusOf(command.origin, west)],
      [200, 200],
    );
  });

  test("kubectl's log of broken watches and failed requests stays off the terminal", async (t) => {
    const link = await startLink(Number(new URL(serverUrl()).port));
    t.after(() => link.close());
    const kubeconfig = editKubeconfig(
      kubeconfigFor(standInPlugin("").user),
      ({ clusters: [{ cluster }] }) => {
        cluster.server = `https://127.0.0.1:${link.port}`;
      },
    );
    const command = await whenServing(spawn(t, kubeconfig));
    (await open(command.origin, `${PODS}?watch=1`)).destroy();
    const broken = assert.rejects(text(await open(command.origin, `${PODS}?watch=1`)));
    link.close();
    await broken;
    assert.equal(await statusOf(command.origin), 500);
    command.type("\x03");
    await command.ended();
    assert.match(command.output(), /^kubetide shows .*\r\nPress Ctrl-C to stop\.\r\n\^C$/);
  });

  test("a plugin that is not installed gets the kubeconfig's hint, whole and once", async (t) => {
    const installHint = "Install it with:\n  tidepool components install login";
    const { user } = standInPlugin("", { command: "tidepool-not-installed", installHint });
    const terminal = spawn(t, kubeconfigFor(user));
    await assertFails(terminal, /^kubetide: .*tidepool-not-installed not found/);
    assert.equal(terminal.output().split(installHint.replace("\n", "\r\n")).length, 2);
  });

  test("a failing plugin's cure is shown, even if it is written like kubectl's own output", async (t) => {
    const lines = [
      "error: your session has expired",
      "E0102 03:04:05.678901    4242 cred.go:145] print credential failed",
      "Please run:",
      "  $ tidepool auth login",
    ];
    const plugin = standInPlugin(`printf '%s\\n' '${lines.join("' '")}' >&2; exit 1`);
    const terminal = spawn(t, kubeconfigFor(plugin.user));
    await assertFails(terminal, /\nkubetide: cannot log in to context "test": .*exit code 1/);
    assert.ok(terminal.output().startsWith(lines.join("\r\n")), terminal.output());
  });

  test("a context with no credentials ends at once, and says what is missing", {
    timeout: 60_000,
  }, async (t) => {
    for (const [change, pattern] of [
      [(config) => config.users.pop(), /names the user "admin", who is not in the kubeconfig/],
      [(config) => delete config.users[0].user.token, /names the user "admin", who has no credentials/],
      [(config) => delete config.contexts[0].context.user, /context "test" names no user/],
    ]) {
      const terminal = spawn(t, adminKubeconfig(plane, change));
      await assertFails(terminal, /^kubetide: [^\n]+\n$/, pattern, /set-credentials/);
    }
  });

  test("a file of KUBECONFIG that does not exist is named, if anything is missing", async (t) => {
    const lost = join(temporaryFolder(), "lost");
    const named = new RegExp(`There is no file ${lost}, which KUBECONFIG names`);
    await assertFails(spawn(t, lost), /no context/, named);
    await assertFails(spawn(t, `${lost}:${adminKubeconfig(plane, (config) => config.users.pop())}`), named);
    const { origin } = await whenServing(spawn(t, `${lost}:${plane.users.admin.kubeconfig}`));
    assert.equal(await statusOf(origin), 200);
  });

  test("a new token in a file that the kubeconfig names replaces one that lacks a right", async (t) => {
    const kubeconfig = kubeconfigFor({ tokenFile: "tokens/mine" });
    const file = join(dirname(kubeconfig), "tokens/mine");
    mkdirSync(dirname(file));
    writeFileSync(file, plane.users.alice.token);
    const { origin } = await whenServing(spawn(t, kubeconfig));
    assert.equal(await statusOf(origin), 403);
    writeFileSync(file, plane.users.admin.token);
    await comesTo(200, origin);
  });

  test("WebSockets go through proxy-url, and a cluster that has moved is followed", async (t) => {
    const server = serverUrl();
    const [proxy, wall] = [createServer(), createServer()];
    const tunnels = [];
    let direct = 0;
    proxy.on("connect", (_, socket) => {
      tunnels.push(socket);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(socket, connect(new URL(server).port, "127.0.0.1"), socket, () => {});
    });
    wall.on("connection", (socket) => {
      direct++;
      socket.destroy();
    });
    for (const each of [proxy, wall]) {
      await once(each.listen(0, "127.0.0.1"), "listening");
      t.after(() => each.close());
    }
    const kubeconfig = adminKubeconfig(plane, ({ clusters: [{ cluster }] }) => {
      cluster.server = `https://127.0.0.1:${wall.address().port}`;
      cluster["proxy-url"] = `http://127.0.0.1:${proxy.address().port}`;
    });
    const { origin } = await whenServing(spawn(t, kubeconfig));
    const { status, socket, messages } = await openSocket(origin, "/api/v1/namespaces?watch=1");
    assert.deepEqual([status, direct], [101, 0]);
    await plane.request("POST", "/api/v1/namespaces", { metadata: { name: "proxied" } });
    await eventually(() => messages.some(({ object }) => object.metadata.name === "proxied"));
    socket.terminate();

    proxy.close();
    for (const tunnel of tunnels) tunnel.destroy();
    await comesTo(500, origin);
    editKubeconfig(kubeconfig, ({ clusters: [{ cluster }] }) =>
      Object.assign(cluster, { server, "proxy-url": "" }),
    );
    await comesTo(200, origin);
  });
});
