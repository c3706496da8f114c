// The test's end of recorder.js. A page is anything that can `evaluate` an expression.
import assert from "node:assert/strict";
import { eventually } from "../../support/eventually.js";

/** Retries come quickly, so that tests wait for the fault and not for the backoff. */
export const QUICK = { backoff: { initialMs: 50, maxMs: 400 } };

/** Calls `work(module, argument)` in the page, where `module` is recorder.js. */
export function inPage(page, work, argument) {
  const call = `(${work})(module, ${JSON.stringify(argument)})`;
  return page.evaluate(`import("/static/tests/e2e/support/recorder.js").then((module) => ${call})`);
}

export async function startWatch(page, resource, options = {}, connection = QUICK) {
  return new Probe(
    page,
    await inPage(page, ({ record }, args) => record(...args), [resource, options, connection]),
  );
}

/** Starts a watch, waits until it is live, and forgets its first events. */
export async function liveWatch(...args) {
  const probe = await startWatch(...args);
  await probe.reaches("live");
  await probe.takeEvents();
  return probe;
}

/** Keeps a watch's snapshot where it outlasts a reload. */
export function saveSnapshot(probe) {
  return probe.run(async ({ watch }) => {
    const store = await caches.open("test");
    await store.put("/snapshot", new Response(watch.snapshot()));
    await store.put("/known", Response.json(watch.list()));
  });
}

/** `damage` flips one bit of the saved snapshot. With `ignored`, no object of it is taken as known. */
export async function startFromSnapshot(page, resource, namespace, { damage, ignored } = {}) {
  const start = async ({ record }, { resource, namespace, damage, ignored, connection }) => {
    const from = new Uint8Array(await (await caches.match("/snapshot")).arrayBuffer());
    if (damage) from[from.length >> 1] ^= 1;
    return record(
      resource,
      { namespace, from },
      connection,
      ignored ? [] : await (await caches.match("/known")).json(),
    );
  };
  return new Probe(
    page,
    await inPage(page, start, { resource, namespace, damage, ignored, connection: QUICK }),
  );
}

export const summary = (events) => events.map(({ type, name }) => `${type} ${name}`);
const byUid = (objects) => objects.toSorted((a, b) => (a.metadata.uid < b.metadata.uid ? -1 : 1));

export class Probe {
  #taken = 0;

  constructor(page, index) {
    this.page = page;
    this.index = index;
  }

  /** Calls `work(recorder, argument)` in the page. */
  run(work, argument) {
    return inPage(
      this.page,
      `({ recorders }, argument) => (${work})(recorders[${this.index}], argument)`,
      argument,
    );
  }

  /** "events", "statuses", "errors" or "logs" so far; or "ready", once it is "resolved" or an error. */
  read(field) {
    return this.run((recorder, name) => recorder[name], field);
  }

  async states() {
    const states = (await this.read("statuses")).map((status) => status.state);
    return states.filter((state, index) => state !== states[index - 1]);
  }

  status() {
    return inPage(
      this.page,
      (module, index) => module.describeStatus(module.recorders[index].watch.status),
      this.index,
    );
  }

  names() {
    return this.run(({ watch }) => watch.entries().map((entry) => entry.name));
  }

  reaches(state) {
    return eventually(async () => {
      const status = await this.status();
      assert.equal(status.state, state, `not ${state}: ${JSON.stringify(status)}`);
      return status;
    });
  }

  holds(names) {
    return eventually(async () => assert.deepEqual(await this.names(), names));
  }

  firstError() {
    return eventually(async () => (await this.read("errors"))[0] ?? null);
  }

  /** The events since the last call, once there are `count`. */
  async takeEvents(count = 0) {
    const events = await eventually(async () => {
      const fresh = await this.run(({ events }, taken) => events.slice(taken), this.#taken);
      assert.ok(fresh.length >= count, `expected ${count} events, got: ${summary(fresh)}`);
      return fresh;
    });
    this.#taken += events.length;
    return events;
  }

  /** Waits until the watch is live, and both its cache and a replay of its events equal `kubectl get`. */
  async equalsKubectl(plane, ...args) {
    const { items } = JSON.parse(await plane.kubectl(["get", ...args, "-o", "json"]));
    await eventually(async () => {
      const seen = await this.run(({ watch, replayed, broken }) =>
        JSON.stringify({
          state: watch.status.state,
          list: watch.list(),
          replayed: [...replayed.values()],
          broken,
        }),
      );
      const { state, list, replayed, broken } = JSON.parse(seen);
      assert.deepEqual(broken, []);
      assert.deepEqual(byUid(list), byUid(items));
      assert.deepEqual(byUid(replayed), byUid(items));
      assert.equal(state, "live");
    });
  }
}
