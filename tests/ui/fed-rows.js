// The widget's rows with no page and no server: a test makes each change by hand.
import { importSource } from "../support/source.js";

const { Rows } = await importSource("www/ui/rows.ts");
const { FOLLOWED } = await importSource("www/lib/live/followers.ts");

const NO_HOOKS = { updating() {}, changed() {}, updated() {}, removed() {} };

/** Gives `rows`, and `put` and `remove`, each of which is one batch of entries from a live watch. */
export function fedRows(layout, sort = "", hooks = {}) {
  const followers = new Set();
  const watch = {
    size: 0,
    status: { state: "live" },
    ready: Promise.resolve(),
    on: () => () => {},
    [FOLLOWED]: { followers, isReady: () => true },
  };
  const send = (side) => (entries) => {
    for (const follower of followers) {
      for (const entry of entries) follower.changed({ [side]: entry }, false);
      follower.batchEnded();
    }
  };
  const rows = new Rows({ ...NO_HOOKS, ...hooks });
  rows.follow(watch);
  rows.arrange(layout, sort);
  return { rows, put: send("after"), remove: send("before") };
}
