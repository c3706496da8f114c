// One watch of the model, the random calls that a page makes on it, and what must hold of it.
import assert from "node:assert/strict";
import { connect } from "kubetide";
import { describe, NAMESPACES } from "./world.js";

const FILTERS = [undefined, undefined, ({ spec }) => spec.count % 2 === 0, ({ spec }) => spec.count < 4];
const SCOPES = [undefined, "a", ["a", "b"], NAMESPACES];
const SELECTORS = [{}, {}, {}, { labelSelector: "tier=web" }, { name: "p" }];

/** A cache that is built from events alone, and refuses one that is out of turn. */
class Replay {
  #objects = new Map();

  constructor(objects = []) {
    for (const object of objects) this.hear({ type: "ADDED", ...object.metadata, object });
  }

  hear({ type, namespace, name, uid, object, previous }) {
    const key = `${namespace}/${name}`;
    const held = this.#objects.get(key);
    assert.equal(held && describe(held), previous && describe(previous), `previous of ${type} ${key}`);
    assert.equal(held?.metadata.uid, type === "ADDED" ? undefined : uid, `${type} ${key}`);
    if (type === "DELETED") this.#objects.delete(key);
    else this.#objects.set(key, object);
  }

  list() {
    return [...this.#objects.values()].map(describe).sort();
  }
}

export class Observer {
  isStopped = false;
  #isPaused = false;
  /** It has had a full state, so from now on it may show only full states. */
  #isWhole = false;
  /** The filters that the cache may be under: a paused watch keeps its old one. */
  #filters;
  /** For each namespace, the index in the history of what it last showed. */
  #moments = new Map();
  #replays = new Set();
  #lastState;
  #world;

  /** With `earlier`, it may start from that one's snapshot. */
  constructor(world, earlier, options = world.below(3) === 0 && earlier?.options) {
    this.#world = world;
    // Only a listener that is added in the same tick gets no replay of a snapshot's rows.
    this.isFresh = true;
    queueMicrotask(() => {
      this.isFresh = false;
    });
    const from = earlier && world.below(2) ? earlier.watch.snapshot() : undefined;
    this.options = from
      ? earlier.options
      : options || {
          namespace: world.pick(SCOPES),
          select: world.pick([undefined, ["spec"]]),
          ...world.pick(SELECTORS),
        };
    this.#filters = [world.pick(FILTERS)];
    this.cluster = world.pick(world.clusters);
    this.watch = this.cluster.watch(world.pick(["pods", "po"]), {
      ...this.options,
      filter: this.#filters[0],
      from,
    });
    if (from && this.watch.size > 0) world.seen.add("restored");
    if (!from && earlier?.options === this.options) world.seen.add("shared");
    this.#listen(this.watch.list());
    this.watch.on(
      "status",
      world.guard((status) => this.#heardStatus(status)),
    );
  }

  act() {
    const world = this.#world;
    if (world.isRelisting) world.seen.add("call in a relist");
    world.pick([
      () => this.#setFilter(world.pick(FILTERS)),
      () => this.#setFilter(world.pick(FILTERS)),
      () => this.#setPaused(true),
      () => this.#setPaused(false),
      () => this.#setPaused(false),
      () => this.#listen(this.isFresh ? this.watch.list() : []),
      () => this.#checkSnapshot(),
      () => this.watch.retry(),
      () => world.below(3) === 0 && this.#stop(),
    ])();
  }

  /** No relist is seen half done: each namespace shows a state that the server once held. */
  checkWhole(objects = this.watch.list(), filters = this.#filters) {
    if (!this.#isWhole) return;
    for (const scope of [this.options.namespace].flat()) {
      const inScope = (object) => !scope || object.metadata.namespace === scope;
      const shown = String(objects.filter(inScope).map(describe));
      // The rows may never go back to before the earliest moment that they can last have stood for.
      const since = objects === this.watch.list() ? (this.#moments.get(scope) ?? 0) : 0;
      const isShown = (state, filter = () => true) =>
        String(state.filter(inScope).filter(this.#isSelected).filter(filter).map(describe)) === shown;
      const moment = this.#world.history.findIndex(
        (state, index) => index >= since && filters.some((filter) => isShown(state, filter)),
      );
      assert.ok(moment >= 0, `the server never held ${shown} after state ${since}`);
      if (objects === this.watch.list()) this.#moments.set(scope, moment);
    }
  }

  checkSettled() {
    const cache = this.watch.list().map(describe);
    for (const replay of this.#replays) assert.deepEqual(replay.list(), cache, "a replay of the events");
    assert.equal(this.#lastState, this.watch.status.state, "the last status that was heard");
    // A listener that resumed or filtered just now may have left work to do.
    if (this.#world.isCalm) assert.equal(this.watch.status.state, "live", JSON.stringify(this.watch.status));
    if (this.watch.status.state !== "live") return;
    const namespaces = [this.options.namespace ?? NAMESPACES].flat();
    const held = this.#world.history.at(-1).filter(({ metadata }) => namespaces.includes(metadata.namespace));
    assert.deepEqual(
      cache,
      held
        .filter(this.#isSelected)
        .filter(this.#filters.at(-1) ?? Boolean)
        .map(describe),
      "a live cache",
    );
  }

  checkStopped() {
    assert.deepEqual([this.watch.status.state, this.#lastState], ["stopped", "stopped"]);
  }

  #isSelected = ({ metadata }) => {
    const { name = metadata.name, labelSelector } = this.options;
    return metadata.name === name && (!labelSelector || metadata.labels.tier === "web");
  };

  #heardStatus({ state }) {
    assert.notEqual(this.#lastState, "stopped", "a status after stopped");
    this.#lastState = state;
    this.#isWhole ||= state === "live";
    if (state === "stale") this.#world.seen.add("stale");
    this.#maybeAct();
  }

  #maybeAct() {
    this.checkWhole();
    if (this.#world.isCalm || this.isStopped || this.#world.below(8) > 0) return;
    this.#world.seen.add("call in a listener");
    this.act();
  }

  #listen(objects) {
    const [world, replay] = [this.#world, new Replay(objects)];
    if (this.#replays.size >= 4) return;
    this.#replays.add(replay);
    const hear = (events) => {
      assert.ok(!this.isStopped, "an event after stop()");
      for (const event of [events].flat()) replay.hear(event);
      this.#maybeAct();
    };
    const way = world.pick(["event", "batch", "iterator"]);
    if (way !== "iterator") return void this.watch.on(way, world.guard(hear));
    world.seen.add("iterator");
    void (async () => {
      for await (const event of this.watch) world.guard((event) => replay.hear(event))(event);
    })();
  }

  #setFilter(filter) {
    this.#filters = this.#isPaused ? [...this.#filters, filter] : [filter];
    this.watch.setFilter(filter);
  }

  #setPaused(isPaused) {
    this.#isPaused = isPaused;
    if (!isPaused) this.#filters = this.#filters.slice(-1);
    this.watch[isPaused ? "pause" : "resume"]();
  }

  #checkSnapshot() {
    const offline = connect({ url: "memory://kubetide", fetch: () => new Promise(() => {}) });
    this.checkWhole(offline.watch("pods", { ...this.options, from: this.watch.snapshot() }).list(), [
      undefined,
    ]);
    offline.close();
  }

  #stop() {
    this.isStopped = true;
    this.watch.stop();
  }
}
