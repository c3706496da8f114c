import { whenAborted } from "../abort.js";

/** Lets a few in at a time, in the order of their arrival. */
export class Gate {
  #room: number;
  readonly #waiting = new Set<() => void>();

  constructor(room: number) {
    this.#room = room;
  }

  get hasRoom(): boolean {
    return this.#room > 0;
  }

  /** Resolves with a function that leaves. Aborting `signal` leaves too, or gives up the wait. */
  enter(signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      let inside = false;
      const admit = (): void => {
        this.#waiting.delete(admit);
        this.#room--;
        inside = true;
        resolve(leave);
      };
      const leave = (): void => {
        if (this.#waiting.delete(admit)) reject(signal.reason);
        if (!inside) return;
        inside = false;
        this.#room++;
        const [next] = this.#waiting;
        next?.();
      };
      if (this.hasRoom) admit();
      else this.#waiting.add(admit);
      whenAborted(signal, leave);
    });
  }
}
