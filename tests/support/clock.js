// A fake clock for tests of rates and deadlines, in Node or in a page. It suits the in-memory server, which reads
// the same clock. A real server's time cannot be faked.
import { install } from "@sinonjs/fake-timers";

const FAKED = ["Date", "performance", "setTimeout", "clearTimeout", "setInterval", "clearInterval"];

/** A message, unlike a timer, is neither faked nor throttled in a hidden tab. */
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}

/**
 * Stops time, until `restore()`. `pass(ms)` moves it on in steps of `stepMs`, and after each step awaits `settle`,
 * which by default lets what came due run.
 */
export function fakeClock({ stepMs = 25, settle = nextTask } = {}) {
  const clock = install({ now: Date.now(), toFake: FAKED });
  return {
    async pass(ms) {
      for (let left = ms; left > 0; left -= stepMs) {
        clock.tick(Math.min(stepMs, left));
        await settle();
      }
    },
    restore: () => clock.uninstall(),
  };
}
