// Keeps one context usable: starts its session on first use, pauses after a failed login, and replaces
// the session when the kubeconfig has changed. kubectl proxy reads that file only once.
import type { IncomingMessage } from "node:http";
import { CommandError } from "./error.js";
import type { Context } from "./kubeconfig.js";
import { type ClusterRequest, LoginError, ProxySession } from "./session.js";
import { warn } from "./terminal.js";

/** The pause after a failed login doubles, so that a page's retries do not each run the plugin. */
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 15_000;
/** How long a request waits for a login plugin, before the page is told to look at the terminal. */
const PATIENCE_MS = 5000;
/** Failed requests share a reading of the kubeconfig for this long. */
const REREAD_MS = 1000;

export class ContextClient {
  /** Called if kubectl ends by itself. The next request starts it again. */
  onEnded: ((end: number | string) => void) | undefined;

  readonly #readContext: () => Promise<Context>;
  #session: ProxySession | undefined;
  /** The login that is running, that succeeded, or that failed less than a pause ago. */
  #login: Promise<ProxySession> | undefined;
  #pauseMs = FIRST_PAUSE_MS;
  #reading: Promise<Context | undefined> | undefined;
  #lastWarning = "";

  /** `readContext` reads the kubeconfig anew. */
  constructor(readContext: () => Promise<Context>) {
    this.#readContext = readContext;
  }

  /** Resolves once the cluster has accepted the user. `context` saves a reading of the kubeconfig. */
  open(context?: Context): Promise<ProxySession> {
    return this.#login ?? this.#track(this.#logIn(context));
  }

  /** Stops the session if the context now means another cluster or user. New credentials wait for a failure. */
  async dropIfRedefined(): Promise<void> {
    const context = await this.#readContext().catch(() => undefined);
    // A login that is under way may have read the kubeconfig before the change.
    await this.#login?.catch(() => {});
    if (!context || !this.#session || this.#session.context.info.url === context.info.url) return;
    this.#stopSession();
    this.#login = this.#reading = undefined;
  }

  /** Resolves with the cluster's answer, whatever its status, or rejects with a `CommandError`. */
  async send(request: ClusterRequest): Promise<IncomingMessage> {
    const session = await this.#whenOpen();
    const sent = this.#sendOn(session, request);
    const answer = await sent.catch(() => undefined);
    const hasFailed = !answer || answer.statusCode === 401 || answer.statusCode === 403;
    if (!hasFailed || !(await this.#dropIfOutdated(session))) return sent;
    answer?.destroy();
    return this.#sendOn(await this.#whenOpen(), request);
  }

  async #logIn(known: Context | undefined): Promise<ProxySession> {
    const context = known ?? (await this.#readContext());
    if (this.#session?.context.fingerprint !== context.fingerprint) this.#stopSession();
    // A session outlives a failed login: its plugin may hold a token, or still be reading the terminal.
    const session = this.#session ?? (await this.#startSession(context));
    await session.logIn();
    [this.#pauseMs, this.#lastWarning] = [FIRST_PAUSE_MS, ""];
    return session;
  }

  /** Makes `login` the one that requests wait for. If it fails, it is forgotten after a pause. */
  #track(login: Promise<ProxySession>): Promise<ProxySession> {
    this.#login = login;
    login.catch(() => {
      setTimeout(() => {
        if (this.#login === login) this.#login = undefined;
      }, this.#pauseMs);
      this.#pauseMs = Math.min(2 * this.#pauseMs, LONGEST_PAUSE_MS);
    });
    return login;
  }

  async #startSession(context: Context): Promise<ProxySession> {
    const session = await ProxySession.start(context);
    // Another login may have started one meanwhile.
    this.#stopSession();
    this.#session = session;
    void session.proxy.ended.then((end) => {
      if (this.#session !== session) return;
      this.#session = this.#login = undefined;
      this.onEnded?.(end);
    });
    return session;
  }

  /** This breaks the open watches, so that the page checks what may now be another cluster. */
  #stopSession(): void {
    this.#session?.proxy.stop();
    this.#session = undefined;
  }

  /** Tells whether a request that failed on `session` would now go through another. */
  async #dropIfOutdated(session: ProxySession): Promise<boolean> {
    // A kubeconfig that is half written is no reason to stop.
    this.#reading ??= this.#readContext()
      .catch(() => undefined)
      .finally(() => setTimeout(() => (this.#reading = undefined), REREAD_MS));
    const context = await this.#reading;
    if (this.#session === session && context && context.fingerprint !== session.context.fingerprint) {
      this.#stopSession();
      this.#login = this.#reading = undefined;
    }
    return this.#session !== session;
  }

  #whenOpen(): Promise<ProxySession> {
    const login = this.open().catch((error: Error) => {
      if (error.message !== this.#lastWarning) warn(error.message);
      this.#lastWarning = error.message;
      throw error;
    });
    return this.#unlessWaiting(login, () => !!this.#session?.context.plugin);
  }

  async #sendOn(session: ProxySession, request: ClusterRequest): Promise<IncomingMessage> {
    const { name, info } = session.context;
    if (request.contextUrl && request.contextUrl !== info.url) {
      throw new CommandError(
        `context "${name}" has just changed in the kubeconfig. Read /kubetide.json again.`,
      );
    }
    const login = this.#login;
    try {
      return await this.#unlessWaiting(session.send(request), () => session.isAsking);
    } catch (error) {
      // kubectl runs a failing plugin once for each request that waits, so later ones wait here instead.
      if (this.#login === login && this.#session === session) {
        if (error instanceof LoginError) void this.#track(Promise.reject(error));
        else if (session.isAsking) this.#login = undefined;
      }
      throw error;
    }
  }

  /** Gives up on `work` if it takes long and `isWaiting` says that a plugin is the cause. */
  #unlessWaiting<Result>(work: Promise<Result>, isWaiting: () => boolean): Promise<Result> {
    return new Promise((resolve, reject) => {
      const timer = setInterval(() => {
        if (!isWaiting()) return;
        clearInterval(timer);
        const cause = `context "${this.#session?.context.name}" is waiting for its login plugin`;
        reject(new CommandError(`${cause}. Look at the terminal in which kubetide runs.`));
      }, PATIENCE_MS);
      work.then(resolve, reject).finally(() => clearInterval(timer));
    });
  }
}
