// A model of what a kubelet and its runtime do with one container's log, with no I/O and no clock of its own.
// It shares no code with the product. In tests/logs, conformance.test.js and samples.test.js hold it to a real node's replies.

/** containerd's longest record. */
export const RECORD_BYTES = 16 << 10;
/** It sees output with no line break only in blocks of this size. */
export const BLOCK_BYTES = 4 << 10;

/** `now()` gives epoch milliseconds. With `runtime: "cri-o"`, output with no line break is recorded at once. */
export class ModelContainer {
  /** `{ file, exit, startedAt, isRemoved, followers }` for each start. A file is a list of records. */
  runs = [];
  isWaiting = true;
  /** A status that the kubelet gives to every request, as while it starts. */
  refusal;
  /** Between the renaming of a file and the creation of the next. */
  isRotating = false;
  #held = "";
  #serial = 0;
  #now;
  #runtime;

  constructor(now, { runtime = "containerd" } = {}) {
    this.#now = now;
    this.#runtime = runtime;
  }

  get run() {
    return this.runs.at(-1);
  }

  get isRunning() {
    return Boolean(this.run) && !this.run.exit;
  }

  /** As in a pod's `containerStatuses`. */
  get status() {
    const last = this.runs.at(this.isWaiting ? -1 : -2);
    const { exit, startedAt } = this.run ?? {};
    const waiting = { reason: this.run ? "CrashLoopBackOff" : "ContainerCreating" };
    const started = exit ? { terminated: exit } : { running: { startedAt } };
    return {
      restartCount: Math.max(0, this.runs.length - 1),
      state: this.isWaiting ? { waiting } : started,
      lastState: last ? { terminated: last.exit } : {},
    };
  }

  start() {
    if (this.isRunning) this.exit();
    const startedAt = new Date(this.#now()).toISOString().replace(/\..*/, "Z");
    this.runs.push({ file: [], startedAt, followers: new Set() });
    this.isWaiting = false;
    if (this.runs.length > 2) this.runs.at(-3).isRemoved = true;
  }

  exit(exitCode = 1) {
    this.#recordHeld();
    this.run.exit = { exitCode, startedAt: this.run.startedAt };
  }

  /** A time that no record has yet. */
  stamp(epochMs = this.#now()) {
    return `${new Date(epochMs).toISOString().slice(0, -1)}${String(++this.#serial % 1e6).padStart(6, "0")}Z`;
  }

  /** Takes the container's output, which must be ASCII where a line is long. With `time`, all its records bear that. */
  write(output, time) {
    const pieces = (this.#held + output).split("\n");
    for (const [index, piece] of pieces.entries()) {
      const hasBreak = index < pieces.length - 1;
      let rest = piece;
      const leastSplit = RECORD_BYTES + (hasBreak || this.#runtime === "cri-o" ? 1 : BLOCK_BYTES);
      while (rest.length >= leastSplit) {
        this.#record(rest.slice(0, RECORD_BYTES), true, time);
        rest = rest.slice(RECORD_BYTES);
      }
      const isRecorded = hasBreak || (rest !== "" && this.#runtime === "cri-o");
      if (isRecorded) this.#record(rest, !hasBreak, time);
      this.#held = isRecorded ? "" : rest;
    }
  }

  /** Starts a new file. No request can reach the old one, but one that has it open reads on. It splits a line that has begun. */
  rotate() {
    this.#recordHeld();
    this.run.file = [];
    for (const follower of this.run.followers) follower.noteRotation();
  }

  /** Puts something that is no record at the file's start, as a crash of the node can. */
  damageStart() {
    this.run.file.unshift({ isDamaged: true });
  }

  /** Gives `{ status, message }` for a refusal, or else `{ status: 200, body }`. */
  open(query) {
    if (this.refusal) return this.refusal;
    const run = query.previous ? this.runs.at(this.isWaiting ? -1 : -2) : this.run;
    if (!run) {
      const message = query.previous
        ? "previous terminated container not found"
        : "container is waiting to start";
      return { status: 400, message };
    }
    let error;
    if (run.isRemoved) error = "unable to retrieve container logs for containerd://0";
    else if (this.isRotating && !run.exit) error = 'failed to try resolving symlinks in path "0.log"';
    return { status: 200, body: new Body(run, query, error) };
  }

  #recordHeld() {
    for (let at = 0; at < this.#held.length; at += RECORD_BYTES)
      this.#record(this.#held.slice(at, at + RECORD_BYTES), true);
    this.#held = "";
  }

  #record(text, isPartial, time = this.stamp()) {
    this.run.file.push({ time, text: isPartial ? text : `${text}\n` });
  }
}

/** One reply, as the kubelet's `ReadLogs` makes it. It falls behind if `pull` is not called. */
class Body {
  isEnded = false;
  #run;
  #file;
  #next;
  #recordsLeft;
  #bytesLeft;
  #since;
  #follows;
  #error;
  #unseenRotations = 0;
  #isNewLine = true;
  #hasParsed = false;

  constructor(run, { follow, sinceTime, tailLines, limitBytes = Infinity }, error) {
    [this.#run, this.#file, this.#follows, this.#error] = [run, run.file, follow, error];
    this.#next = tailLines === undefined ? 0 : Math.max(0, run.file.length - tailLines);
    this.#recordsLeft = follow || tailLines === undefined ? Infinity : tailLines;
    this.#bytesLeft = limitBytes;
    this.#since = sinceTime?.replace("Z", ".000000000Z") ?? "";
    if (follow) run.followers.add(this);
  }

  noteRotation() {
    this.#unseenRotations++;
  }

  close() {
    this.isEnded = true;
    this.#run.followers.delete(this);
  }

  /** All that can be sent now. */
  pull() {
    let text = "";
    while (!this.isEnded) {
      const record = this.#file[this.#next];
      if (this.#error) {
        text += this.#error;
        this.close();
      } else if (this.#recordsLeft === 0 || this.#bytesLeft === 0) this.close();
      else if (record) text += this.#send(record);
      else if (!this.#follows || this.#run.exit) this.close();
      else if (this.#unseenRotations === 0) break;
      else {
        // For each rotation it opens whichever file is current by now.
        this.#unseenRotations--;
        [this.#file, this.#next] = [this.#run.file, 0];
      }
    }
    return text;
  }

  #send({ time, text, isDamaged }) {
    this.#next++;
    if (isDamaged && !this.#hasParsed)
      this.#error = 'failed to get parse function: unsupported log format: "\\x00"';
    if (isDamaged) return "";
    const whole = time < this.#since ? "" : `${this.#isNewLine ? `${time} ` : ""}${text}`;
    const sent = whole.slice(0, this.#bytesLeft);
    this.#bytesLeft -= sent.length;
    this.#recordsLeft--;
    [this.#hasParsed, this.#isNewLine] = [true, text.endsWith("\n")];
    return sent;
  }
}

/** The query of a request for a log, as `open` takes it. */
export function queryOf(url) {
  const given = new URL(url, "http://node").searchParams;
  const number = (name) => (given.has(name) ? Number(given.get(name)) : undefined);
  return {
    container: given.get("container"),
    previous: given.has("previous"),
    follow: given.has("follow"),
    sinceTime: given.get("sinceTime") ?? undefined,
    tailLines: number("tailLines"),
    limitBytes: number("limitBytes"),
  };
}
