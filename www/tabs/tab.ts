import type { Clock } from "../lib/live/clock.js";
import type { Settings } from "../lib/options/connect.js";
import type { Session } from "../lib/persist/session.js";
import { type OpenSource, queryKey, type SourceQuery } from "../lib/source/source.js";

/** A hash of the library's sources, which the build sets. Tabs of two releases never meet. */
declare const KUBETIDE_BUILD: string;

export interface TabParts {
  readonly key: string;
  readonly settings: Settings;
  readonly session: Session;
  readonly clock: Clock;
  readonly cores: OpenSource;
  readonly locks: LockManager;
  openChannel(name: string): BroadcastChannel;
}

/** One cluster in this tab. It owns one invariant: two tabs meet only under the same release, user, URL and session. */
export class Tab {
  #reading: Promise<string | undefined> | undefined;

  constructor(readonly parts: TabParts) {}

  /** The name of the lock and the channel for `query`, or `undefined` if this tab must work alone. */
  async meetingPlace(query: SourceQuery): Promise<string | undefined> {
    const session = await this.readSession();
    const { url, credentials, staleAfterMs, maxObjectBytes, maxDepth, maxObjects } = this.parts.settings;
    // A follower takes the leader's word on what is live and what is too large.
    const terms = [credentials, staleAfterMs, maxObjectBytes, maxDepth, maxObjects];
    const place = [KUBETIDE_BUILD, this.parts.key, url, session, terms, queryKey(query)];
    return session && `kubetide tabs ${JSON.stringify(place)}`;
  }

  /** This is how a sign-out in another tab is found. Callers that overlap share one read. */
  readSession(): Promise<string | undefined> {
    this.#reading ??= this.parts.session.name().finally(() => {
      this.#reading = undefined;
    });
    return this.#reading;
  }
}
