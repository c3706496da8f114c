import type { Cluster, ConnectOptions, KubeObject } from "../../www/lib/types.js";

export interface TestServerOptions {
  /** Gives each Deployment its ReplicaSets and ready pods, and follows its changes. Default: false. */
  controllers?: boolean | undefined;
}

/** An object as one writes it for `kubectl apply`. `apiVersion`, `kind` and a name must be there. */
export interface Manifest {
  apiVersion?: string | undefined;
  kind?: string | undefined;
  metadata?: object | undefined;
}

/** The requests to refuse. What is left out matches all. */
export interface RefuseOptions {
  namespace?: string | undefined;
  /** As a role names it: "pods", "pods/log", "deployments/scale". */
  resource?: string | undefined;
  verb?: "get" | "list" | "watch" | "create" | "update" | "patch" | "delete" | "deletecollection" | undefined;
}

export interface ContainerTarget {
  /** Default: "default". */
  namespace?: string | undefined;
  pod: string;
  /** Needed if the pod has several. */
  container?: string | undefined;
}

/** Text is split at line breaks. Without a `time`, each line gets the present. */
export type TestLogLine = string | { text: string; time?: string | number | Date | undefined };

export interface Faults {
  /** Breaks every open connection, once. */
  drop(): void;
  /** Until `clear()`, nothing arrives and nothing fails: open watches go silent, and new requests hang. */
  stall(): void;
  /** Until `clear()`, answers with this HTTP status, everywhere or as `options` say. Breaks those watches. */
  refuse(status: number, options?: RefuseOptions): void;
  /** For this long, answers 429 with a `Retry-After`. Breaks the open watches. */
  throttle(ms: number): void;
  /** Forgets the history, so that a watch which resumes from before now gets a 410. */
  compact(): void;
  /** Ends `stall`, `refuse` and `throttle`. */
  clear(): void;
}

export interface TestServer {
  /** Answers as an API server does, whatever the URL's origin and path prefix. */
  readonly fetch: (input: string | URL | Request, init?: RequestInit) => Promise<Response>;
  /** The library's `connect`, on this server. */
  connect(options?: ConnectOptions): Cluster;
  /** Creates or replaces an object, status included, and returns it as stored. It takes a `List` too. */
  apply<T extends Manifest>(object: T): KubeObject;
  /** Applies each, and returns them as stored. */
  apply<T extends Manifest>(objects: readonly (T | null)[]): KubeObject[];
  /** Removes the object of this kind, namespace and name. Returns whether there was one. */
  remove<T extends Manifest>(object: T): boolean;
  /** Adds lines to a container's log, or with `previous` to the log of its run before the last restart. */
  writeLog(
    target: ContainerTarget & { previous?: boolean | undefined },
    lines: TestLogLine | readonly TestLogLine[],
  ): void;
  /** Ends a container with `exitCode` (default 1) and starts it again, with an empty log. */
  restartContainer(target: ContainerTarget & { exitCode?: number | undefined }): void;
  /** Resolves once listeners have all that the faults let through. It needs no timers. */
  settled(): Promise<void>;
  readonly faults: Faults;
  /** Closes the clusters from `connect`, and frees the server. Safe twice. */
  close(): void;
}
