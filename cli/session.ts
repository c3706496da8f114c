// One kubectl proxy, started from one reading of the kubeconfig, and the requests that go through it.
import { Agent, type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import { text } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { isatty } from "node:tty";
import { stripVTControlCharacters } from "node:util";
import { CommandError, sentences } from "./error.js";
import type { Context } from "./kubeconfig.js";
import { type KubectlProxy, NoCredentials, startProxy } from "./proxy.js";
import { showPluginText, takeTurn } from "./terminal.js";

export interface ClusterRequest {
  method?: string | undefined;
  path: string;
  /** The `url` of the context that the request named. It is sent to no other. */
  contextUrl?: string | undefined;
  headers?: OutgoingHttpHeaders;
  /** Ends the request, and its answer too. */
  signal: AbortSignal;
}

/** The login plugin gave no credentials. */
export class LoginError extends CommandError {
  /** What the plugin wrote, which often holds the cure. The terminal has shown it; a page has not. */
  readonly pluginText: string;

  constructor(message: string, pluginText: string) {
    super(message);
    this.pluginText = pluginText;
  }
}

const CLUSTER_TIMEOUT_S = 10;
/** A login plugin may wait for the user. */
const PLUGIN_TIMEOUT_S = 600;
const MOST_PLUGIN_TEXT = 2000;
const CHECK_NETWORK = "Check your network or VPN, and the cluster's entry in the kubeconfig";

export class ProxySession {
  readonly context: Context;
  readonly proxy: KubectlProxy;
  readonly #agent = new Agent({ keepAlive: true });
  /** What the plugin has written since the cluster last answered. */
  #pluginText = "";

  static async start(context: Context): Promise<ProxySession> {
    try {
      return new ProxySession(context, await startProxy(context.flags));
    } catch (error) {
      if (error instanceof NoCredentials) throw new CommandError(context.noCredentials);
      throw new CommandError(`cannot use context "${context.name}": ${(error as Error).message}`);
    }
  }

  private constructor(context: Context, proxy: KubectlProxy) {
    this.context = context;
    this.proxy = proxy;
    if (!context.plugin) return;
    proxy.onPluginText((text) => {
      this.#pluginText = (this.#pluginText + text).slice(-MOST_PLUGIN_TEXT);
      showPluginText(context.name, text);
    });
  }

  /** Whether the plugin seems to be waiting for the user. */
  get isAsking(): boolean {
    return this.#pluginText !== "";
  }

  /**
   * Checks that the cluster accepts the user. It asks through the proxy, because another kubectl would
   * run the plugin for itself, and the user would log in twice.
   */
  logIn(): Promise<void> {
    const { plugin } = this.context;
    const mayRead = plugin && plugin.interactiveMode !== "Never" && isatty(0);
    return mayRead ? takeTurn(() => this.#probe()) : this.#probe();
  }

  /** Resolves with the cluster's answer, whatever its status. Rejects if kubectl got none. */
  async send(request: ClusterRequest): Promise<IncomingMessage> {
    const answer = await this.#sendOnce(request);
    if (answer.statusCode !== 401 || !this.context.plugin) return answer;
    // On a 401 kubectl runs the plugin again, but keeps the new token for the next request.
    answer.resume();
    return this.#sendOnce(request);
  }

  async #probe(): Promise<void> {
    const seconds = this.context.plugin ? PLUGIN_TIMEOUT_S : CLUSTER_TIMEOUT_S;
    const signal = AbortSignal.timeout(seconds * 1000);
    let cause = "";
    // A gateway may pass only one of these.
    for (const path of ["/version", "/api"]) {
      const answer = await this.send({ path, signal }).catch((error) => {
        throw signal.aborted ? this.#unusable(`no answer in ${seconds} s`, CHECK_NETWORK) : error;
      });
      const { statusCode = 0, statusMessage, headers } = answer.resume();
      if (statusCode === 401) {
        throw this.#unusable("you must be logged in to the server (Unauthorized)", "Log in again", 401);
      }
      const isPage = headers["content-type"]?.includes("html");
      // A user who is refused this path, or is asked to slow down, has still reached the cluster.
      if ((statusCode < 300 && !isPage) || statusCode === 403 || statusCode === 429) return;
      cause = `its server answers ${isPage ? "with a web page, " : ""}${statusCode} ${statusMessage}`;
    }
    throw this.#unusable(cause, "Check the server's URL in the kubeconfig");
  }

  async #sendOnce({ method, path, headers, signal }: ClusterRequest): Promise<IncomingMessage> {
    const { address, host } = this.proxy;
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      request(
        { ...address, method, path, signal, agent: this.#agent, headers: { ...headers, host } },
        resolve,
      )
        .on("error", ({ message }) =>
          reject(new CommandError(`kubectl proxy did not answer: ${message}`, 502)),
        )
        .end();
    });
    if (isKubectlFailure(answer)) throw await this.#explain(await text(answer));
    this.#pluginText = "";
    return answer;
  }

  async #explain(cause: string): Promise<CommandError> {
    // The plugin's last words come by another pipe, and belong before the error.
    await setImmediate();
    const pluginText = stripVTControlCharacters(this.#pluginText).trim();
    this.#pluginText = "";
    const { name, plugin } = this.context;
    if (!plugin || !cause.startsWith("getting credentials")) return this.#unusable(cause, CHECK_NETWORK, 500);
    // kubectl gives the hint ten times, and then once an hour.
    const hint = /not found/.test(cause) ? plugin.installHint?.trim() : undefined;
    const message = sentences(
      `cannot log in to context "${name}": ${cause}`,
      hint && cause.includes(hint) ? "" : hint,
    );
    return new LoginError(message, pluginText);
  }

  #unusable(cause: string, cure: string, code?: number): CommandError {
    const failure = `cannot use the cluster of context "${this.context.name}": ${cause}`;
    return new CommandError(sentences(failure, cure), code);
  }
}

/** kubectl reports its own failures as plain text. All that an API server sends has an Audit-Id. */
function isKubectlFailure({ statusCode, headers }: IncomingMessage): boolean {
  return statusCode === 500 && !headers["audit-id"] && !!headers["content-type"]?.startsWith("text/plain");
}
