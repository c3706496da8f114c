import { setTimeout as sleep } from "node:timers/promises";

/**
 * Calls `check` until it passes, and resolves with its result. It passes unless it throws, or returns
 * `false` or `null`; so it may hold assertions, and `undefined` is a pass. Past the deadline, rejects with
 * the last failure.
 *
 *     await eventually(() => assert.equal(watch.size, 3));
 *     await eventually(() => watch.status.state === "live", { timeoutMs: 60_000 });
 */
export async function eventually(check, { timeoutMs = 30_000, intervalMs = 50 } = {}) {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const last = performance.now() >= deadline;
    try {
      const result = await check();
      if (result !== false && result !== null) return result;
      throw new Error(`still ${result} after ${timeoutMs} ms: ${check}`);
    } catch (error) {
      if (last) throw error;
    }
    await sleep(intervalMs);
  }
}
