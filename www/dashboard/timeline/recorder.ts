import type { Watch, WatchEvent, WatchOptions } from "../../lib/index.js";
import { textTest } from "../../query/search.js";
import { keyOf } from "../../query/slot.js";
import { POLL_MS } from "../../ui/table-rows.js";
import type { Connection } from "../connection.js";

/** How many changes are remembered. */
export const KEPT = 1000;
/** An object that is older than this when it starts to match a selector was not just made. */
const NEW_FOR_MS = 2000;

/** With a selector, an object can enter or leave the watch without being made or deleted. */
export type Verb = "added" | "changed" | "deleted" | "entered" | "left" | "left or deleted";

export interface Moment {
  readonly id: number;
  /** When it reached the page. */
  readonly time: number;
  readonly key: string;
  readonly event: WatchEvent;
  /** Whether it sums up a time in which the timeline showed something else. */
  readonly whileAway: boolean;
  verb: Verb;
}

function remember(moments: Moment[], moment: Moment): void {
  if (moments.push(moment) > KEPT) moments.shift();
}

/** The history of one query. */
export class Recorder {
  readonly watch: Watch;
  /** The changes that pass the filter, oldest first. They have their own list, so that others cannot push them out. */
  matching: Moment[] = [];
  /** How many have passed it in all. */
  count = 0;
  filter = "";
  readonly #connection: Connection;
  readonly #resource: string;
  readonly #hasSelector: boolean;
  readonly #changed: () => void;
  readonly #all: Moment[] = [];
  readonly #asked = new WeakSet<Moment>();
  #matches = textTest("");
  #lastId = 0;
  #away = false;
  #asking = false;

  constructor(connection: Connection, resource: string, scope: WatchOptions, changed: () => void) {
    this.#connection = connection;
    this.#resource = resource;
    this.#hasSelector = Boolean(scope.labelSelector ?? scope.fieldSelector);
    this.#changed = changed;
    this.watch = connection.cluster.watch(resource, { ...scope, initial: false, pollMs: POLL_MS });
    this.watch.on("event", (event) => this.#record(event));
    let last: string | undefined;
    this.watch.on("status", ({ state }) => {
      if (state === last) return;
      last = state;
      if (state === "paused" || state === "live") this.#away = state === "paused";
      changed();
    });
  }

  setFilter(filter: string): void {
    this.filter = filter;
    this.#matches = textTest(filter);
    const known = [...new Set([...this.matching, ...this.#all])].sort((a, b) => a.id - b.id);
    this.matching = known.filter(({ key }) => this.#matches(key.toLowerCase())).slice(-KEPT);
  }

  /**
   * A watch reports leaving a selector as a deletion, so this asks the server which it was. It asks about one of
   * the moments on screen at a time, which keeps a busy cluster from causing a flood of requests.
   */
  async explain(shown: readonly Moment[]): Promise<void> {
    if (this.#asking) return;
    this.#asking = true;
    for (const moment of shown) {
      if (moment.verb !== "left or deleted" || this.#asked.has(moment)) continue;
      this.#asked.add(moment);
      const reply = await this.#connection.get(this.#resource, moment.event);
      if (reply?.status === 404) moment.verb = "deleted";
      if (reply?.status === 200) moment.verb = reply.body.includes(moment.event.uid) ? "left" : "deleted";
      this.#changed();
    }
    this.#asking = false;
  }

  #verb(event: WatchEvent): Verb {
    if (event.type === "MODIFIED") return "changed";
    if (event.type === "DELETED") return this.#hasSelector ? "left or deleted" : "deleted";
    if (!this.#hasSelector) return "added";
    return this.#connection.clock.since(event.object.metadata.creationTimestamp) < NEW_FOR_MS
      ? "added"
      : "entered";
  }

  #record(event: WatchEvent): void {
    const [id, key, verb] = [++this.#lastId, keyOf(event), this.#verb(event)];
    const moment = { id, time: Date.now(), key, event, verb, whileAway: this.#away };
    remember(this.#all, moment);
    if (!this.#matches(key.toLowerCase())) return;
    remember(this.matching, moment);
    this.count++;
    this.#changed();
  }
}
