// What one of `npm test`'s workers keeps between its test files. A worker runs one file at a time, so no two files
// ever share a clipboard or a focus. A file that runs alone gets none of this, and starts its own.
import { startBrowserServer } from "./browser.js";
import { startPlanePool } from "./plane-pool.js";

export class Shared {
  #browser;
  #planes;

  /** The environment for the next file. A browser that has ended is replaced. */
  async env() {
    const child = this.#browser?.process();
    // If Chromium does not start, the files that need it try for themselves, and fail with the reason.
    if (!child || child.exitCode !== null || child.signalCode !== null)
      this.#browser = await startBrowserServer().catch(() => undefined);
    this.#planes ??= await startPlanePool();
    return { KUBETIDE_SHARED_BROWSER: this.#browser?.wsEndpoint(), ...this.#planes.env };
  }

  async stop() {
    await Promise.all([this.#browser?.kill(), this.#planes?.stop()]);
  }
}
