import { soon } from "../live/scheduler.js";
import { type Lens, retell } from "./retell.js";
import { type Command, type FeedState, lapsed, type Source, type SourceReader } from "./source.js";

/** A feed that others may be fed from. */
export interface Wider extends FeedState {
  send(command: Command): void;
  /** `released` is called when the feed is about to disconnect. Returns the remover. */
  onRelease(released: () => void): () => void;
}

/**
 * Gives a part of what a wider feed holds, for as long as that one is live. Then it is lost, and a core takes
 * over. So a failure is always the reader's own: a user who loses one right may keep another.
 */
export function narrowerSource(wider: Wider, lens: Lens, reader: SourceReader): Source {
  const leave = (): void => {
    close();
    soon(reader.lost);
  };
  const guardedLens: Lens = (diff) => {
    try {
      return lens(diff);
    } catch {
      // The wasm has run out of memory, which a core of its own will report.
      return void leave();
    }
  };
  const removers = [
    wider.onRelease(leave),
    retell(wider, guardedLens, (change) => {
      if (change.type === "columns" && !reader.store.isTable) return;
      if (change.type !== "status") return reader.receive([change]);
      const { progress } = change;
      const isLive = progress.state === "live" && !progress.isPolling;
      const loaded = reader.store.entries.size;
      if (!isLive) leave();
      reader.receive([isLive ? { ...change, progress: { ...progress, loaded } } : lapsed(reader.store)]);
    }),
  ];
  const close = (): void => {
    for (const remove of removers) remove();
  };
  return {
    send(command) {
      if (command === "suspend") {
        soon(() => reader.receive([lapsed(reader.store)]));
        leave();
      } else if (command !== "resume") wider.send(command);
    },
    close,
  };
}
