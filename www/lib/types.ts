import type { KubetideError } from "./errors/error.js";
import type { IfKind, Kind, Watched } from "./kind.js";

export type { IfKind, Kind, Watched };

/** The fields that every Kubernetes object has. `Watch<T>` takes a more exact type. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    uid: string;
    resourceVersion: string;
    creationTimestamp?: string;
    deletionTimestamp?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    [field: string]: unknown;
  };
  // biome-ignore lint/suspicious/noExplicitAny: an untyped watch reads like parsed JSON, as in `pod.status.phase`
  [field: string]: any;
}

/** What one types after `kubectl get`, a kind as an object names it, or an exact resource, which needs no discovery. */
export type Resource =
  | string
  | { apiVersion: string; kind: string }
  | { group?: string | undefined; version: string; kind: string }
  | { group?: string | undefined; version: string; plural: string; kind?: string; namespaced?: boolean };

/** A path in an object, as in kubectl (`"spec.containers[*].image"`) or as a list of names. It runs through arrays. */
export type Path = string | readonly string[];

/** One kind that the cluster serves, at its preferred version. */
export interface ResourceInfo {
  readonly group: string;
  readonly version: string;
  readonly plural: string;
  readonly kind: string;
  readonly namespaced: boolean;
  readonly shortNames: readonly string[];
  readonly verbs: readonly string[];
}

export interface LogRecord {
  level: "debug" | "info" | "warn" | "error";
  message: string;
  resource: string;
}

export interface ConnectOptions {
  /** The API server's base URL, with any path prefix. Default: the page's origin. */
  url?: string | URL | undefined;
  /** Sent with every request. A function is asked each time, with `refresh: true` after a 401 or a redirect. */
  headers?:
    | HeadersInit
    | ((context: { refresh: boolean }) => HeadersInit | undefined | Promise<HeadersInit | undefined>)
    | undefined;
  /** Replaces the global `fetch`. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
  credentials?: RequestCredentials | undefined;
  /** Opens each WebSocket, with the host's own subprotocols or query. With it, `headers` and `fetch` leave WebSocket on. */
  webSocket?: ((url: string, context: { refresh: boolean }) => WebSocket | Promise<WebSocket>) | undefined;
  /** `"auto"` turns to WebSocket where the browser's connection limit would starve the page, and `"websocket"` always. */
  transport?: "auto" | "fetch" | "websocket" | undefined;
  /** Default: 100 ms doubling to 30 s, for ever. */
  backoff?: { initialMs?: number; maxMs?: number; maxRetries?: number } | undefined;
  /** How old the evidence behind `live` may be. Default: 30000. */
  staleAfterMs?: number | undefined;
  /** How long to wait for the first byte of a list. Default: 30000. */
  connectTimeoutMs?: number | undefined;
  /** Default: 16 MiB and 1000 levels for one object, and a million objects for one namespace or all. */
  limits?: { maxObjectBytes?: number; maxDepth?: number; maxObjects?: number } | undefined;
  /** Stores each watch's rows in the browser, so that they show at once after a reload. Secrets are never stored. */
  persist?: PersistOptions | undefined;
  /** How long a cache outlives its last watch, with no connection. An equal watch starts from it. Default: 0. */
  keepMs?: number | undefined;
  /** From `kubetide/tabs`: shares connections and caches with the user's other tabs. */
  share?: Sharing | undefined;
  log?: ((record: LogRecord) => void) | undefined;
}

/** What `acrossTabs` gives. */
export interface Sharing {
  /** Names the user. */
  readonly key: string;
}

export interface PersistOptions {
  /** Names the user, so that another sees nothing of these rows. It is stored in the clear: never pass a token. */
  key: string;
  /** How long stored rows may be shown. Default: a day. */
  maxAgeMs?: number | undefined;
}

/** A workload's `spec.selector`. */
export interface LabelSelector {
  matchLabels?: Readonly<Record<string, string>> | undefined;
  matchExpressions?:
    | readonly { key: string; operator: string; values?: readonly string[] | undefined }[]
    | undefined;
}

export interface WatchOptions<T = KubeObject> {
  /** One name or several. Default: all. `[]` watches nothing. */
  namespace?: string | readonly string[] | undefined;
  /** Fail, leaving nothing open, if any namespace is refused at the start. */
  requireAll?: boolean | undefined;
  name?: string | undefined;
  labelSelector?: string | Readonly<Record<string, string>> | LabelSelector | undefined;
  fieldSelector?: string | undefined;
  /** A pure test, run in the client on the selected fields. */
  filter?: ((object: T) => boolean) | undefined;
  /** The paths to keep, besides identity. A change outside them gives no event. */
  select?: readonly Path[] | undefined;
  managedFields?: boolean | undefined;
  /** With `"table"`, a `select` that stays within `metadata` keeps the rest of each object off the wire. */
  as?: "object" | "metadata" | "table" | undefined;
  /** `false`: no events for what existed at the start. */
  initial?: boolean | undefined;
  /** What `snapshot()` gave earlier. */
  from?: Uint8Array | ArrayBuffer | null | undefined;
  /** List again this often, and report any difference. Default: never. */
  resyncMs?: number | undefined;
  /** `false`: only list, every `pollMs`, which is then half of `staleAfterMs` by default. */
  watch?: boolean | undefined;
  /** Needs `watch: false`. Keeps the first so many objects of each namespace, or of all. See `status.more`. */
  limit?: number | undefined;
  /** Batches and subscribers come at most this often. A status never waits. */
  batchMs?: number | undefined;
  /** If the kind or the role allows no watch, list this often, and give the differences as events. */
  pollMs?: number | undefined;
  /** Leaves this watch out of `cluster.status`, for what a page can do without, such as metrics. */
  optional?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** The options of a watch of a `Kind`. */
export type KindOptions<K, S, A> = Omit<WatchOptions<Watched<K, S, A>>, "select" | "as"> & {
  select?: S;
  as?: A;
};

/** A column of `kubectl get`. Those with a `priority` above 0 belong to `-o wide`. */
export interface Column {
  readonly name: string;
  readonly type: string;
  readonly format: string;
  readonly description: string;
  readonly priority: number;
}

export interface Entry<T = KubeObject> {
  readonly name: string;
  /** `undefined` for a cluster-wide kind. */
  readonly namespace: string | undefined;
  readonly uid: string;
  readonly resourceVersion: string;
  /** Built on first read. */
  readonly object: T;
  /** Tables only: one value for each of `columns`, built on first read. */
  readonly cells?: readonly unknown[];
  /** Tables only: when `cells` arrived, in epoch milliseconds. Text such as `2m ago` counts from then. */
  readonly printedAt?: number;
}

export interface WatchEvent<T = KubeObject> extends Entry<T> {
  readonly type: "ADDED" | "MODIFIED" | "DELETED";
  /** The object was there before this listener's first full state. */
  readonly initial: boolean;
  /** What the cache held before; `undefined` for `ADDED`. */
  readonly previous: T | undefined;
}

export type WatchState = "connecting" | "syncing" | "live" | "stale" | "paused" | "failed" | "stopped";

/**
 * Why something is not live.
 *
 * - `restoring`: it shows stored rows while it catches up. Nothing is wrong, and it needs no banner.
 * - `reconnecting`: the connection broke, or the server is out of reach.
 * - `behind`: nothing broke, but answers are too slow or too rare, or a part is paused or stopped.
 * - `refused`: the server said no, or kubetide has given up. A person must act.
 */
export type StatusReason = "restoring" | "reconnecting" | "behind" | "refused";

export interface WatchStatus {
  readonly state: WatchState;
  /** Absent while it is live, paused or stopped, and during a first load that goes well. */
  readonly reason?: StatusReason;
  readonly error?: KubetideError;
  /** Failures in a row. */
  readonly attempt: number;
  /** When the next try is due, in epoch milliseconds. */
  readonly retryAt?: number;
  /** When the cache was last known to be current, in epoch milliseconds. */
  readonly lastContact?: number;
  /** How many objects have been loaded. */
  readonly loaded: number;
  /** Present while lists stand in for a watch: the time between them. */
  readonly pollMs?: number;
  /** Present if `limit` leaves objects out. */
  readonly more?: boolean;
  /** Present when `namespace` is a list. */
  readonly namespaces?: Readonly<Record<string, WatchStatus>>;
}

/** What a watch, a log, a query and a `related` tree all have. `V` is what a subscriber gets. */
export interface LiveThing<V> {
  readonly status: WatchStatus;
  /** Resolves once the first full state is there. It waits through outages, and rejects on a refusal or an end. */
  readonly ready: Promise<void>;
  /**
   * Svelte's store contract: calls `run` now, and again after each change or new status. Returns the function
   * that unsubscribes, which stops nothing.
   */
  subscribe(run: (value: V) => void): () => void;
  /** Skips the wait before the next try. */
  retry(): void;
  /** Final, and safe twice. What it holds stays readable. */
  stop(): void;
  [Symbol.dispose](): void;
}

/** One answer for a whole page: the worst of a cluster's watches. Paused and `optional` watches do not count. */
export interface ClusterStatus {
  readonly state: Exclude<WatchState, "paused">;
  readonly reason?: StatusReason;
  readonly error?: KubetideError;
  /** The watches that are not live. */
  readonly behind: readonly Watch[];
}

/** What `subscribe` gives: a watch at one moment. */
export interface WatchValue<T = KubeObject> {
  /** Every object, sorted by namespace and name. Built on first read. */
  readonly items: readonly T[];
  /** The same, without building any object. */
  readonly entries: readonly Entry<T>[];
  /** Tables only, once known. */
  readonly columns: readonly Column[] | undefined;
  readonly status: WatchStatus;
  /** Whether the first full state has arrived. It stays true through an outage. */
  readonly ready: boolean;
}

/** What each listener is called with. */
export interface WatchListeners<T = KubeObject> {
  added: WatchEvent<T>;
  modified: WatchEvent<T>;
  deleted: WatchEvent<T>;
  event: WatchEvent<T>;
  batch: readonly WatchEvent<T>[];
  status: WatchStatus;
  error: KubetideError;
}

export interface Watch<T = KubeObject> extends LiveThing<WatchValue<T>>, AsyncIterable<WatchEvent<T>> {
  /** Adds a listener and returns its remover. A late one first gets what is cached, or the status. */
  on<K extends keyof WatchListeners<T>>(name: K, listener: (value: WatchListeners<T>[K]) => void): () => void;
  /**
   * Resolves once listeners have heard a write, or a later state. It takes the parsed reply to the write,
   * or a resourceVersion. It rejects if the watch stops or fails, or if `signal` aborts.
   *
   * @example await pods.reached(await (await cluster.fetch(path, { method: "DELETE" })).json());
   */
  reached(written: object | string, options?: { signal?: AbortSignal | undefined }): Promise<void>;
  readonly size: number;
  readonly resourceVersion: string | undefined;
  /** Tables only, once known. Empty if the server prints no table for this kind. */
  readonly columns: readonly Column[] | undefined;
  /** The paths that are kept of each object besides its identity, or `undefined` if it is kept whole. */
  readonly select: readonly (readonly string[])[] | undefined;
  /** Every object, sorted by namespace and name. */
  list(): readonly T[];
  /** The same, without building any object. */
  entries(): readonly Entry<T>[];
  get(name: string, namespace?: string): T | undefined;
  setFilter(filter: ((object: T) => boolean) | undefined): void;
  /** The cache, for the `from` option of a later watch. */
  snapshot(): Uint8Array;
  pause(): void;
  resume(): void;
}

export interface Cluster {
  /** With a kind from `kubetide/kinds`, the objects' type follows the kind, `select` and `as`. */
  watch<
    K extends Kind<unknown>,
    const S extends WatchOptions["select"] = undefined,
    A extends WatchOptions["as"] = undefined,
  >(this: IfKind<K>, kind: K, options?: KindOptions<K, S, A>): Watch<Watched<K, S, A>>;
  watch<T = KubeObject>(resource: Resource, options?: WatchOptions<T>): Watch<T>;
  readonly status: ClusterStatus;
  /**
   * Adds a listener and returns its remover. It first gets the present status, in a microtask.
   *
   * @example cluster.on("status", ({ reason = "restoring" }) => (banner.hidden = reason === "restoring"));
   */
  on(name: "status", listener: (status: ClusterStatus) => void): () => void;
  /** Svelte's store contract: calls `run` with the status now, and again with each new one. Returns its remover. */
  subscribe(run: (status: ClusterStatus) => void): () => void;
  /**
   * Any request, with the cluster's URL, credentials and connection budget. It resolves for every HTTP status,
   * follows no redirect, and rejects with a `KubetideError` if there is no answer.
   */
  fetch(path: string, init?: RequestInit): Promise<Response>;
  /** Call it at sign-out. It deletes this user's stored rows, and no cluster so far, in any tab, stores any more. */
  forget(): Promise<void>;
  resources(): Promise<readonly ResourceInfo[]>;
  /** Skips the wait of every watch, log and tree. */
  retry(): void;
  /** Stops every watch, log and tree. */
  close(): void;
}
