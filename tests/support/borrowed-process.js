import { existsSync } from "node:fs";
import { eventually } from "./eventually.js";

/** A process that the pool of control planes started, with the `pid` and `kill` of `startProcess`'s result. */
export class BorrowedProcess {
  #killed;

  constructor(pid) {
    this.pid = pid;
  }

  /** Whether `process` is a borrowed one that has not been killed, and so can go back. */
  static isIntact(process) {
    return process instanceof BorrowedProcess && !process.#killed;
  }

  kill() {
    if (!this.#killed) {
      process.kill(this.pid, "SIGKILL");
      this.#killed = eventually(() => !existsSync(`/proc/${this.pid}`));
    }
    return this.#killed;
  }
}
