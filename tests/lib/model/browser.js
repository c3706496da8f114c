// The locks and channels that the model's tabs share. A tab can hang: it then hears nothing, and says nothing.
import "fake-indexeddb/auto";
import { acrossTabs } from "kubetide/tabs";

export class Browser {
  #channels = new Set();
  /** By name: the holder, and then those that wait. */
  #queues = new Map();
  /** Messages and grants that have yet to arrive. */
  inFlight = 0;

  get isIdle() {
    return this.#channels.size === 0 && [...this.#queues.values()].every((queue) => queue.length === 0);
  }

  get channelNames() {
    return [...this.#channels].map(({ name }) => name);
  }

  /** Gives a tab with `share`, `hang()` and `wake()`. */
  openTab(key) {
    let held;
    const later = (work) => {
      this.inFlight++;
      setImmediate(() => {
        this.inFlight--;
        if (held) held.push(work);
        else work();
      });
    };
    const tab = { later, hang: () => (held ??= []) };
    tab.wake = () => {
      const waiting = held ?? [];
      held = undefined;
      for (const work of waiting) work();
    };
    const navigator = { locks: { request: (...args) => this.#request(tab, ...args) } };
    Object.defineProperty(globalThis, "navigator", { value: navigator, configurable: true });
    globalThis.BroadcastChannel = this.#channelOf(tab);
    return Object.assign(tab, { share: acrossTabs({ key }) });
  }

  #channelOf(tab) {
    const channels = this.#channels;
    return class {
      tab = tab;

      constructor(name) {
        this.name = name;
        channels.add(this);
      }

      postMessage(message) {
        if (!channels.has(this)) throw new Error("the channel is closed");
        const data = structuredClone(message);
        const others = [...channels].filter((other) => other !== this && other.name === this.name);
        for (const other of others)
          tab.later(() => other.tab.later(() => channels.has(other) && other.onmessage?.({ data })));
      }

      close() {
        channels.delete(this);
      }
    };
  }

  #request(tab, name, { signal, steal }, granted) {
    if (!this.#queues.has(name)) this.#queues.set(name, []);
    const queue = this.#queues.get(name);
    return new Promise((resolve, reject) => {
      const leave = () => {
        const place = queue.indexOf(request);
        if (place >= 0) queue.splice(place, 1);
        if (place === 0) queue[0]?.grant();
      };
      const request = {
        grant() {
          request.isGranted = true;
          tab.later(async () => {
            await granted();
            resolve();
            tab.later(leave);
          });
        },
        lose: () => tab.later(() => reject(new DOMException("stolen", "AbortError"))),
      };
      signal?.addEventListener("abort", () => request.isGranted || reject(signal.reason, leave()));
      if (steal) queue.splice(0, 1, request)[0]?.lose();
      else queue.push(request);
      if (queue[0] === request) request.grant();
    });
  }
}
