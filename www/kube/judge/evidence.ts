// What the judge may learn about an object from other objects.
import { type Fields, record, text } from "../fields.js";
import { type Health, verdict } from "../health/verdict.js";
import type { Followed, Scope } from "../live/followed.js";
import { type Item, KEYS } from "../live/item.js";
import type { Index } from "../live/reactions.js";

export interface Evidence {
  readonly objects: Index<Item>;
  /** Has a kind watched wherever it could tell of `item`, and says how that watch stands. */
  consult(kind: string, item: Item, scope?: Scope): Followed["taken"] | undefined;
}

const TIMES = ["series.lastObservedTime", "lastTimestamp", "eventTime", "metadata.creationTimestamp"];
const WARNINGS: Scope = {
  fieldSelector: "type=Warning",
  select: ["involvedObject", "type", "reason", "message", ...TIMES],
};

/** A controller puts this before the message of an Event that recurs in several wordings. */
const COMBINED = "(combined from similar events): ";

export const timeOf = (value: unknown): number => Date.parse(text(value)) || 0;

const lastSeen = ({ series, lastTimestamp, eventTime, metadata }: Fields): number =>
  timeOf(record(series).lastObservedTime ?? lastTimestamp ?? eventTime ?? record(metadata).creationTimestamp);

/**
 * The latest Warning Event about `item` that was seen at or after `since`, and whose "Reason: message" matches.
 * An Event outlasts its cause by an hour, so the caller asks only for those that would explain the present state.
 */
export function warningAbout(evidence: Evidence, item: Item, pattern: RegExp, since = 0): Fields | undefined {
  evidence.consult("Event", item, WARNINGS);
  const { kind, namespace, name } = item.reference;
  return [KEYS.id(item.id), KEYS.name(kind, namespace, name)]
    .flatMap((key) => [...evidence.objects.get(KEYS.about(key)).values()])
    .map(({ object }): Fields => ({ ...object, message: text(object.message).replace(COMBINED, "") }))
    .filter((event) => event.type === "Warning" && lastSeen(event) >= since)
    .filter(({ reason, message }) => pattern.test(`${text(reason)}: ${text(message)}`))
    .sort((a, b) => lastSeen(b) - lastSeen(a))[0];
}

/** The same verdict, with the warning as its cause. */
export function explained(health: Health, warning: Fields | undefined): Health {
  if (!warning) return health;
  return verdict(health.state, health.reason.replace(/( \(ContainerCreating\))?\.$/, ""), warning);
}

/** When the newest object that `owner` owns was made, or 0. */
export function lastCreation({ objects }: Evidence, owner: Item): number {
  let latest = 0;
  for (const { createdAt } of objects.get(KEYS.ownedBy(owner.id)).values())
    latest = Math.max(latest, createdAt);
  return latest;
}
