// `kubetide/jest`: Jest's jsdom environment, with what kubetide needs. It runs in Node, outside the tests' sandbox.
import { TestEnvironment } from "jest-environment-jsdom";
import { whenAborted } from "../../www/lib/abort.js";

export default class KubetideEnvironment extends TestEnvironment {
  readonly #ports: MessagePort[] = [];

  override async setup(): Promise<void> {
    await super.setup();
    const ports = this.#ports;
    const lacking = {
      TextDecoder,
      TextEncoder,
      ReadableStream,
      TransformStream,
      Response,
      fetch: fetchWithJsdomSignal,
      MessageChannel: class extends MessageChannel {
        constructor() {
          super();
          ports.push(this.port1);
        }
      },
    };
    // jsdom has a `Headers`, but it is not the class of a `Response`'s headers.
    Object.assign(this.global, lacking, { Headers });
    completeSignals(this.global);
  }

  /** With this condition, package.json leads to the CommonJS copy of the entries. */
  override exportConditions(): string[] {
    return [...super.exportConditions(), "kubetide-jest"];
  }

  /** React's scheduler leaves a channel open, which would keep Jest from exiting. */
  override async teardown(): Promise<void> {
    for (const port of this.#ports.splice(0)) port.close();
    await super.teardown();
  }
}

/** jsdom's signals stay, since its `addEventListener` takes no others. Under Jest 29 they lack these three. */
function completeSignals(window: typeof globalThis): void {
  const { AbortController, AbortSignal, DOMException } = window;
  AbortSignal.any ??= (signals) => anySignal(new AbortController(), signals);
  AbortSignal.timeout ??= (ms) => {
    const controller = new AbortController();
    window.setTimeout(
      () => controller.abort(new DOMException("The operation timed out.", "TimeoutError")),
      ms,
    );
    return controller.signal;
  };
  AbortSignal.prototype.throwIfAborted ??= function (this: AbortSignal) {
    if (this.aborted) throw this.reason;
  };
}

/** Node's `fetch` may refuse a signal that is not Node's own. */
function fetchWithJsdomSignal(input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const signal = init?.signal && anySignal(new AbortController(), [init.signal]);
  return fetch(input, signal ? { ...init, signal } : init);
}

/** Makes `controller` abort with the first of `signals`, and returns its signal. */
function anySignal(controller: AbortController, signals: readonly AbortSignal[]): AbortSignal {
  for (const signal of signals) whenAborted(signal, () => controller.abort(signal.reason));
  return controller.signal;
}
