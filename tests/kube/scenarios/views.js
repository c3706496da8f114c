// Every view of one scenario's namespace, and the check that they all give the verdict that a step expects.
import assert from "node:assert/strict";
import { health, problems, related } from "kubetide/kube";
import { importSource } from "../../support/source.js";
import { CLUSTER_WIDE, reference } from "../objects.js";

const { pathsFor } = await importSource("www/ui/evidence.ts");
const { layOut } = await importSource("www/ui/fields.ts");
const { Rows } = await importSource("www/ui/rows.ts");

const idOf = ({ kind, name, metadata }) => `${kind}/${name ?? metadata.name}`;
const flatten = (node) => [node, ...node.children.flatMap(flatten)];

/** The rows that the widget draws, with no page around them. */
function widgetRows(cluster, resource, namespace) {
  const rows = new Rows({ updating() {}, changed() {}, updated() {}, removed() {} });
  rows.follow(cluster.watch(resource, { namespace, as: "table", select: pathsFor(resource) }));
  rows.arrange(layOut([], { wide: false, namespace: false, resource }), "");
  return {
    verdictOn(name) {
      const { byKey, layout } = rows.shown;
      const row = byKey.get(`${namespace}/${name}`) ?? byKey.get(name);
      return row && { state: row.health, reason: layout.judge.reason(row.entry) };
    },
    stop: () => rows.follow(undefined),
  };
}

export class Views {
  /** Each line that `problems` has ever had as failing. */
  failures = new Set();
  #subject;
  #tree;
  #found;
  #tables = new Map();

  /** They end with `cluster`, after `stop()`. */
  constructor(cluster, namespace, { subject, kinds }) {
    const { apiVersion, kind, name } = reference(subject);
    this.#subject = subject;
    this.#tree = related(cluster, {
      apiVersion,
      kind,
      metadata: { name, namespace: CLUSTER_WIDE.includes(kind) ? undefined : namespace },
    });
    this.#found = problems(cluster, { namespace, kinds });
    this.#found.subscribe(({ items }) => {
      for (const { state, reason } of items) if (state === "failing") this.failures.add(reason);
    });
    for (const one of new Set([kind, "Pod"])) this.#tables.set(one, widgetRows(cluster, one, namespace));
  }

  /**
   * - `worst`: a pattern for "state Kind/name: reason" of the tree's worst.
   * - `listed`: the owners in `problems`.
   */
  check({ worst, listed }) {
    const [{ root }, { items }] = [this.#tree, this.#found];
    assert.deepEqual([this.#tree.status.state, this.#found.status.state], ["live", "live"]);
    assert.match(`${root.worst.state} ${idOf(root.worst)}: ${root.worst.reason}`, worst);
    assert.deepEqual(items.map(({ owner }) => idOf(owner)).sort(), listed, JSON.stringify(items));
    if (listed.length === 0) return;
    const item = items.find(({ owner, affected }) => [owner, ...affected].map(idOf).includes(this.#subject));
    assert.deepEqual([item.state, item.reason], [root.worst.state, root.worst.reason]);
    if (idOf(item.owner) === this.#subject) assert.deepEqual(item.cause, root.cause);
  }

  /**
   * Compares the views with `health` of `objects`, which were read from the server in another way.
   * - `own`: the state that `health` gives the subject.
   * - `pods`: the states of the pods, sorted.
   */
  checkAgainst(objects, { own, pods }) {
    const states = (test) =>
      objects
        .filter(test)
        .map((object) => health(object).state)
        .sort();
    assert.deepEqual(
      states((object) => idOf(object) === this.#subject),
      [own],
    );
    if (pods)
      assert.deepEqual(
        states(({ kind }) => kind === "Pod"),
        pods,
      );
    const nodes = new Map(flatten(this.#tree.root).map((node) => [idOf(node), node]));
    for (const object of objects) {
      const [alone, node, table] = [health(object), nodes.get(idOf(object)), this.#tables.get(object.kind)];
      if (table) assert.deepEqual(table.verdictOn(object.metadata.name), alone, `the row of ${idOf(object)}`);
      if (node && alone.state !== "unknown")
        assert.equal(node.health.state, alone.state, `the node of ${idOf(object)}`);
    }
  }

  stop() {
    for (const table of this.#tables.values()) table.stop();
  }
}
