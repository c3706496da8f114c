import type { KubeObject } from "../lib/index.js";

export const HIDDEN = "(hidden)";

export const isSecret = (object: KubeObject): boolean =>
  object.kind === "Secret" && object.apiVersion === "v1";

/**
 * Whether this field of a Secret may hold a secret value. Every annotation may: `kubectl apply` and other
 * tools keep a copy of the whole object in one, each under a name of its own.
 */
export const isSecretPath = ([first, second]: readonly string[]): boolean =>
  first === "data" || first === "stringData" || (first === "metadata" && second === "annotations");

function hide(values: Record<string, unknown>): Record<string, string> {
  return Object.fromEntries(Object.keys(values).map((key) => [key, HIDDEN]));
}

/** The object with its keys in view and its secret values hidden. Other kinds come back as they are. */
export function masked(object: KubeObject): KubeObject {
  if (!isSecret(object)) return object;
  const { data, stringData, metadata } = object;
  return {
    ...object,
    ...(data && { data: hide(data) }),
    ...(stringData && { stringData: hide(stringData) }),
    metadata: { ...metadata, ...(metadata.annotations && { annotations: hide(metadata.annotations) }) },
  };
}

/** A Secret's value as text, unless it is binary. */
export function decode(base64: string): string | undefined {
  try {
    const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
