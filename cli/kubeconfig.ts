// Reads the kubeconfig through kubectl, which knows where its files are and how they merge.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, watchFile } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { CommandError, sentences } from "./error.js";
import { type ClusterEntry, type ContextInfo, contextUrl, kubectlFor, serverId } from "./identity.js";
import { runKubectl } from "./kubectl.js";

/** A program that kubectl runs to get credentials: the `exec` of a kubeconfig's user. */
export interface LoginPlugin {
  installHint?: string;
  interactiveMode?: string;
}

export interface Context {
  name: string;
  /** The flags that choose this context, even if the user switches the current one later. */
  flags: string[];
  plugin: LoginPlugin | undefined;
  /** What to say if kubectl finds no credentials for this context. */
  noCredentials: string;
  /** Changes with `info.url`, the cluster, the user, and the files that they name. */
  fingerprint: string;
  info: ContextInfo;
}

interface User {
  exec?: LoginPlugin;
  tokenFile?: string;
  "client-certificate"?: string;
  "client-key"?: string;
  username?: string;
  as?: string;
  "as-uid"?: string;
  "as-groups"?: string[];
  "as-user-extra"?: object;
}

interface Contents {
  "current-context"?: string;
  contexts?: { name: string; context?: { cluster?: string; user?: string; namespace?: string } }[] | null;
  clusters?: { name: string; cluster?: ClusterEntry }[] | null;
  users?: { name: string; user?: User }[] | null;
}

const WATCH_INTERVAL_MS = 500;

/** Calls back when a file of the kubeconfig changes. It polls, so that a file may be replaced, or come later. */
export function watchKubeconfig(file: string | undefined, changed: () => void): void {
  const options = { interval: WATCH_INTERVAL_MS, persistent: false };
  // There is one listener for each context, and Node would warn of more than ten.
  for (const path of filesOf(file)) watchFile(path, options, changed).setMaxListeners(0);
}

/** The kubeconfig as it was at one moment. It holds secrets, so it is never printed. */
export class Kubeconfig {
  readonly #contents: Contents;
  readonly #files: string[];
  readonly #flags: string[];

  /** `file` is the value of --kubeconfig. */
  static async read(file: string | undefined): Promise<Kubeconfig> {
    // kubectl would read a missing file as an empty one.
    if (file !== undefined && !existsSync(file)) {
      throw new CommandError(`cannot read the kubeconfig: there is no file ${file}. Check --kubeconfig.`);
    }
    const flags = file === undefined ? [] : [`--kubeconfig=${file}`];
    const failure = "cannot read the kubeconfig";
    const view = await runKubectl([...flags, "config", "view", "--raw", "--output=json"], failure);
    try {
      return new Kubeconfig(JSON.parse(view), filesOf(file), flags);
    } catch {
      // The parser's own error would quote the text.
      throw new CommandError(`${failure}: \`kubectl config view --output=json\` printed no JSON.`);
    }
  }

  private constructor(contents: Contents, files: string[], flags: string[]) {
    this.#contents = contents;
    this.#files = files;
    this.#flags = flags;
  }

  /** A context that is missing has a `url` too, at which requests are told so. */
  info(name: string): ContextInfo {
    const {
      cluster: clusterName,
      user: userName,
      namespace,
    } = named(this.#contents.contexts, name)?.context ?? {};
    const cluster = named(this.#contents.clusters, clusterName)?.cluster;
    const user = named(this.#contents.users, userName)?.user ?? {};
    const server = cluster && serverId(cluster, this.#authorityOf(cluster));
    // Credentials are left out: a renewed token is the same user.
    const who = [userName, user.username, user.as, user["as-uid"], user["as-groups"], user["as-user-extra"]];
    const kubectl = kubectlFor(name, this.#files);
    return {
      name,
      url: contextUrl(kubectl, server, who),
      namespace: namespace || undefined,
      server,
      kubectl,
    };
  }

  /** The context of that name, or else the current one. Throws if it is missing, or has no cluster. */
  context(name = this.#contents["current-context"]): Context {
    const found = named(this.#contents.contexts, name);
    if (!found) throw this.#noContext(name);
    const { cluster: clusterName = "", user: userName } = found.context ?? {};
    const cluster = named(this.#contents.clusters, clusterName)?.cluster;
    const user = named(this.#contents.users, userName)?.user;
    const subject = `context "${found.name}"`;
    // kubectl would try localhost:8080.
    if (!cluster?.server) {
      const cause = `${subject} names the cluster "${clusterName}", for which the kubeconfig has no server`;
      throw new CommandError(
        sentences(cause, this.#missingFiles(), "Add it with kubectl config set-cluster"),
      );
    }

    const lack = user ? "who has no credentials" : "who is not in the kubeconfig";
    const noCredentials = sentences(
      userName ? `${subject} names the user "${userName}", ${lack}` : `${subject} names no user`,
      this.#missingFiles(),
      "Log in again, or add credentials with kubectl config set-credentials",
    );
    const info = this.info(found.name);
    return {
      name: found.name,
      flags: [...this.#flags, `--context=${found.name}`],
      plugin: user?.exec,
      noCredentials,
      fingerprint: info.url + this.#fingerprint(cluster, user ?? {}),
      info,
    };
  }

  #noContext(name: string | undefined): CommandError {
    const names = this.#contents.contexts?.map((context) => context.name).join(", ");
    const [cause, cure] = names
      ? [name ? `there is no context "${name}"` : "no context is current", `Give --context one of: ${names}`]
      : ["the kubeconfig has no context", "Name another with --kubeconfig"];
    return new CommandError(sentences(cause, this.#missingFiles(), cure));
  }

  /** kubectl skips these in silence, so they are the likely cause of anything that is missing. */
  #missingFiles(): string | undefined {
    const missing = this.#files.filter((file) => !existsSync(file)).join(" or ");
    if (!missing) return undefined;
    return `There is no file ${missing}${process.env.KUBECONFIG ? ", which KUBECONFIG names" : ""}`;
  }

  #authorityOf(cluster: ClusterEntry): string {
    const data = cluster["certificate-authority-data"];
    return data ? Buffer.from(data, "base64").toString() : this.#textOf(cluster["certificate-authority"]);
  }

  #fingerprint(cluster: ClusterEntry, user: User): string {
    const paths = [
      cluster["certificate-authority"],
      user["client-certificate"],
      user["client-key"],
      user.tokenFile,
    ];
    const texts = paths.map((path) => this.#textOf(path));
    return createHash("sha256")
      .update(JSON.stringify([cluster, user, texts]))
      .digest("hex");
  }

  /** A relative path starts at the file that holds it. The merged view does not say which, so all are read. */
  #textOf(path: string | undefined): string {
    if (!path) return "";
    return [...new Set(this.#files.map((file) => readOrEmpty(resolve(dirname(file), path))))].join("");
  }
}

function named<Entry extends { name: string }>(
  entries: Entry[] | null | undefined,
  name: string | undefined,
): Entry | undefined {
  return entries?.find((entry) => entry.name === name);
}

function filesOf(file: string | undefined): string[] {
  if (file !== undefined) return [file];
  const { KUBECONFIG } = process.env;
  return KUBECONFIG ? KUBECONFIG.split(delimiter).filter(Boolean) : [join(homedir(), ".kube", "config")];
}

/** kubectl reports a file that cannot be read, when it needs it. */
function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
