import { isDenial } from "./errors/error.js";
import type { Clock } from "./live/clock.js";
import type { Member } from "./live/life.js";
import { memoLast } from "./live/memo.js";
import type { Urgency } from "./live/retrier.js";
import { soon } from "./live/scheduler.js";
import { worstStatus } from "./live/status.js";
import { Subscribers } from "./live/subscribers.js";
import { onPageEvent, type PageEvent } from "./net/lifecycle.js";
import type { Settings } from "./options/connect.js";
import type { ClusterStatus, Watch } from "./types.js";

/** Keeps two watches that both come and go from spurring each other on without a pause. */
const RECOVERY_GAP_MS = 1000;

/** The members of every cluster that has some. */
export const activeMembers = new Set<Members>();

/** One cluster's live things that have not ended, and the status of its watches as a whole. */
export class Members {
  readonly settings: Settings;
  /** Each, with its watch if that counts in the status. */
  readonly #all = new Map<Member, Watch | undefined>();
  readonly #excused = new WeakSet<Watch<unknown>>();
  readonly #subscribers = new Subscribers<ClusterStatus>();
  #isClosed = false;
  #isTellingSoon = false;
  #recoveredAt = Number.NEGATIVE_INFINITY;
  #stopObserving: (() => void) | undefined;
  readonly #clock: Clock;
  readonly #onPageEvent: (event: PageEvent) => void;

  /** `onPageEvent` is called before the members are updated. */
  constructor(settings: Settings, clock: Clock, onPageEvent: (event: PageEvent) => void) {
    this.settings = settings;
    this.#clock = clock;
    this.#onPageEvent = onPageEvent;
  }

  /** The same object until it changes. */
  get status(): ClusterStatus {
    const behind = [...this.#all.values()].filter(
      (watch): watch is Watch => !!watch && this.#isBehind(watch),
    );
    const { state, reason, error } = worstStatus(behind.map((watch) => watch.status));
    return this.#makeStatus(
      this.#isClosed ? "stopped" : (state as ClusterStatus["state"]),
      reason,
      error,
      ...behind,
    );
  }

  /** Whether something listens to the status, and so hears of errors. */
  get isHeard(): boolean {
    return this.#subscribers.size > 0;
  }

  /** With `counted`, the member counts in the status until it is stopped. A closed cluster stops it at once. */
  readonly add = (member: Member, counted?: Watch): void => {
    if (this.#isClosed) member.stop();
    if (member.end) return;
    this.#all.set(member, counted);
    activeMembers.add(this);
    this.#stopObserving ??= onPageEvent((event) => {
      this.#onPageEvent(event);
      // A status also depends on the time, so each beat may change it.
      for (const member of [...this.#all.keys()]) member.update();
    });
    // A new member that gets through shows as much as one that has recovered.
    let mayEndOutage = true;
    member.onAnnounce = () => {
      const { state, reason, attempt } = member.told;
      if (state === "live" && mayEndOutage) this.#recovered();
      mayEndOutage = state !== "live" && (mayEndOutage || (reason === "reconnecting" && attempt > 1));
      if (state === "stopped" || (member.end && !counted)) this.#remove(member);
      this.#tellSoon();
    };
    this.#tellSoon();
  };

  readonly excuseDenial = (watch: Watch<unknown>): void => void this.#excused.add(watch);

  /** The listener first hears the present status, in a microtask. */
  listen(listener: (status: ClusterStatus) => void): () => void {
    const remove = this.#subscribers.listen(listener);
    this.#tellSoon();
    return remove;
  }

  subscribe(run: (status: ClusterStatus) => void): () => void {
    return this.#subscribers.subscribe(run, this.status);
  }

  skipWaits(urgency: Urgency): void {
    for (const member of [...this.#all.keys()]) member.skipWait(urgency);
  }

  close(): void {
    this.#isClosed = true;
    for (const member of [...this.#all.keys()]) member.stop();
    this.#tellSoon();
  }

  readonly #makeStatus = memoLast(
    (
      state: ClusterStatus["state"],
      reason: ClusterStatus["reason"],
      error: ClusterStatus["error"],
      ...behind: Watch[]
    ) => Object.freeze({ state, ...(reason && { reason }), ...(error && { error }), behind }),
  );

  #isBehind(watch: Watch): boolean {
    const { state, error } = watch.status;
    const isExcused = error && this.#excused.has(watch) && isDenial(error);
    return !isExcused && !["live", "paused", "stopped"].includes(state);
  }

  /** One member has got through after an outage, so the others need not sit out their own waits. */
  #recovered(): void {
    const now = this.#clock.now();
    const waiting = [...this.#all.keys()].filter(({ told }) => told.reason === "reconnecting");
    if (waiting.length === 0 || Math.abs(now - this.#recoveredAt) < RECOVERY_GAP_MS) return;
    this.#recoveredAt = now;
    for (const member of waiting) member.skipWait("hint");
  }

  #remove(member: Member): void {
    this.#all.delete(member);
    if (this.#all.size > 0) return;
    activeMembers.delete(this);
    this.#stopObserving?.();
    this.#stopObserving = undefined;
  }

  /** In a microtask, so that many watches that change together give one status, after their own listeners. */
  #tellSoon(): void {
    if (this.#isTellingSoon || !this.isHeard) return;
    this.#isTellingSoon = true;
    soon(() => {
      this.#isTellingSoon = false;
      this.#subscribers.queue(() => this.status);
      while (this.#subscribers.tellNext());
      if (this.#isClosed && !this.#isTellingSoon) this.#subscribers.clear();
    });
  }
}
