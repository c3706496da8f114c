import { whenAborted } from "../abort.js";
import { Gate } from "./gate.js";

/** Of a browser's six HTTP/1.1 connections to a host, one is always left to the page itself. */
const SLOTS = 5;
/** Only these may be held for long, so that lists and checks get through. */
export const STREAM_SLOTS = 3;

/** The connections to one host. A slot is held until `signal` aborts. */
export interface Slots {
  /** Whether other tabs are counted too. */
  readonly shared: boolean;
  /** Takes a slot for a long request, if one is free and nobody is waiting. */
  tryStream(signal: AbortSignal): Promise<boolean>;
  /** Waits for a slot for a long request. */
  takeStream(signal: AbortSignal): Promise<unknown>;
  takeTurn(signal: AbortSignal): Promise<unknown>;
  /** Waits behind the other watches that want a turn, and resolves with a function that leaves. */
  joinLine(signal: AbortSignal): Promise<() => void>;
}

const byOrigin = new Map<string, Promise<Slots>>();

export function slotsFor(origin: string): Promise<Slots> {
  const slots = byOrigin.get(origin) ?? create(origin);
  byOrigin.set(origin, slots);
  return slots;
}

async function create(origin: string): Promise<Slots> {
  try {
    // Web Locks are missing outside a secure context, and refused where storage is blocked.
    await navigator.locks.query();
    return lockSlots(navigator.locks, origin);
  } catch {
    return tabSlots();
  }
}

function lockSlots(locks: LockManager, origin: string): Slots {
  const names = Array.from({ length: SLOTS }, (_, slot) => `kubetide ${origin} ${slot}`);
  const holdUntil = (signal: AbortSignal): Promise<void> => new Promise((done) => whenAborted(signal, done));
  /** Queues for each of `wanted` and keeps the first. While it waits, no stream can be renewed on them. */
  const takeFirst = (wanted: readonly string[], signal: AbortSignal): Promise<void> => {
    const others = new AbortController();
    whenAborted(signal, () => others.abort());
    return new Promise((resolve, reject) => {
      const granted = (): Promise<void> | undefined => {
        if (others.signal.aborted) return undefined;
        others.abort();
        resolve();
        return holdUntil(signal);
      };
      Promise.allSettled(wanted.map((name) => locks.request(name, { signal: others.signal }, granted))).then(
        reject,
      );
    });
  };
  return {
    shared: true,
    async tryStream(signal) {
      for (const name of names.slice(0, STREAM_SLOTS)) {
        const taken = await new Promise<boolean>((resolve) => {
          const granted = (lock: Lock | null): Promise<void> | null => {
            resolve(lock !== null);
            return lock && holdUntil(signal);
          };
          locks.request(name, { ifAvailable: true }, granted).catch(() => resolve(false));
        });
        if (taken) return true;
      }
      return false;
    },
    joinLine: (signal) =>
      new Promise((resolve, reject) => {
        const granted = (): Promise<void> =>
          new Promise((leave) => {
            whenAborted(signal, leave);
            resolve(leave);
          });
        locks.request(`kubetide ${origin} line`, { signal }, granted).catch(reject);
      }),
    takeStream: (signal) => takeFirst(names.slice(0, STREAM_SLOTS), signal),
    takeTurn: (signal) => takeFirst([...names].reverse(), signal),
  };
}

function tabSlots(): Slots {
  const [all, streams, line] = [new Gate(SLOTS), new Gate(STREAM_SLOTS), new Gate(1)];
  return {
    shared: false,
    async tryStream(signal) {
      if (!all.hasRoom || !streams.hasRoom) return false;
      await Promise.all([all.enter(signal), streams.enter(signal)]);
      return true;
    },
    takeStream: (signal) => streams.enter(signal).then(() => all.enter(signal)),
    takeTurn: (signal) => all.enter(signal),
    joinLine: (signal) => line.enter(signal),
  };
}
