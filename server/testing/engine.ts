// The server's wasm, given a clock and promises. The test server and the demo cluster both use it.
import base64 from "../../build/server/inline.js";
import init, { Server } from "../../build/server/kubetide_server.js";

export interface EngineRequest {
  method: string;
  /** The path and the query. */
  target: string;
  accept: string;
  contentType: string;
  body: Uint8Array;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  isWatch: boolean;
  /** The next chunk, or `undefined` after the last. A watch's chunks are whole lines. One call at a time. */
  read(): Promise<Uint8Array | undefined>;
  /** Frees the body, and ends a pending `read`. Safe twice. */
  cancel(): void;
}

/** An object that was written or deleted. */
export interface Change {
  /** Such as "pods" or "deployments.apps". */
  resource: string;
  namespace: string | undefined;
  name: string;
}

interface Head {
  status: number;
  contentType: string;
  retryAfter: number | null;
  isWatch: boolean;
  body: number;
}

/** Past this, `setTimeout` fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

let loading: Promise<unknown> | undefined;

export async function startEngine({ history = 10_000 } = {}): Promise<Engine> {
  loading ??= init({ module_or_path: Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)) });
  await loading;
  return new Engine(new Server(Math.random(), history));
}

function parseChange(text: string): Change {
  const [resource = "", ...key] = text.split("/");
  return { resource, namespace: key.at(-2), name: key.at(-1) ?? "" };
}

export class Engine {
  #server: Server | undefined;
  /** The readers that wait for a watch to have something, by body. */
  readonly #waiting = new Map<number, () => void>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #timerDue: number | undefined;
  #wakeIsDue = false;
  #editListener: ((changes: Change[]) => void) | undefined;

  constructor(server: Server) {
    this.#server = server;
  }

  request({ method, target, accept, contentType, body }: EngineRequest): Reply {
    const handle = () => this.#use().handle(method, target, accept, contentType, body, Date.now());
    const head: Head = JSON.parse(this.edit(handle));
    const headers: Record<string, string> = {
      "content-type": head.contentType,
      "cache-control": "no-cache, private",
    };
    if (head.retryAfter !== null) headers["retry-after"] = String(head.retryAfter);
    return {
      status: head.status,
      headers,
      isWatch: head.isWatch,
      read: () => this.#read(head.body),
      cancel: () => {
        if (this.#server) this.#use().disconnect(head.body);
        this.#release(head.body);
      },
    };
  }

  /** Creates or replaces an object, and returns it as stored, in JSON. */
  apply(object: object, now = Date.now()): string {
    return this.#use().apply(JSON.stringify(object), now);
  }

  /** The stored object of this kind, namespace and name. */
  get<T>(object: object): T | undefined {
    const json = this.#use().get(JSON.stringify(object));
    return json && JSON.parse(json);
  }

  remove(object: object): boolean {
    return this.#use().remove(JSON.stringify(object));
  }

  /**
   * Runs `write` as a client's edit: the listener then hears what it changed. Every request is one. A
   * controller's own `apply` and `remove` are not, so that it is not told what it knows.
   */
  edit<T>(write: () => T): T {
    this.#use().recordChanges();
    try {
      return write();
    } finally {
      const changes = this.#use().takeChanges().map(parseChange);
      this.#editListener?.(changes);
    }
  }

  /** Sets the one listener for edits. */
  onEdit(listener: (changes: Change[]) => void): void {
    this.#editListener = listener;
  }

  bookmark(): void {
    this.#use().bookmark();
  }

  compact(): void {
    this.#use().compact();
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#server?.free();
    this.#server = undefined;
    for (const body of this.#waiting.keys()) this.#release(body);
  }

  /** The server, for a call that may wake watchers or move the next deadline. */
  #use(): Server {
    if (!this.#server) throw new Error("the in-memory server is closed");
    if (!this.#wakeIsDue) {
      this.#wakeIsDue = true;
      // A promise, since fake timers can replace `queueMicrotask`. Writes made in one go share a chunk.
      void Promise.resolve().then(() => this.#wake());
    }
    return this.#server;
  }

  #wake(): void {
    this.#wakeIsDue = false;
    if (!this.#server) return;
    for (const body of this.#server.takeWoken()) this.#release(body);
    const due = this.#server.deadline();
    if (due === this.#timerDue) return;
    clearTimeout(this.#timer);
    this.#timerDue = due;
    if (due === undefined) return;
    const tick = () => {
      this.#timerDue = undefined;
      this.#server && this.#use().tick(Date.now());
    };
    this.#timer = setTimeout(tick, Math.max(0, Math.min(due - Date.now(), LONGEST_TIMER_MS)));
  }

  #release(body: number): void {
    this.#waiting.get(body)?.();
    this.#waiting.delete(body);
  }

  async #read(body: number): Promise<Uint8Array | undefined> {
    for (;;) {
      const chunk = this.#server?.pull(body, Date.now());
      if (chunk?.length !== 0) return chunk;
      await new Promise<void>((resolve) => this.#waiting.set(body, resolve));
    }
  }
}
