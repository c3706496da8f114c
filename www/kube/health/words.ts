// What the words in a phase, a condition's type or a reason say about health, in any API group.
import type { HealthState } from "./verdict.js";

const anyOf = (words: string): RegExp => new RegExp(`\\b(${words.trim().split(/\s+/).join("|")})\\b`);

const FAILING = anyOf(`
  fail(s|ed|ing|ures?)? err(ors?|ored)? degraded unhealthy invalid denied rejected refused stalled stuck lost
  crash\\w* back.?off time.?out timed.out exceeded aborted broken offline down unreachable fault(ed|y)? fatal
  critical red expired missing not.(found|allowed|permitted|valid) conflict(s|ed)? forbidden unauthorized insufficient unable cannot
  unsuccessful unsupported unschedulable misconfigured disconnected inconclusive blocked`);
const SUSPENDED = anyOf("suspend(ed)? paused? hibernat(ed|ion) stopped halted disabled");
const DONE = anyOf("succeeded success(ful|fully)? completed? finished done");
/** The verbs for work that ends. Other words in -ing, such as "Running", may describe a steady state. */
const WORKING = anyOf(`
  pending progress(ing)? wait(ing)? queued (re)?(creat|start|configur|deploy|build|sync|load|try)ing
  (updat|upgrad|reconcil|provision|initiali[sz]|install|issu|delet|terminat|scal|migrat|restor|resiz|process)ing`);
const WAITING = anyOf(
  "not non un(available|ready|synced) out.of partial(ly)? ^new$ ^init$ submitted requested yellow warning",
);
const OK = anyOf(`
  ready running healthy active available bound established deployed synced synchronized ok online green ^up$
  exists provisioned applied valid reconciled installed operational connected serving stable current
  admitted accepted programmed enabled normal`);

/** "FailedValidation" and "FAILED_VALIDATION" both give "failed validation". A denied failure is dropped. */
export function wordsOf(text: string): string {
  return text
    .slice(0, 200)
    .replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, "$1$2 ")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, " ")
    .replace(
      /\b(no|not|0|without) (fail|err|warn|degraded|conflict|stalled|paused|suspended)\w*|\bscal\w+ down/g,
      "",
    )
    .trim();
}

export const isWorking = (words: string): boolean => WORKING.test(words);

/** In a sentence, a word such as "error" proves nothing unless it comes first. */
export const firstWordOf = (text: string): string => wordsOf(text).split(" ")[0] ?? "";

export function meaning(words: string): HealthState {
  if (FAILING.test(words)) return "failing";
  if (SUSPENDED.test(words)) return "suspended";
  if (WAITING.test(words)) return "waiting";
  if (DONE.test(words)) return "done";
  if (isWorking(words)) return "waiting";
  if (OK.test(words)) return "ok";
  return /\wing\b/.test(words) ? "waiting" : "unknown";
}

/** In a condition's type the last word decides: ScalingActive is a state, and not work in progress. */
export function meaningOfType(words: string): HealthState {
  const says = meaning(words);
  const isState =
    says === "waiting" && !WAITING.test(words) && OK.test(words.slice(words.lastIndexOf(" ") + 1));
  return isState ? "ok" : says;
}
