import { soon } from "../lib/live/scheduler.js";
import type { Change, Failure } from "../lib/source/change.js";
import { compareVersions } from "../lib/source/instance.js";
import { type Lens, packedObject, retell } from "../lib/source/retell.js";
import type { FeedState, Source } from "../lib/source/source.js";
import { type Answer, type Call, type Item, ItemWriter } from "./messages.js";
import type { TabParts } from "./tab.js";

/** A follower that is silent for this long has crashed or hung. A hidden one may ping only once a minute. */
const FOLLOWER_SILENCE_MS = 150_000;
/** A follower counts as visible for this long after it has said so. */
const VISIBLE_MS = 3000;
/** A message is read in one task, so it must not be long. */
const ITEMS_PER_MESSAGE = 500;

const everything: Lens = ({ before, after, last }) => {
  if (after) return { type: "put", object: packedObject(after) };
  const { namespace = "", name = "" } = before ?? {};
  return { type: "delete", namespace, name, last: last && packedObject(last) };
};

/** The tab whose core runs a query. It passes its own feed's committed state on to each follower. */
export class Leader {
  readonly #id = crypto.randomUUID();
  readonly #lines = new Map<string, Line>();
  readonly #place: BroadcastChannel;
  #seenAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly tab: TabParts,
    place: string,
    private readonly feed: FeedState,
    private readonly core: Source,
  ) {
    this.#place = tab.openChannel(place);
    this.#place.onmessage = ({ data }: MessageEvent<Call>) => this.#hear(data);
    this.#place.postMessage({ type: "leading" } satisfies Call);
  }

  get hasVisibleFollower(): boolean {
    return this.tab.clock.now() - this.#seenAt < VISIBLE_MS;
  }

  /** To be called when the feed has applied a status. */
  progressed(failures: readonly Failure[]): void {
    for (const line of this.#lines.values()) line.progressed(failures);
  }

  beat(): void {
    const now = this.tab.clock.now();
    for (const [follower, line] of this.#lines)
      if (now - line.heardAt > FOLLOWER_SILENCE_MS) this.#drop(follower);
  }

  close(): void {
    for (const follower of this.#lines.keys()) this.#drop(follower);
    this.#place.close();
  }

  #hear(call: Call): void {
    if (call.type === "command") this.core.send(call.command);
    if (call.type === "leave") this.#drop(call.follower);
    if (call.type === "ping") this.#pinged(call.follower, call.isHidden);
    if (call.type === "join") {
      const line = new Line(this.tab, this.#id, call, this.feed);
      this.#lines.set(call.follower, line);
      line.progressed(this.feed.store.failure ? [this.feed.store.failure] : []);
      if (line.isWaiting && this.feed.store.content === "synced") this.core.send("verify");
    }
  }

  #pinged(follower: string, isHidden: boolean): void {
    this.#lines.get(follower)?.answer();
    if (isHidden) return;
    this.#seenAt = this.tab.clock.now();
    // A hidden tab's timers may fire only once a minute.
    if (globalThis.document?.hidden) this.core.send("tick");
  }

  #drop(follower: string): void {
    this.#lines.get(follower)?.close();
    this.#lines.delete(follower);
  }
}

/** What a leader sends to one follower. It owns one invariant: the follower's rows never go back in time. */
class Line {
  heardAt = 0;
  #stopTelling: (() => void) | undefined;
  #items: Item[] = [];
  readonly #writer = new ItemWriter();
  readonly #channel: BroadcastChannel;
  readonly #holds: string | undefined;
  readonly #joinedAt: number;

  constructor(
    private readonly tab: TabParts,
    private readonly leader: string,
    { follower, holds }: Extract<Call, { type: "join" }>,
    private readonly feed: FeedState,
  ) {
    this.#channel = tab.openChannel(follower);
    this.#holds = holds;
    this.#joinedAt = tab.clock.now();
    this.answer();
  }

  /** The leader has no rows yet that may replace the follower's. */
  get isWaiting(): boolean {
    return !this.#stopTelling;
  }

  answer(): void {
    this.heardAt = this.tab.clock.now();
    this.#post({ items: [] });
  }

  progressed(failures: readonly Failure[]): void {
    if (!this.isWaiting) return;
    const { state, attempt, loaded, retryAt, isReconnecting = false } = this.feed.store.progress;
    if (this.#hasCaughtUp()) this.#stopTelling = retell(this.feed, everything, this.#tell);
    // The follower hears of trouble, but of no evidence, since that is about other rows.
    else if (state !== "live") {
      const progress = { state: "connecting", attempt, loaded, retryAt, isReconnecting } as const;
      this.#tell({ type: "status", progress, failures });
    }
  }

  close(): void {
    this.#stopTelling?.();
    this.#items = [];
    this.#post({ items: [], isLast: true });
    this.#channel.close();
  }

  #hasCaughtUp(): boolean {
    const { content, resourceVersion, progress } = this.feed.store;
    if (content !== "synced") return content === "partial" && this.#holds === undefined;
    // A restored cluster never reaches the follower's version, so newer evidence will do as well.
    return (
      !this.#holds ||
      resourceVersion === this.#holds ||
      compareVersions(resourceVersion, this.#holds) === 1 ||
      (progress.lastContact ?? 0) > this.#joinedAt
    );
  }

  readonly #tell = (change: Change): void => {
    if (this.#items.length === 0) soon(this.#flush);
    this.#writer.write(change, this.#items);
    if (this.#items.length >= ITEMS_PER_MESSAGE) this.#flush();
  };

  readonly #flush = (): void => {
    if (this.#items.length > 0) this.#post({ items: this.#items.splice(0) });
  };

  #post(answer: Omit<Answer, "leader">): void {
    this.#channel.postMessage({ leader: this.leader, ...answer } satisfies Answer);
  }
}
