import { whenAborted } from "../lib/abort.js";
import { soon } from "../lib/live/scheduler.js";
import { onPageEvent } from "../lib/net/lifecycle.js";
import type { Change } from "../lib/source/change.js";
import {
  type Command,
  lapsed,
  type Source,
  type SourceQuery,
  type SourceReader,
} from "../lib/source/source.js";
import { Follower } from "./follower.js";
import { Leader } from "./leader.js";
import type { Tab } from "./tab.js";

/**
 * One query's changes, from whichever tab holds its lock. A tab waits for the lock as a follower, and leads when
 * it gets it. One that is paused or about to be frozen does neither. One that cannot share runs a core alone.
 */
export class SharedSource implements Source {
  /** Present while this tab leads or is alone. */
  #core: Source | undefined;
  /** Present while it shares. */
  #role: Leader | Follower | undefined;
  #isAlone = false;
  /** Aborted to give up the lock, or the wait for it. */
  #membership = new AbortController();
  /** Those that came while it had neither a core nor a leader. */
  readonly #commands = new Set<Command>();
  readonly #stopBeats = onPageEvent((event) => event === "beat" && this.#beat());

  constructor(
    private readonly tab: Tab,
    private readonly query: SourceQuery,
    private readonly reader: SourceReader,
  ) {
    void this.#enter();
  }

  send(command: Command): void {
    if (this.#isAlone) this.#core?.send(command);
    else if (command === "resume") void this.#enter();
    else if (command === "suspend") {
      this.#leave();
      soon(this.#lapse);
    } else if (this.#role instanceof Follower) this.#role.send(command);
    else if (this.#core) this.#core.send(command);
    else this.#commands.add(command);
  }

  close(): void {
    this.#leave();
    this.#stopBeats();
  }

  /** With `steal`, it takes the lock from a tab that has hung. */
  async #enter(steal = false): Promise<void> {
    this.#leave();
    this.#membership = new AbortController();
    const { signal } = this.#membership;
    const place = await this.tab.meetingPlace(this.query);
    if (signal.aborted) return;
    if (!place) return this.#goAlone();
    this.#follow(place);
    try {
      await this.tab.parts.locks.request(place, steal ? { steal } : { signal }, () => {
        if (signal.aborted) return undefined;
        this.#lead(place);
        return new Promise((release) => whenAborted(signal, () => release(undefined)));
      });
    } catch (error) {
      if (signal.aborted) return;
      // Either another tab took this one to have hung, or the browser refuses locks.
      if ((error as Error).name === "AbortError") void this.#enter();
      else this.#goAlone();
    }
  }

  #follow(place: string): void {
    const receive = (changes: readonly Change[]): void => {
      if (this.tab.parts.session.isOver) this.#goAlone();
      else this.reader.receive(changes);
    };
    const follower = new Follower(this.tab.parts, place, { ...this.reader, receive }, () => {
      this.reader.log("info", "the tab that held the connection does not answer; taking over");
      void this.#enter(true);
      this.#lapse();
    });
    this.#role = follower;
    for (const command of this.#commands) follower.send(command);
    this.#commands.clear();
  }

  #lead(place: string): void {
    this.#role?.close();
    this.#core = this.#openCore();
    this.#role = new Leader(this.tab.parts, place, this.reader, this.#core);
  }

  #openCore(): Source {
    const leader = (): Leader | undefined => (this.#role instanceof Leader ? this.#role : undefined);
    return this.tab.parts.cores(this.query, {
      ...this.reader,
      // After a sign-out, the rows are stale until this tab's own credentials have been accepted.
      position: () => ({ ...this.reader.position(), ...(this.#isAlone && { liveAsOf: undefined }) }),
      isHidden: () => this.reader.isHidden() && !leader()?.hasVisibleFollower,
      receive: (changes) => {
        const failures = changes.flatMap((change) => (change.type === "status" ? change.failures : []));
        // Another tab's `headers` may work.
        if (this.tab.parts.session.isOver || failures.some(({ cause }) => cause === "headers"))
          this.#goAlone();
        this.reader.receive(changes);
        leader()?.progressed(failures);
      },
    });
  }

  /** For good. A core that is running goes on. */
  #goAlone(): void {
    this.#isAlone = true;
    this.#stopBeats();
    this.#stopSharing();
    this.#core ??= this.#openCore();
  }

  #beat(): void {
    if (!this.#role) return;
    this.#role.beat();
    void this.tab.readSession().then(() => this.#role && this.tab.parts.session.isOver && this.#goAlone());
  }

  readonly #lapse = (): void => this.reader.receive([lapsed(this.reader.store)]);

  #leave(): void {
    this.#stopSharing();
    this.#core?.close();
    this.#core = undefined;
  }

  #stopSharing(): void {
    this.#role?.close();
    this.#role = undefined;
    this.#membership.abort();
  }
}
