import { type BatchRecord, Op } from "../../../build/core/kubetide.js";
import type { Change } from "./change.js";

/** Turns one core's batches into changes. `src/store/batch.rs` defines the records. */
export class BatchReader {
  readonly #templates: string[] = [];
  readonly #hasCells: boolean;

  constructor(hasCells: boolean) {
    this.#hasCells = hasCells;
  }

  read(batch: string, now: number): Change[] {
    const changes: Change[] = [];
    for (const record of JSON.parse(batch) as BatchRecord[]) {
      const change = this.#toChange(record, now);
      if (change) changes.push(change);
    }
    return changes;
  }

  #toChange(record: BatchRecord, now: number): Change | undefined {
    switch (record[0]) {
      case Op.Added:
      case Op.Modified:
      case Op.Deleted: {
        const { 1: namespace, 2: name, 3: uid, 4: resourceVersion, 5: slot, 6: text, 7: cells } = record;
        const template = slot === null ? undefined : this.#templates[slot];
        const row: [string, number] | undefined = this.#hasCells ? [cells, now] : undefined;
        const object = { namespace, name, uid, resourceVersion, template, text, row };
        return record[0] === Op.Deleted
          ? { type: "delete", namespace, name, last: object }
          : { type: "put", object };
      }
      case Op.Vanished:
        return { type: "delete", namespace: record[1], name: record[2], last: undefined };
      case Op.Template:
        this.#templates[record[1]] = record[2];
        return undefined;
      case Op.Columns:
        return { type: "columns", columns: JSON.parse(record[1]) };
      case Op.ListBegan:
        return { type: "list-start" };
      case Op.ListEnded:
        return { type: "list-end" };
      case Op.Cleared:
        return { type: "clear" };
    }
  }
}
