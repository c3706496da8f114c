// Applies what a test gives to `apply`: one manifest, an array of them, or a `List`.
import type { KubeObject } from "../../www/lib/types.js";
import { checkObject } from "./check.js";
import type { Engine } from "./engine.js";
import type { Manifest } from "./types.js";

interface List extends Manifest {
  items: unknown[] | null;
}

/** Returns what was stored, in the shape that was given. */
export function applyManifests(engine: Engine, given: unknown): unknown {
  if (Array.isArray(given)) return applyAll(engine, flatten(given));
  if (isList(given)) return { ...given, items: applyAll(engine, flatten(given)) };
  return JSON.parse(engine.apply(checkObject("apply", given, "an object, an array of them or a List")));
}

/** A custom kind's name may end in "List" too, but its objects have names. */
function isList(given: unknown): given is List {
  const { kind, items, metadata } = (given ?? {}) as Partial<KubeObject>;
  return String(kind).endsWith("List") && (Array.isArray(items) || items === null) && !metadata?.name;
}

function flatten(given: unknown): Manifest[] {
  // A YAML parser gives null for an empty document.
  if (given === null || given === undefined) return [];
  if (Array.isArray(given)) return given.flatMap(flatten);
  if (!isList(given)) return [checkObject("apply", given, "only objects in an array or a List")];
  // The items of a PodList do not say that they are pods.
  const type = given.kind === "List" ? {} : { apiVersion: given.apiVersion, kind: given.kind?.slice(0, -4) };
  return flatten(given.items).map((item) => ({ ...type, ...item }));
}

/** CRDs go first, so that their objects may come anywhere in the list. */
function applyAll(engine: Engine, manifests: Manifest[]): KubeObject[] {
  const rank = ({ kind }: Manifest): number => (kind === "CustomResourceDefinition" ? 0 : 1);
  const stored: KubeObject[] = [];
  for (const [index, manifest] of [...manifests.entries()].sort(([, a], [, b]) => rank(a) - rank(b))) {
    try {
      stored[index] = JSON.parse(engine.apply(manifest));
    } catch (cause) {
      throw new Error(`manifest ${index + 1} of ${manifests.length}: ${(cause as Error).message}`, { cause });
    }
  }
  return stored;
}
