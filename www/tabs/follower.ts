import type { Command, SourceReader } from "../lib/source/source.js";
import { type Answer, type Call, ItemReader } from "./messages.js";
import type { TabParts } from "./tab.js";

/** A leader that leaves a ping unanswered for this long has hung. */
const PATIENCE_MS = 3000;
/** The same, in beats: after a long task of our own, the answer may be waiting behind the first one. */
const PATIENCE_BEATS = 2;
const HIDDEN_PING_MS = 10_000;

/** A tab that takes a query's changes from the leader, whichever tab that is. */
export class Follower {
  readonly #place: BroadcastChannel;
  #line: BroadcastChannel;
  #askedAt: number;
  /** The beats since a ping or a join that has had no answer. */
  #silentBeats: number | undefined = 0;

  constructor(
    private readonly tab: TabParts,
    place: string,
    private readonly reader: Pick<SourceReader, "store" | "receive" | "isHidden">,
    private readonly leaderHung: () => void,
  ) {
    this.#askedAt = tab.clock.now();
    this.#place = tab.openChannel(place);
    this.#place.onmessage = ({ data }: MessageEvent<Call>) => data.type === "leading" && this.#joinAgain();
    this.#line = this.#join();
  }

  send(command: Command): void {
    this.#call({ type: "command", command });
  }

  beat(): void {
    const waited = Math.abs(this.tab.clock.now() - this.#askedAt);
    const isHidden = this.reader.isHidden();
    if (this.#silentBeats !== undefined) {
      if (++this.#silentBeats >= PATIENCE_BEATS && waited >= PATIENCE_MS) this.leaderHung();
    } else if (!isHidden || waited >= HIDDEN_PING_MS) {
      this.#awaitAnswer();
      this.#call({ type: "ping", follower: this.#line.name, isHidden });
    }
  }

  close(): void {
    this.#leave();
    this.#place.close();
  }

  /** Each join has a channel of its own, so nothing that was meant for an earlier one can arrive on it. */
  #join(): BroadcastChannel {
    const line = this.tab.openChannel(`kubetide follower ${crypto.randomUUID()}`);
    const items = new ItemReader();
    let leader: string | undefined;
    line.onmessage = ({ data }: MessageEvent<Answer>) => {
      // A leader that has yet to learn that it was replaced answers too.
      leader ??= data.leader;
      if (data.leader !== leader) return;
      this.#silentBeats = undefined;
      if (data.isLast) this.#joinAgain();
      else this.reader.receive(items.read(data.items));
    };
    const { content, resourceVersion } = this.reader.store;
    this.#call({
      type: "join",
      follower: line.name,
      holds: content === "partial" ? undefined : resourceVersion,
    });
    return line;
  }

  #joinAgain(): void {
    this.#leave();
    this.#awaitAnswer();
    this.#line = this.#join();
  }

  #leave(): void {
    this.#call({ type: "leave", follower: this.#line.name });
    this.#line.close();
  }

  #awaitAnswer(): void {
    [this.#askedAt, this.#silentBeats] = [this.tab.clock.now(), 0];
  }

  #call(call: Call): void {
    this.#place.postMessage(call);
  }
}
