// One ReplicaSet of a Deployment: it keeps as many pods as the Deployment wants of one template.
import type { Engine } from "../engine.js";
import {
  type Deployment,
  nameSuffix,
  type Pod,
  type PodSpec,
  type PodTemplate,
  type Subject,
  timestamp,
} from "../objects.js";
import type { Host, PodOwner, RunningPod } from "./host.js";

export const REVISION = "deployment.kubernetes.io/revision";

export class ReplicaSet implements PodOwner {
  readonly name: string;
  /** The Deployment's template, in JSON. */
  readonly source: string;
  readonly podChanged: () => void;
  revision: number;
  /** How many pods it should have. */
  replicas = 0;
  /** By name. A pod that is terminating is left out. */
  readonly pods = new Map<string, RunningPod>();
  readonly #engine: Engine;
  readonly #host: Host;
  readonly #owner: Subject["metadata"];
  readonly #selector: object;
  readonly #template: PodTemplate;
  readonly #created: string;
  #uid: string | undefined;
  #generation = 1;
  /** The numbers that were last written, to spare a write that would change nothing. */
  #written = { replicas: 0, summary: "" };

  constructor(
    engine: Engine,
    host: Host,
    { metadata, spec }: Deployment,
    revision: number,
    podChanged: () => void,
  ) {
    const hash = { "pod-template-hash": nameSuffix(9) };
    const { template = {}, selector } = spec ?? {};
    this.name = `${metadata.name}-${hash["pod-template-hash"]}`;
    this.source = JSON.stringify(template);
    this.revision = revision;
    this.podChanged = podChanged;
    this.#engine = engine;
    this.#host = host;
    this.#owner = { name: metadata.name, namespace: metadata.namespace, uid: metadata.uid };
    this.#selector = { ...selector, matchLabels: { ...selector?.matchLabels, ...hash } };
    const labels = { ...template.metadata?.labels, ...hash };
    this.#template = { ...template, metadata: { ...template.metadata, labels } };
    this.#created = timestamp(host.now());
    // Its pods need the uid that the server gives it.
    this.#uid = (JSON.parse(engine.apply(this.#manifest())) as Subject).metadata.uid;
  }

  get namespace(): string | undefined {
    return this.#owner.namespace;
  }

  get labels(): Record<string, string> {
    return this.#template.metadata?.labels ?? {};
  }

  get spec(): PodSpec {
    return this.#template.spec ?? {};
  }

  get ready(): number {
    let ready = 0;
    for (const pod of this.pods.values()) ready += Number(pod.isReady);
    return ready;
  }

  podManifest(name: string): Pod {
    const metadata = {
      name,
      generateName: `${this.name}-`,
      namespace: this.namespace,
      labels: this.labels,
      annotations: this.#template.metadata?.annotations,
      ownerReferences: [controllerReference("ReplicaSet", this.name, this.#uid)],
    };
    return { apiVersion: "v1", kind: "Pod", metadata, spec: this.spec };
  }

  /** Starts or terminates pods until there are `replicas`. Those that are not ready go first. */
  scale(replicas: number): void {
    this.replicas = replicas;
    while (this.pods.size < replicas) {
      const name = `${this.name}-${nameSuffix(5)}`;
      if (!this.pods.has(name)) this.pods.set(name, this.#host.runPod(this, name));
    }
    if (this.pods.size === replicas) return;
    const readyFirst = [...this.pods].sort(([, a], [, b]) => Number(b.isReady) - Number(a.isReady));
    for (const [name, pod] of readyFirst.slice(replicas)) {
      this.pods.delete(name);
      pod.terminate();
    }
  }

  /** With `always`, it also undoes what someone else wrote. */
  write(always = false): void {
    const summary = [this.revision, this.replicas, this.pods.size, this.ready].join();
    if (summary === this.#written.summary && !always) return;
    if (this.replicas !== this.#written.replicas) this.#generation++;
    this.#written = { replicas: this.replicas, summary };
    this.#engine.apply(this.#manifest());
  }

  delete(): void {
    this.scale(0);
    this.#engine.remove(this.#manifest());
  }

  #manifest(): Subject {
    const { name, namespace, uid } = this.#owner;
    const ready = this.ready || undefined;
    const manifest = {
      apiVersion: "apps/v1",
      kind: "ReplicaSet",
      metadata: {
        name: this.name,
        namespace,
        uid: this.#uid,
        generation: this.#generation,
        creationTimestamp: this.#created,
        labels: this.labels,
        annotations: { [REVISION]: String(this.revision) },
        ownerReferences: [controllerReference("Deployment", name, uid)],
      },
      spec: { replicas: this.replicas, selector: this.#selector, template: this.#template },
      status: {
        observedGeneration: this.#generation,
        replicas: this.pods.size,
        fullyLabeledReplicas: this.pods.size || undefined,
        readyReplicas: ready,
        availableReplicas: ready,
      },
    };
    return manifest;
  }
}

function controllerReference(kind: string, name: string, uid: string | undefined): object {
  return { apiVersion: "apps/v1", kind, name, uid, controller: true, blockOwnerDeletion: true };
}
