// Owns one invariant: a cluster reads, stores, keeps and shares rows only until the first sign-out after its `connect`.
//
// A sign-out is `forget()` or a refusal of the credentials, on any cluster of the origin, since they may all share
// one cookie. Tabs send each other nothing. A cluster notes two marks in the database when it connects, and each
// transaction on rows first checks that they are unchanged.
import { promisifyRequest } from "idb-keyval";
import type { Settings } from "../options/connect.js";
import { attempt, commit, databaseExists, transact } from "./database.js";

/** The key of the origin's last sign-out. */
const SIGN_OUT = ["sign-out"];
/** `forget()` waits this long for the database, and so does a tab that wants to share. */
const TIMEOUT_MS = 6000;

interface SignOut {
  id: string;
  /** In epoch milliseconds. */
  at: number;
}

interface Marks {
  signOut: SignOut | undefined;
  /**
   * A random id, stored beside the rows of one user and URL. Whatever deletes those deletes it too: a sign-out
   * that has no room to store its own mark, a browser that clears the site's data, or a tab that writes version 1.
   */
  session: { id: string } | undefined;
}

/** The last sign-out that this page began. `done` never rejects. */
let lastHere: { id: string; done: Promise<void> } | undefined;

/** One cluster's right to the stored rows. A cluster with no `persist` or `share` has none, but can sign the others out. */
export class Session {
  /** The marks when the cluster connected, or `undefined` if a sign-out came before they could be read. */
  readonly #marks: Promise<Marks | undefined> | undefined;
  /** The last sign-out that this page began before the cluster connected. */
  readonly #lastBefore = lastHere;
  #isOver = false;
  #isRefused = false;
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#marks = this.#user === undefined ? undefined : this.#join();
    // A failure is logged by whatever needs the marks.
    this.#marks?.catch(() => {});
  }

  /** A sign-out in another tab shows here only after the next transaction. */
  get isOver(): boolean {
    return this.#isOver || lastHere !== this.#lastBefore;
  }

  /** Runs `work` in a transaction that no sign-out has come before. Otherwise it gives `undefined`. */
  async transact<T>(
    mode: IDBTransactionMode,
    work: (store: IDBObjectStore, followsSignOut: boolean) => Promise<T>,
  ): Promise<T | undefined> {
    const noted = await this.#marks;
    if (!noted) return this.#end();
    return transact(mode, async (store) => {
      const { signOut, session } = await this.#readMarks(store);
      const isSame = signOut?.id === noted.signOut?.id && session?.id === noted.session?.id;
      return isSame && !this.isOver ? work(store, signOut !== undefined) : this.#end();
    });
  }

  /** Names this session, alike in each of its tabs. Gives `undefined` once it is over, or if nothing can tell. */
  name(): Promise<string | undefined> {
    const named = this.transact("readonly", async () => JSON.stringify(await this.#marks));
    return attempt(this.#settings, "read the session", named, TIMEOUT_MS);
  }

  /** To be called with the last answer to each request. A run of refusals is one sign-out. */
  readonly answered = ({ status, redirect }: { status: number; redirect?: boolean }): void => {
    if (status >= 200 && status < 300 && !redirect) this.#isRefused = false;
    if (this.#isRefused || (status !== 401 && !redirect)) return;
    this.#isRefused = true;
    void this.signOut();
  };

  /** Ends every session of the origin, and deletes this user's rows, or everyone's if the user is not known. */
  readonly signOut = (): Promise<void> => {
    const mark: SignOut = { id: randomId(), at: Date.now() };
    const user = this.#user;
    const write = async (): Promise<void> => {
      if (user === undefined && !(await databaseExists())) return;
      // Two transactions, so that a full disk cannot undo the deletion.
      await Promise.all([
        commit((store) =>
          user === undefined ? store.clear() : store.delete(IDBKeyRange.bound([user], [user, []])),
        ),
        commit((store) => store.put(mark, SIGN_OUT)),
      ]);
    };
    const done = attempt(this.#settings, "delete the stored rows", write(), TIMEOUT_MS);
    lastHere = { id: mark.id, done };
    return done;
  };

  get #user(): string | undefined {
    return (this.#settings.persist ?? this.#settings.share)?.key;
  }

  async #join(): Promise<Marks | undefined> {
    const isSinceConnect = startPeriod();
    if (this.#lastBefore) await this.#lastBefore.done;
    return transact("readwrite", async (store) => {
      const { signOut, session } = await this.#readMarks(store);
      // The database answers some time after `connect`, and only the clock can place a sign-out in that gap.
      const isInGap = signOut && signOut.id !== this.#lastBefore?.id && isSinceConnect(signOut.at);
      if (isInGap || this.isOver) return undefined;
      if (session) return { signOut, session };
      const created = { id: randomId() };
      store.put(created, this.#sessionKey());
      await promisifyRequest(store.transaction);
      return { signOut, session: created };
    });
  }

  async #readMarks(store: IDBObjectStore): Promise<Marks> {
    const [signOut, session] = await Promise.all(
      [SIGN_OUT, this.#sessionKey()].map((key) => promisifyRequest(store.get(key))),
    );
    return { signOut, session };
  }

  #sessionKey(): string[] {
    return [this.#user ?? "", this.#settings.url];
  }

  #end(): undefined {
    this.#isOver = true;
    return undefined;
  }
}

/** Gives a test of whether a time lies between this call and the test's, even if the clock is set in between. */
function startPeriod(): (time: number) => boolean {
  const [start, steadyStart] = [Date.now(), performance.now()];
  return (time) => {
    const [end, elapsed] = [Date.now(), performance.now() - steadyStart];
    return time >= Math.min(start, end - elapsed) && time <= Math.max(end, start + elapsed);
  };
}

/** `crypto.randomUUID` is missing outside a secure context. */
function randomId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
