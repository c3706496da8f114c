import type { Cluster, KubetideError, LiveThing, WatchStatus } from "../../lib/index.js";
import { Life } from "../../lib/live/life.js";
import { memoLast } from "../../lib/live/memo.js";
import { servicesOf } from "../../lib/live/services.js";
import { asShown, combinedStatus } from "../../lib/live/status.js";
import { expect, fields, isName, readSignal } from "../../lib/options/check.js";
import type { Coverage } from "../types.js";
import type { Followed } from "./followed.js";
import type { World } from "./world.js";

export type Answer<V> = V & Coverage & LiveThing<V & Coverage & { readonly ready: boolean }>;

interface Question<V> {
  name: { resource: string; noun: string };
  world: World;
  signal: AbortSignal | undefined;
  /** If all of these are refused, there is no answer. */
  essential: readonly Followed[];
  /** The same object until something has changed. */
  read(): V;
  release(): void;
}

/** Checks the options that `related` and `problems` share. `others` names any more that are known. */
export function checkOptions(options: unknown, ...others: string[]): void {
  const { kinds = [], signal } = fields(options, "options", [...others, "kinds", "signal"]);
  expect(Array.isArray(kinds) && kinds.every(isName), "kinds", 'a list of names, such as ["configmaps"]');
  readSignal(signal);
}

/** Leaves out the refused watches, unless nothing essential would be left. */
function statusOfAll(
  all: readonly Followed[],
  essential: readonly Followed[],
  statusOf: (one: Followed) => WatchStatus,
): WatchStatus {
  const isAllowed = (followed: Followed): boolean => !followed.refusalIn(statusOf(followed));
  const isDenied = essential.length > 0 && !essential.some(isAllowed);
  return combinedStatus((isDenied ? essential : all.filter(isAllowed)).map(statusOf));
}

/** A watch that joined an earlier one's rows is ready even if it is refused, so its status counts too. */
function obstacleOf({ failure, taken: { status, isRead } }: Followed): KubetideError | undefined {
  if (status.reason === "refused") return status.error;
  return isRead ? undefined : failure;
}

/** True once every watch has loaded or is left out. Else the error that keeps it from that, if there is one. */
function readinessOf(all: readonly Followed[], essential: readonly Followed[]): boolean | KubetideError {
  const missing = all.filter(({ taken }) => !taken.isRead && !taken.refusal);
  if (essential.length > 0) {
    const errors = essential.map(obstacleOf);
    if (errors[0] && errors.every(Boolean)) return errors[0];
    if (!essential.some(({ taken }) => taken.isRead)) return false;
  }
  return (
    missing.length === 0 ||
    (missing.find(({ failure, taken }) => failure && taken.status.error)?.failure ?? false)
  );
}

/** Makes a live thing of what reactions work out from a world. Nobody sees an update half done. */
export function liveAnswer<V extends object>(cluster: Cluster, question: Question<V>): Answer<V> {
  const { world, essential } = question;
  const refusedOf = memoLast((...errors: KubetideError[]) => errors);
  const searchedOf = memoLast((...kinds: string[]) => kinds);
  const membersOf = memoLast((value: V, refused: KubetideError[], searched: string[]) => ({
    ...value,
    refused,
    searched,
  }));
  const settled = () => {
    const refusals = world.followed.flatMap(({ taken }) => taken.refusal ?? []);
    const refused = new Map(refusals.map((error) => [`${error.resource} ${error.namespace}`, error]));
    const searched = new Set(world.followed.flatMap(({ kind, taken }) => (taken.refusal ? [] : kind)));
    return {
      members: membersOf(question.read(), refusedOf(...refused.values()), searchedOf(...searched)),
      status: statusOfAll(world.followed, essential, ({ taken }) => taken.status),
      readiness: readinessOf(world.followed, essential),
    };
  };
  world.settleNow();
  let shown = settled();

  const value = memoLast((members: typeof shown.members, status: WatchStatus, ready: boolean) =>
    Object.freeze({ ...members, status, ready }),
  );
  const life = new Life({
    name: question.name,
    status: () =>
      asShown(
        statusOfAll(world.followed, essential, ({ watch }) => watch.status),
        shown.status,
      ),
    readiness: () => shown.readiness,
    value: (status, ready) => value(shown.members, status, ready),
    retry(urgency) {
      // A hint reaches each watch from the cluster itself.
      if (urgency === "asked") for (const { watch } of world.followed) watch.retry();
    },
    release() {
      world.stop();
      question.release();
    },
  });
  world.onSettled = () => {
    shown = settled();
    life.queueValue();
    life.update();
  };
  world.updateSoon();
  life.start(question.signal);
  servicesOf(cluster).adopt(life);
  const getters = Object.keys(shown.members).map((name) => [
    name,
    { enumerable: true, get: () => shown.members[name as keyof V] },
  ]);
  return life.expose(Object.defineProperties({}, Object.fromEntries(getters))) as Answer<V>;
}
