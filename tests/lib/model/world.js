// The model's cluster: what it has held at each moment, its faults, and a link that can hold a list back.
import { setImmediate as nextTask } from "node:timers/promises";

export const NAMESPACES = ["a", "b", "c"];
const NAMES = ["p", "q", "r", "s", "t"];
/** About one pod, so that a list is seen in pieces. */
const PIECE_BYTES = 200;

export const describe = ({ metadata, spec }) =>
  `${metadata.namespace}/${metadata.name} ${metadata.uid} ${spec.count}`;

export class World {
  /** Each state that the server has held, as sorted objects. */
  history = [[]];
  /** Listeners make no more calls. */
  isCalm = false;
  #objects = new Map();
  #state;
  #counter = 0;
  #signals = [];
  #failure;
  /** While lists are slow, the pieces that wait for `deliverSome`. */
  #held;

  clusters = [];
  /** How many full lists have been asked for. */
  lists = 0;

  constructor(server, seed, seen) {
    Object.assign(this, { server, seen });
    this.#state = seed * 7919;
  }

  connect(options) {
    const cluster = this.server.connect({ ...options, fetch: (url, init) => this.#fetch(url, init) });
    this.clusters.push(cluster);
    return cluster;
  }

  below(bound) {
    this.#state = (this.#state * 48271) % 2147483647;
    return (this.#state >> 4) % bound;
  }

  pick(choices) {
    return choices[this.below(choices.length || 1)];
  }

  write() {
    const [namespace, name] = [this.pick(NAMESPACES), this.pick(NAMES)];
    const key = `${namespace}/${name}`;
    const old = this.#objects.get(key);
    const choice = this.below(5);
    if (old && choice < 2) this.#record(key, void this.server.remove(old));
    if (old && choice === 0) return;
    const uid = this.#objects.get(key)?.metadata.uid ?? `uid-${++this.#counter}`;
    const spec = { count: this.below(6) };
    const labels = { tier: this.pick(["web", "web", "db"]) };
    this.#record(
      key,
      this.server.apply({ apiVersion: "v1", kind: "Pod", metadata: { namespace, name, uid, labels }, spec }),
    );
  }

  breakSomething() {
    const { faults } = this.server;
    this.pick([
      () => faults.drop(),
      () => faults.compact(),
      () => faults.stall(),
      () => faults.refuse(503),
      () => faults.refuse(403, { namespace: this.pick(NAMESPACES) }),
      () => faults.clear(),
    ])();
  }

  /** Leaves every watch with a slow list that differs from its cache in several objects. */
  async hideChangesBehindRelist() {
    this.#held ??= [];
    this.server.faults.stall();
    for (let i = 0; i < 8; i++) this.write();
    for (const fault of ["compact", "drop", "clear"]) this.server.faults[fault]();
    await this.server.settled();
    for (let i = this.below(6); i > 0; i--) await this.deliverSome();
  }

  get isRelisting() {
    return this.#held?.length > 0;
  }

  async deliverSome() {
    for (const release of this.#held?.splice(0) ?? []) release();
    await nextTask();
  }

  mend() {
    this.server.faults.clear();
    for (const release of this.#held ?? []) release();
    this.#held = undefined;
    for (const cluster of this.clusters) cluster.retry();
  }

  openRequests() {
    return this.#signals.filter((signal) => !signal.aborted).length;
  }

  /** The library catches what a listener throws, so a listener's failed check is kept here. */
  guard(listener) {
    return (value) => {
      try {
        listener(value);
      } catch (error) {
        this.#failure ??= error;
      }
    };
  }

  throwFailure() {
    if (this.#failure) throw this.#failure;
  }

  #record(key, object) {
    if (object) this.#objects.set(key, object);
    else this.#objects.delete(key);
    this.history.push([...this.#objects.keys()].sort().map((key) => this.#objects.get(key)));
  }

  async #fetch(url, init) {
    this.#signals.push(init.signal);
    if (url.includes("limit=1000")) this.lists++;
    const response = await this.server.fetch(url, init);
    if (!this.#held || !url.includes("limit=1000")) return response;
    const bytes = new Uint8Array(await response.arrayBuffer());
    let sent = 0;
    const pull = async (body) => {
      await new Promise((release) => (this.#held ? this.#held.push(release) : release()));
      body.enqueue(bytes.slice(sent, sent + PIECE_BYTES));
      sent += PIECE_BYTES;
      if (sent >= bytes.length) body.close();
    };
    return new Response(new ReadableStream({ pull }), response);
  }
}
