// What a query may ask of a watch, besides its public API. Events would cost a late query a replay of every
// object in one task, and subscribing would cost a copy of all entries for each batch.
import type { Entry } from "../types.js";

export interface Follower {
  /** Hears every change as it is made, whatever `initial` says. It must call no listener. */
  changed(diff: { before: Entry | undefined; after: Entry | undefined }, isFirstState: boolean): void;
  /** Called after the watch's own subscribers have had their turn. */
  batchEnded(): void;
}

export interface Followed {
  readonly followers: Set<Follower>;
  isReady(): boolean;
}

export const FOLLOWED = Symbol.for("kubetide.followed");
