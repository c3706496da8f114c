// Notices a proxy that holds a watch's reply back until it ends. Nothing is lost then, but every change is late.
import type { Settings } from "../options/connect.js";

/** A reply that came whole within this time was not streamed. */
const AT_ONCE_MS = 100;
/** A shorter watch says nothing about a proxy. */
const LEAST_WATCH_MS = 3000;

/** When the parts of a watch's reply came, in epoch milliseconds. */
export interface Arrivals {
  sent: number;
  head: number;
  firstData: number;
  end: number;
}

/** One for each cluster. It warns once. */
export class BufferingCheck {
  /** Watches in a row whose changes all came with their end. */
  #suspects = 0;
  #hasWarned = false;

  constructor(private readonly settings: Settings) {}

  /** To be called for each watch by fetch that brought changes and then ended. */
  watched({ sent, head, firstData, end }: Arrivals): void {
    if (this.#hasWarned || end - sent < LEAST_WATCH_MS) return;
    this.#suspects = end - firstData < AT_ONCE_MS ? this.#suspects + 1 : 0;
    // One change may fall at the very end by chance, but then the headers came long before it.
    this.#hasWarned = this.#suspects >= (end - head < AT_ONCE_MS ? 1 : 2);
    if (!this.#hasWarned) return;
    const { url, log } = this.settings;
    const message = `a proxy on the way to ${url} buffers watches, so changes come up to ${Math.round((end - sent) / 1000)} s late. Turn its buffering off, or pass \`transport: "websocket"\`.`;
    if (log) log("warn", "transport", message);
    else console.warn(`kubetide: ${message}`);
  }
}
