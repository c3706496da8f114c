// Runs the built command as a user would, and speaks to it without fetch's limits on paths and headers.
import { execFileSync } from "node:child_process";
import { openSync, writeSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import WebSocket from "ws";
import { root, startProcess, temporaryFolder } from "../support/processes.js";

const COMMAND = join(root, "dist/cli.js");

/** Keeps the command from any cluster that this machine knows, or runs in. */
function environment(env) {
  const HOME = temporaryFolder();
  return { ...process.env, HOME, KUBECONFIG: join(HOME, "none"), KUBERNETES_SERVICE_HOST: undefined, ...env };
}

function spawnCommand(args, env, cwd) {
  return startProcess(process.execPath, [COMMAND, ...args], { env: environment(env), cwd });
}

/** Starts the command on a pseudo-terminal. The result is `startProcess`'s, with `type(text)`. */
export function spawnOnTerminal(args, env) {
  const fifo = join(temporaryFolder(), "keyboard");
  execFileSync("mkfifo", [fifo]);
  const keyboard = openSync(fifo, "r+");
  const line = [process.execPath, COMMAND, ...args]
    .map((word) => `'${word.replaceAll("'", "'\\''")}'`)
    .join(" ");
  const terminal = startProcess("script", ["--quiet", "--return", "--command", `exec ${line}`, "/dev/null"], {
    env: environment({ SHELL: "/bin/sh", ...env }),
    stdio: [keyboard, "pipe", "pipe"],
  });
  return { ...terminal, type: (keys) => writeSync(keyboard, keys) };
}

/** Runs the command to its end. */
export async function runCommand(args, env) {
  const command = spawnCommand(args, env);
  const { code } = await command.ended();
  return { code, output: command.output() };
}

/** Waits for the command's URL. The result is `command`, with `url` and `origin`. */
export async function whenServing(command) {
  const [url] = await command.until(() => /http:\S+(?=\r?\n)/.exec(command.output()));
  return { ...command, url, origin: new URL(url).origin };
}

export function startCommand(args, env, cwd) {
  return whenServing(spawnCommand(args, env, cwd));
}

export async function clusterInfo(origin) {
  return JSON.parse((await ask(origin, "/kubetide.json")).body);
}

/** Resolves with the response as soon as its headers arrive. */
export function open(origin, path, options = {}) {
  return new Promise((resolve, reject) => {
    request(origin, { path, agent: false, ...options }, resolve)
      .on("error", reject)
      .end();
  });
}

export async function ask(origin, path, options) {
  const response = await open(origin, path, options);
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

/** Resolves with `{ status }`, and if that is 101, with the `socket` and its parsed `messages`. */
export function openSocket(origin, path, options) {
  const socket = new WebSocket(origin.replace("http", "ws") + path, options);
  const messages = [];
  socket.on("message", (data) => messages.push(JSON.parse(data)));
  return new Promise((resolve, reject) => {
    socket.on("open", () => resolve({ status: 101, socket, messages })).on("error", reject);
    socket.on("unexpected-response", (_, response) => resolve({ status: response.resume().statusCode }));
  });
}
