// Runs `kubectl proxy` where no web page can reach it, and no longer than this process.
import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CommandError, sentences } from "./error.js";
import { causeOf, whenEnded } from "./kubectl.js";

export interface KubectlProxy {
  address: { socketPath: string } | { host: string; port: number };
  /** The Host that requests must carry. */
  host: string;
  /** Resolves, with the exit code or the signal, when kubectl has ended. */
  ended: Promise<number | string>;
  /** Calls back with what a login plugin writes for the user, as it comes. */
  onPluginText(listener: (text: string) => void): void;
  stop(): void;
}

/** kubectl found no credentials, and asked for a name and a password. API servers accept neither. */
export class NoCredentials extends Error {}

/**
 * kubectl's own log, which shares stderr with the plugin. It has an entry for every request that fails
 * or breaks off. Plugins may log in the same format, so the name of the source file decides.
 */
const KUBECTL_LOG = new RegExp(
  [
    String.raw`[EWI]\d{4} [\d:.]+ +\d+ (proxy|proxy_server|upgradeaware|reverseproxy|exec|cert_rotation)\.go:\d+\]`,
    // Only the entry for a missing plugin has several lines, and then no plugin is writing.
    String.raw`(.* executable .* not found\n[^]*|.*\n?)|\d{4}/\d\d/\d\d [\d:]+ http(util)?: .*\n?`,
  ].join(""),
  "g",
);

const running = new Set<() => void>();
process.once("exit", () => {
  for (const stop of running) stop();
});

/** Node on Windows cannot connect to a unix socket, so there the proxy gets a port and a secret Host. */
export async function startProxy(flags: string[], platform = process.platform): Promise<KubectlProxy> {
  const folder = platform === "win32" ? undefined : privateFolder();
  const socketPath = folder && join(folder, "proxy");
  const host = randomBytes(16).toString("hex");
  const args = [
    ...flags,
    "proxy",
    ...(socketPath ? [`--unix-socket=${socketPath}`] : ["--address=127.0.0.1", "--port=0"]),
    `--accept-hosts=^${host}$`,
    "--reject-methods=^(POST|PUT|PATCH|DELETE)$",
    // Some servers, such as Rancher's, have a path in their URL.
    "--append-server-path",
  ];
  // A login plugin may ask for a password whenever its token expires, so kubectl keeps the keyboard.
  const child = spawn("kubectl", args, { stdio: ["inherit", "pipe", "pipe"], windowsHide: true });
  const stop = endWithThisProcess(child, folder);
  const ended = whenEnded(child).finally(stop);

  let [output, errors] = ["", ""];
  const keepErrors = (text: string) => {
    errors += text;
  };
  child.stderr.setEncoding("utf8").on("data", keepErrors);
  const where = await new Promise<string>((resolve, reject) => {
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      const [, address] = /^Starting to serve on (.*)\n/m.exec(output) ?? [];
      if (address) resolve(address);
      else if (output.includes("Please enter Username")) {
        stop();
        reject(new NoCredentials());
      }
    });
    ended.then(
      (end) => reject(new CommandError(sentences(`kubectl proxy did not start: ${causeOf(errors, end)}`))),
      reject,
    );
  });
  child.stderr.off("data", keepErrors);

  return {
    address: socketPath ? { socketPath } : { host: "127.0.0.1", port: Number(where.split(":").pop()) },
    host,
    ended,
    onPluginText(listener) {
      child.stderr.on("data", (text: string) => {
        const rest = text.replace(KUBECTL_LOG, "");
        if (rest) listener(rest);
      });
    },
    stop,
  };
}

/** A new folder that only this user may enter, with a path short enough for a socket (104 bytes). */
function privateFolder(): string {
  const parent = Buffer.byteLength(tmpdir()) < 80 ? tmpdir() : "/tmp";
  try {
    return mkdtempSync(join(parent, "kubetide-"));
  } catch {
    throw new CommandError(
      `cannot make a folder in ${parent}. Set TMPDIR to a folder that you can write to.`,
    );
  }
}

/** Returns a function that ends the child and removes its folder sooner. */
function endWithThisProcess(child: ChildProcess, folder: string | undefined): () => void {
  // No handler runs on SIGKILL or an abort, but the pipe to this shell closes. Windows needs no such
  // help: there Node's children belong to a job that ends with it.
  const script = 'read -r line; kill -9 "$1"; rm -rf "$2"';
  const reaper =
    folder && child.pid
      ? spawn("/bin/sh", ["-c", script, "kubetide-reaper", String(child.pid), folder], {
          detached: true,
          stdio: ["pipe", "ignore", "ignore"],
          env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
        }).on("error", () => {})
      : undefined;
  const stop = () => {
    running.delete(stop);
    reaper?.kill("SIGKILL");
    if (child.pid) child.kill("SIGKILL");
    if (folder) rmSync(folder, { recursive: true, force: true });
  };
  running.add(stop);
  return stop;
}
