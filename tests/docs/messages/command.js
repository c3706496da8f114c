import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { findKubectl } from "../../../scripts/tools/kube.js";
import { ask, runCommand, spawnOnTerminal, startCommand, whenServing } from "../../cli/command.js";
import { adminKubeconfig } from "../../cli/kubeconfig.js";
import { startControlPlane } from "../../support/control-plane.js";
import { eventually } from "../../support/eventually.js";
import { temporaryFolder } from "../../support/processes.js";

const QUIET = ["--no-open", "--port=0"];
const PODS = "/api/v1/pods";

/** Holds a port, and hangs up on whoever connects. */
async function holdPort(t) {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  return server.address().port;
}

/** A cause that runs the command with one context, "down", which is not current and whose server hangs up. */
const withDeadContext = (args) => async (t) => {
  const KUBECONFIG = join(temporaryFolder(), "kubeconfig");
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "down", cluster: { server: `https://127.0.0.1:${await holdPort(t)}` } }],
    users: [{ name: "me", user: { token: "unused" } }],
    contexts: [{ name: "down", context: { cluster: "down", user: "me" } }],
  };
  writeFileSync(KUBECONFIG, JSON.stringify(config));
  return (await runCommand([...QUIET, ...args], { KUBECONFIG, PATH: dirname(await findKubectl()) })).output;
};

/** A cause that sends one request to the command, and gives the answer. */
const answerTo = (options) => async (t) => {
  const command = await startCommand(["--demo", "--pods=1", ...QUIET]);
  t.after(() => command.kill());
  return (await ask(command.origin, PODS, options)).body;
};

/** A stand-in login plugin gives a short-lived token, and the next time asks a question that nobody answers. */
async function withPluginAsking(t) {
  const plane = await startControlPlane();
  t.after(() => plane.stop());
  const plugin = join(temporaryFolder(), "tidepool-login");
  const apiVersion = "client.authentication.k8s.io/v1";
  const status = { token: plane.users.admin.token, expirationTimestamp: "%s" };
  const script = `#!/bin/sh
    [ -e "$0.asks" ] && { printf "Password: " >&2; read -r word; }
    printf '${JSON.stringify({ apiVersion, kind: "ExecCredential", status })}' "$(date -u -d "+4 seconds" +%FT%TZ)"`;
  writeFileSync(plugin, script, { mode: 0o755 });
  const KUBECONFIG = adminKubeconfig(plane, (config) => {
    config.users[0].user = { exec: { apiVersion, command: plugin, interactiveMode: "IfAvailable" } };
  });
  const terminal = spawnOnTerminal(QUIET, {
    KUBECONFIG,
    PATH: `${dirname(plane.kubectlPath)}:${process.env.PATH}`,
  });
  t.after(() => terminal.kill());
  const { origin } = await whenServing(terminal);
  writeFileSync(`${plugin}.asks`, "");
  return eventually(async () => {
    const { status, body } = await ask(origin, PODS, { signal: AbortSignal.timeout(20_000) });
    return status !== 200 && body;
  });
}

export const command = {
  "kubectl is not installed": async () => (await runCommand(QUIET, { PATH: temporaryFolder() })).output,
  "no context is current": withDeadContext([]),
  "the context is misspelt": withDeadContext(["--context=dwon"]),
  "the cluster is down": withDeadContext(["--context=down"]),
  "a login plugin asks a question": withPluginAsking,
  "the port is taken": async (t) =>
    (await runCommand(["--demo", "--no-open", `--port=${await holdPort(t)}`])).output,
  "the page has another origin": answerTo({ headers: { origin: "http://localhost:5173" } }),
  "the page is opened by another name": answerTo({ headers: { host: "laptop.test" } }),
  "the page writes": answerTo({ method: "POST" }),
};
