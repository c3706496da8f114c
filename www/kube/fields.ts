// Reads objects of any shape. A field that is missing, or has another type, reads as empty.
import { groupOf } from "../lib/discovery/names.js";

export type Fields = Readonly<Record<string, unknown>>;

const NONE: Fields = {};

export const isRecord = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const record = (value: unknown): Fields => (isRecord(value) ? value : NONE);

export const records = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isRecord) : []);

export const text = (value: unknown): string => (typeof value === "string" ? value : "");

/** The server leaves a count of zero out. */
export const count = (value: unknown): number => (typeof value === "number" ? value : 0);

/** Such as "Deployment.apps", or "Pod". kubectl and `cluster.watch` both take this form. */
export function qualifiedKind({ apiVersion, kind }: Fields): string {
  const group = groupOf(text(apiVersion));
  return group ? `${text(kind)}.${group}` : text(kind);
}

export const condition = (status: Fields, type: string): Fields =>
  records(status.conditions).find((one) => one.type === type) ?? NONE;

export const holds = (status: Fields, type: string): boolean => condition(status, type).status === "True";

/** Whether a pod's containers have ended for good. */
export const isFinished = (status: Fields): boolean =>
  status.phase === "Succeeded" || status.phase === "Failed";

/** A sidecar is an init container that keeps running beside the others. */
export const isSidecar = (initContainer: Fields): boolean => initContainer.restartPolicy === "Always";
