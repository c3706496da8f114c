import type { KubetideError, LiveThing, WatchOptions, WatchStatus } from "../lib/index.js";

export interface LogOptions {
  namespace: string;
  /** One pod. Give this or `labelSelector`. */
  pod?: string | undefined;
  /** Every pod that matches, now or later. */
  labelSelector?: WatchOptions["labelSelector"];
  /** With `labelSelector`: how many pods are followed at once. Default: 50. */
  maxPods?: number | undefined;
  /** Needed if `pod` has several, and names none as its default. With `labelSelector` the default is all. */
  container?: string | undefined;
  /** How many of the existing lines to start with. Default: all. */
  tailLines?: number | undefined;
  /** Read the log from before the last restart, and stop at its end. */
  previous?: boolean | undefined;
  /** How old the evidence behind `live` may be. Default: 30000. */
  staleAfterMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

export interface LogLine {
  /** When the node recorded it: RFC 3339 in UTC with nine decimals, so times sort as text. */
  readonly time: string;
  /** Without the line break. */
  readonly text: string;
  /** The container restarted between the last line and this one. */
  readonly restarted?: true;
  /** Earlier lines may be missing, because they could no longer be read. */
  readonly gap?: true;
  /** `text` is only the start of the line. */
  readonly truncated?: true;
  /** Where it is from, with `labelSelector`. */
  readonly pod?: string;
  readonly container?: string;
  /** With `labelSelector`: no line, but the bearer of `gap` for a container whose last lines could not be read. */
  readonly last?: true;
}

/** What each listener is called with. */
export interface LogListeners {
  lines: readonly LogLine[];
  status: WatchStatus;
  error: KubetideError;
}

/** What `subscribe` gives. */
export interface LogValue {
  /** The recent lines: one to two million characters of them. */
  readonly lines: readonly LogLine[];
  readonly pending: readonly LogLine[];
  readonly status: WatchStatus;
  /** Whether the log has been read to its end once. */
  readonly ready: boolean;
}

/** In its status, `loaded` counts the lines delivered. */
export interface Log extends LiveThing<LogValue>, AsyncIterable<LogLine> {
  /** The lines that have begun and not ended: one for each container at most. Each comes as a line when it ends. */
  readonly pending: readonly LogLine[];
  /** Adds a listener and returns its remover. A late one first gets the recent lines, or the status. */
  on<K extends keyof LogListeners>(name: K, listener: (value: LogListeners[K]) => void): () => void;
}
