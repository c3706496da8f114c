// Starts kubectl, and reads how it ended.
import { type ChildProcess, spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { CommandError, sentences } from "./error.js";

/** Long enough to read what a program wrote just before it ended. */
const LAST_WORDS_MS = 250;

/**
 * Resolves with the exit code or the signal, once kubectl has ended and its output is read. "close" alone
 * may never come: a login plugin can leave a browser running, which keeps kubectl's stderr open.
 */
export function whenEnded(child: ChildProcess): Promise<number | string> {
  return new Promise((resolve, reject) => {
    child.on("error", (error: NodeJS.ErrnoException) => {
      const what =
        error.code === "ENOENT" ? "is not on PATH. Install it" : `did not start (${error.message})`;
      reject(new CommandError(`kubectl ${what}.`));
    });
    child.once("exit", (code, signal) => {
      const finish = () => resolve(signal ?? code ?? 1);
      child.once("close", finish);
      setTimeout(finish, LAST_WORDS_MS);
    });
  });
}

/** All that kubectl said as it failed, since its cure may be on a later line. */
export function causeOf(stderr: string, end: number | string): string {
  return stderr.trim().replace(/^error: /i, "") || `kubectl ended with code ${end}`;
}

/** Runs a kubectl command that asks the user nothing, and resolves with what it printed. */
export async function runKubectl(args: string[], failure: string): Promise<string> {
  const child = spawn("kubectl", args, { stdio: ["ignore", "pipe", "pipe"], windowsHide: true });
  const [end, output, errors] = await Promise.all([whenEnded(child), text(child.stdout), text(child.stderr)]);
  if (end === 0) return output;
  throw new CommandError(sentences(`${failure}: ${causeOf(errors, end)}`));
}
