// The general rules for conditions. A condition's type says whether True is good, and its reason says
// whether a bad answer is a failure or work in progress.
import { type Fields, text } from "../fields.js";
import {
  type Health,
  type HealthState,
  isOutdated,
  isProblem,
  outdated,
  type Parts,
  verdict,
} from "./verdict.js";
import { firstWordOf, isWorking, meaning, meaningOfType, wordsOf } from "./words.js";

/** Types that sum up the whole object. */
const SUMMARY = /^(ready|available|healthy)$/;
/** Types for which False is a problem even if a summary is True. */
const ESSENTIAL = /\b(ready|available|healthy|synced|valid|accepted|programmed|reconciled)$|^resolved/;

interface Condition {
  source: Fields;
  /** The type, as words. */
  type: string;
  /** The status, in lower case. */
  value: string;
  /** The reason, as words. */
  reason: string;
  /** What the reason says. */
  why: HealthState;
}

interface Context {
  isSummaryTrue: boolean;
  isBusy: boolean;
}

function read(source: Fields): Condition {
  const { type, status } = source;
  const reason = wordsOf(text(source.reason));
  const value = typeof status === "boolean" ? String(status) : text(status).toLowerCase();
  return { source, type: wordsOf(text(type)), value, reason, why: meaning(reason) };
}

/** Progressing=True with a reason such as NewReplicaSetAvailable is a steady state. */
const isBusy = ({ type, value, why }: Condition): boolean =>
  value === "true" && isWorking(type) && meaningOfType(type) === "waiting" && why !== "ok" && why !== "done";

function whenTrue(one: Condition): HealthState | undefined {
  const says = meaningOfType(one.type);
  if (says === "done") return one.why === "failing" ? "failing" : "done";
  // Ready=True with a reason such as Degraded or Updating is not plainly True.
  if (says === "ok" && (one.why === "failing" || (one.why === "waiting" && isWorking(one.reason))))
    return one.why;
  // Nor is a step whose message is "Creating the volume". A summary's message may be left from before.
  if (says === "ok" && !SUMMARY.test(one.type) && isWorking(firstWordOf(text(one.source.message))))
    return "waiting";
  if (says !== "waiting") return says === "unknown" ? undefined : says;
  return isBusy(one) || /^(not|un|partial)/.test(one.type) ? "waiting" : undefined;
}

/** For a status that is none of True, False and Unknown, such as "Degraded" or "". */
function whenOdd({ type, value }: Condition): HealthState | undefined {
  const says = meaning(wordsOf(value));
  if (isProblem(says)) return says;
  return SUMMARY.test(type) ? "unknown" : undefined;
}

function whenNotTrue({ source, type, value, why }: Condition, context: Context): HealthState | undefined {
  const says = meaningOfType(type);
  if (says === "failing" || says === "suspended" || /^(not |unavailable)/.test(type)) return undefined;
  if (why === "failing") return "failing";
  if (type === "progressing" && value === "unknown") return "unknown";
  const isEssential = ESSENTIAL.test(type);
  if (!isEssential && (context.isSummaryTrue || (says !== "ok" && says !== "done"))) return undefined;
  if (why === "suspended") return SUMMARY.test(type) || type === "synced" ? why : undefined;
  if (value !== "false") return context.isSummaryTrue && !SUMMARY.test(type) ? undefined : "waiting";
  const isUnderWay = why === "waiting" || context.isBusy || isWorking(wordsOf(text(source.message)));
  return isUnderWay || !(isEssential || type === "succeeded") ? "waiting" : "failing";
}

/** What each condition says, with the summaries first. A summary that says nothing clear gives `unknown`. */
export function conditionFindings(list: Fields[], { metadata, status }: Parts): Health[] {
  // Some controllers append to the list, so the last of each type counts.
  const latest = [...new Map(list.map((source) => [source.type, source])).values()].map(read);
  const summaries = latest.filter(({ type }) => SUMMARY.test(type));
  const context = {
    isSummaryTrue: summaries.some(({ value }) => value === "true"),
    isBusy: latest.some(isBusy),
  };
  return [...new Set([...summaries, ...latest])].flatMap((one) => {
    const { source, type, value } = one;
    const isNotTrue = value === "false" || value === "unknown";
    const state = value === "true" ? whenTrue(one) : isNotTrue ? whenNotTrue(one, context) : whenOdd(one);
    if (!state) return [];
    const isGood = state === "ok" || state === "done";
    // One step that went well does not speak for an object that has a summary. Nor does a spec that was passed on.
    if (isGood && ((summaries.length > 0 && !SUMMARY.test(type)) || type === "synced")) return [];
    if (isOutdated(metadata, source.observedGeneration ?? status.observedGeneration)) return [outdated()];
    const said = typeof source.status === "boolean" ? value : text(source.status) || "not set";
    return [verdict(state, `Its condition ${text(source.type)} is ${said}`, source)];
  });
}
