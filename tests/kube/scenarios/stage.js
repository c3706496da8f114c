// Acts out a scenario on a real control plane, in a namespace of its own.
//
// A scenario has a `title`, a `subject` such as "Deployment/web", and `steps`. Each step has `act(stage)`,
// `truth(stage)`, which asks the cluster without kubetide, and what `Views.check` is to find.
import assert from "node:assert/strict";
import { connect } from "kubetide";
import { eventually } from "../../support/eventually.js";
import { CLUSTER_WIDE, reference } from "../objects.js";
import { Views } from "./views.js";

const PATIENTLY = { timeoutMs: 480_000, intervalMs: 500 };
const KINDS =
  "Pod Service PersistentVolumeClaim Event EndpointSlice Deployment ReplicaSet StatefulSet DaemonSet Job CronJob Node StorageClass".split(
    " ",
  );

class Stage {
  constructor(plane, namespace, node) {
    Object.assign(this, { plane, namespace, node });
  }

  /** `id` is "Kind" or "Kind/name". */
  path(id) {
    const { apiVersion, kind, name } = reference(id);
    const scope = CLUSTER_WIDE.includes(kind) ? [] : ["namespaces", this.namespace];
    const plural = `${kind.toLowerCase().replace(/ss$/, "sse")}s`;
    return ["", apiVersion === "v1" ? "api" : "apis", apiVersion, ...scope, plural, name ?? []]
      .flat()
      .join("/");
  }

  create(id, { metadata, ...rest } = {}) {
    const { apiVersion, kind, name } = reference(id);
    // A new namespace takes no pod until it has its service account, and a new kind is not served at once.
    const body = { apiVersion, kind, metadata: { name, ...metadata }, ...rest };
    return eventually(() => this.plane.request("POST", this.path(kind), body), PATIENTLY);
  }

  get = (id) => this.plane.request("GET", this.path(id));
  patch = (id, patch, subresource = "") => this.plane.request("PATCH", this.path(id) + subresource, patch);
  remove = (id) => this.plane.request("DELETE", this.path(id));
  /** A controller that waits, after a refusal or for a schedule, looks again when its object changes. */
  nudge = (id) => this.patch(id, { metadata: { annotations: { nudged: "yes" } } });
  until = (check) => eventually(check, PATIENTLY);

  async list(kind) {
    const { apiVersion, items } = await this.get(kind);
    return items.map((item) => ({ apiVersion, kind, ...item }));
  }

  async expectRollout(id, pattern) {
    const args = ["rollout", "status", id.toLowerCase(), "--watch=false", `--namespace=${this.namespace}`];
    assert.match(await this.plane.kubectl(args), pattern);
  }

  /** The number of ready endpoints that have a port. */
  async expectEndpoints(count) {
    const slices = (await this.list("EndpointSlice")).filter(({ ports }) => ports?.length);
    assert.equal(
      slices.flatMap(({ endpoints }) => endpoints ?? []).filter(({ conditions }) => conditions.ready).length,
      count,
    );
  }

  async expectEvent(pattern) {
    assert.match(
      (await this.list("Event")).map(({ reason, message }) => `${reason}: ${message}`).join("\n"),
      pattern,
    );
  }
}

/** `seen(index, objects)` gets the objects on which each step passed. */
export async function actOut(t, name, scenario, { plane, node, seen }) {
  const stage = new Stage(plane, name, node);
  await stage.create(`Namespace/${name}`);
  await scenario.prepare?.(stage);
  // Each view has a dozen watches or so. This spares the server from renewing them all twice a minute.
  const cluster = connect({ url: plane.url, staleAfterMs: 600_000 });
  const views = new Views(cluster, name, scenario);
  t.after(() => {
    views.stop();
    cluster.close();
  });
  const kinds = new Set([...KINDS, reference(scenario.subject).kind]);
  for (const [index, step] of scenario.steps.entries()) {
    await step.act(stage);
    await stage
      .until(async () => {
        views.check(step);
        await step.truth?.(stage);
        const objects = (await Promise.all([...kinds].map((kind) => stage.list(kind)))).flat();
        views.checkAgainst(objects, step);
        views.check(step);
        seen?.(index, objects);
      })
      .catch((cause) => assert.fail(`step ${index + 1}: ${cause.message}`));
  }
  if (scenario.neverFails) assert.deepEqual([...views.failures], []);
}

export const LABELS = { app: "web" };

/** The `spec` of a Deployment, a StatefulSet or a DaemonSet. */
export const workload = (podSpec, more) => ({
  spec: {
    selector: { matchLabels: LABELS },
    template: { metadata: { labels: LABELS }, spec: podSpec },
    ...more,
  },
});

export const service = (spec) => ({ spec: { selector: LABELS, ports: [{ port: 80 }], ...spec } });

export const withTemplate = (spec) => ({ spec: { template: { spec } } });

/** What every view shows once the subject is mended. */
export const clear = (state = "ok") => ({ own: state, worst: new RegExp(`^${state} `), listed: [] });

export const ROLLED_OUT = {
  truth: (stage) => stage.expectRollout("Deployment/web", /successfully rolled out/),
  ...clear(),
};
