// The rules for a kind that has none of its own. Each piece of evidence gives a finding, and the worst wins.
import { count, type Fields, holds, record, records, text } from "../fields.js";
import { conditionFindings } from "./conditions.js";
import {
  type Health,
  type HealthState,
  isOutdated,
  isProblem,
  outdated,
  type Parts,
  tally,
  verdict,
} from "./verdict.js";
import { firstWordOf, meaning, wordsOf } from "./words.js";

const PRECEDENCE: readonly HealthState[] = ["failing", "suspended", "waiting", "ok", "done", "unknown"];
const PHASE_FIELD = /(phase|state|status|health)$/i;
const READY_FIELD = /^(ready(ToUse)?|available|healthy)$/;
/** Flags for which only one value is news: `passed: false`, and `degraded: true`. */
const CHECK_FIELD = /^(pass(ed)?|success(ful)?|valid|synced|applied|ok)$/;
const ALARM_FIELD = /^(failed|degraded|unhealthy|stalled|error)$/;
/** Counts of parts that are not well, such as `unavailableReplicas` and `failedTasksCount`. */
const SHORTFALL_FIELD = /^(failed|failing|degraded|unhealthy|unavailable|unready|notReady)[A-Z]/;
const ERROR_FIELD = /^(err(or)?|failure)(s|Msg|Message|Reason|Description)?$/;
/** Members that tell of the past, or copy the spec. */
const PAST = /^(last|prev)|history|spec$/i;
/** Longer text is a sentence. */
const MAX_PHASE_WORDS = 5;
/** Kinds that run to an end. As with a Job, one that is running is not there yet. */
const TASK_KIND = /(Run|Workflow|Build|Backup|Restore)$/;

/** From fields such as `phase: "Failed"` and `ready: false`. */
function phaseFindings(fields: Fields, prefix = ""): Health[] {
  const source = { reason: fields.reason, message: fields.message ?? fields.errorMessage };
  return Object.entries(fields).flatMap(([name, value]) => {
    if (READY_FIELD.test(name) && typeof value === "boolean") {
      return [verdict(value ? "ok" : "waiting", `Its ${prefix}${name} is ${value}`, source)];
    }
    if (value === false ? CHECK_FIELD.test(name) : value === true && ALARM_FIELD.test(name)) {
      return [
        verdict(
          value || name.startsWith("pass") ? "failing" : "waiting",
          `Its ${prefix}${name} is ${value}`,
          source,
        ),
      ];
    }
    if (!text(value) || !PHASE_FIELD.test(name) || PAST.test(name)) return [];
    const words = wordsOf(text(value));
    const isSentence = words.split(" ").length > MAX_PHASE_WORDS;
    const state = meaning(isSentence ? firstWordOf(words) : words);
    return isSentence && !isProblem(state)
      ? []
      : [verdict(state, `Its ${prefix}${name} is ${value}`, source)];
  });
}

/** From pairs such as `status.readyReplicas` and `spec.replicas`. */
function countFindings(status: Fields, spec: Fields = {}): Health[] {
  return Object.entries(status).flatMap(([name, have]) => {
    const [, some, all] = (/ready|available|healthy/i.test(name) && /^(\d+)\/(\d+)$/.exec(text(have))) || [];
    if (some) return [tally(Number(some), Number(all), "are ready")];
    if (SHORTFALL_FIELD.test(name) && count(have) > 0) return [verdict("waiting", `Its ${name} is ${have}`)];
    const [, adjective, noun = ""] = /^(ready|available|healthy|updated)([A-Z]\w*)?$/.exec(name) ?? [];
    const plain = noun.charAt(0).toLowerCase() + noun.slice(1);
    const want = spec[plain] ?? status[`desired${noun}`] ?? status[`total${noun}`] ?? status[plain];
    if (!adjective || typeof have !== "number" || typeof want !== "number") return [];
    return adjective === "updated" && have >= want
      ? []
      : [tally(have, want, `${plain} are ${adjective}`.trim())];
  });
}

/** From fields such as `errorMessage: "…"` and `error: { message: "…" }`. */
function errorFindings(status: Fields): Health[] {
  return Object.entries(status).flatMap(([name, value]) => {
    const [error] = ERROR_FIELD.test(name) ? [value].flat() : [];
    const message = text(error) || text(record(error).message);
    return message ? [verdict("failing", "It reports an error", { message })] : [];
  });
}

/** From the objects within a status, such as one for each component or each zone. */
function innerFindings(fields: Fields, prefix: string, levels: number, parts: Parts): Health[] {
  return Object.entries(fields).flatMap(([name, value]) => {
    if (levels === 0 || name === "conditions" || PAST.test(name)) return [];
    const path = `${prefix}${name}.`;
    return records([value].flat()).flatMap((member) => [
      ...phaseFindings(member, path),
      ...countFindings(member),
      ...conditionFindings(records(member.conditions), parts),
      ...innerFindings(member, path, levels - 1, parts),
    ]);
  });
}

const worst = (findings: Health[]): Health | undefined =>
  PRECEDENCE.map((state) => findings.find((finding) => finding.state === state)).find(Boolean);

const isDecisive = (finding: Health | undefined): finding is Health =>
  !!finding && finding.state !== "unknown";

export function generalHealth(parts: Parts): Health {
  const { object, metadata, spec, status } = parts;
  const pause = ["suspend", "suspended", "paused"].find((name) => spec[name] === true);
  if (pause) return verdict("suspended", `Its spec.${pause} is true`);

  const members = Object.entries(status).filter(([name]) => name !== "conditions" && !PAST.test(name));
  // A route has conditions for each of its gateways, and a gateway for each of its listeners.
  const holders = [status, ...members.flatMap(([, value]) => records([value].flat()))];
  const conditions = holders.flatMap((holder) => conditionFindings(records(holder.conditions), parts));
  const own = isOutdated(metadata, status.observedGeneration) ? [outdated()] : phaseFindings(status);
  const counts = countFindings(status, spec);
  const inner = innerFindings(status, "", 2, parts);
  const stated = worst([...conditions, ...own, ...counts.filter(({ state }) => state !== "ok")]);
  if (stated?.state === "failing" || stated?.state === "suspended") return stated;
  // An error's text often stays after a recovery, so it gives way to a plain statement of readiness.
  const isReady = stated?.state === "ok" && (status.ready === true || holds(status, "Ready"));
  const [error] = isReady ? [] : errorFindings(status);
  if (error) return error;
  if (stated?.state === "waiting") return stated;
  // One bad part outweighs any good ones. The parts of what has finished are its past.
  const bad = stated?.state === "done" ? undefined : worst(inner.filter(({ state }) => isProblem(state)));
  if (bad) return bad;
  // A summary or a phase that is not understood may be bad news, so good news from elsewhere does not outweigh it.
  const doubt =
    conditions.find(({ state }) => state === "unknown") ??
    [...own, ...inner].find(({ state, reason }) => state === "unknown" && / is unknown\b/i.test(reason));
  if (doubt) return doubt;
  const running =
    TASK_KIND.test(text(object.kind)) && own.find(({ reason }) => / is running\b/i.test(reason));
  if (running) return { ...running, state: "waiting" };
  if (isDecisive(stated)) return stated;
  const implied = worst([...inner, ...counts]);
  if (isDecisive(implied) && !(stated && ["ok", "done"].includes(implied.state))) return implied;
  const want = count(spec.replicas);
  const hasCounts = "replicas" in status || "observedGeneration" in status;
  if (want > 0 && hasCounts && counts.length === 0) return tally(0, want, "replicas are available");
  return stated ?? verdict("unknown", "It reports nothing about its health");
}
