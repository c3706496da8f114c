// What tabs say to each other. Only tabs of one build meet, so nothing here has a version.
import type { Change, PackedObject } from "../lib/source/change.js";
import type { Command } from "../lib/source/source.js";

/** Said at the meeting place, to all. `follower` is also the name of the channel on which that one listens. */
export type Call =
  | { type: "leading" }
  /** `holds` is the version of the follower's rows, if it has a whole state. */
  | { type: "join"; follower: string; holds: string | undefined }
  | { type: "ping"; follower: string; isHidden: boolean }
  | { type: "leave"; follower: string }
  | { type: "command"; command: Command };

/** Said by a leader to one follower. With no items it answers a ping. */
export interface Answer {
  leader: string;
  items: Item[];
  isLast?: boolean;
}

/** Many objects share a template of some kilobytes, so it is sent once, and then named by its slot. */
type SentObject = Omit<PackedObject, "template"> & { template: number | undefined };

export type Item =
  | Exclude<Change, { type: "put" | "delete" }>
  | { type: "template"; slot: number; text: string }
  | { type: "put"; object: SentObject }
  | { type: "delete"; namespace: string; name: string; last: SentObject | undefined };

const TEMPLATE_SLOTS = 4096;

/** Turns the changes for one follower into items. */
export class ItemWriter {
  readonly #slots = new Map<string, number>();

  write(change: Change, items: Item[]): void {
    if (change.type === "put") items.push({ ...change, object: this.#sent(change.object, items) });
    else if (change.type === "delete")
      items.push({ ...change, last: change.last && this.#sent(change.last, items) });
    // What a caller's function threw may hold a token.
    else if (change.type === "status")
      items.push({ ...change, failures: change.failures.map(({ thrown: _, ...failure }) => failure) });
    else items.push(change);
  }

  #sent(object: PackedObject, items: Item[]): SentObject {
    const text = object.template;
    if (text === undefined) return { ...object, template: undefined };
    let slot = this.#slots.get(text);
    if (slot === undefined) {
      if (this.#slots.size === TEMPLATE_SLOTS) this.#slots.clear();
      slot = this.#slots.size;
      this.#slots.set(text, slot);
      items.push({ type: "template", slot, text });
    }
    return { ...object, template: slot };
  }
}

/** Turns one writer's items back into changes. */
export class ItemReader {
  readonly #templates: string[] = [];

  read(items: readonly Item[]): Change[] {
    const changes: Change[] = [];
    for (const item of items) {
      if (item.type === "template") this.#templates[item.slot] = item.text;
      else if (item.type === "put") changes.push({ ...item, object: this.#packed(item.object) });
      else if (item.type === "delete") changes.push({ ...item, last: item.last && this.#packed(item.last) });
      else changes.push(item);
    }
    return changes;
  }

  #packed(object: SentObject): PackedObject {
    return { ...object, template: this.#templates[object.template ?? -1] };
  }
}
