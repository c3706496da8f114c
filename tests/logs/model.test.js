// The log's machine against a model node, in virtual time. `SEEDS=5000` runs more, and `SEED=7` one, with a trace.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ModelContainer } from "../support/log-node.js";
import { importSource } from "../support/source.js";
import { randomFrom } from "./random.js";

const { Follower, Fault } = await importSource("tests/logs/machine.ts");

const { SEED, SEEDS = 200 } = process.env;
const seeds = SEED ? [Number(SEED)] : Array.from({ length: Number(SEEDS) }, (_, index) => index + 1);
const trace = SEED ? console.log : () => {};
const [STALE_AFTER_MS, TROUBLE_MS, CALM_MS, TICK_MS] = [30_000, 90_000, 50_000, 250];
const LONGEST_LINE = 65_536;

/** A container that writes, rotates and restarts at random, and the way to it. It carries out the machine's steps. */
class World {
  now = Date.UTC(2024, 4, 1);
  /** Each line as `{ text, run, endedAt, file }`. */
  written = [];
  delivered = [];
  pending;
  /** Whether a line may have left the node, so that a gap may be true. */
  mayHaveLost = false;
  #calmAt = this.now + TROUBLE_MS;
  #replies = new Map();
  #rotatedAt = 0;
  #kubeletBehindUntil = 0;
  #outageUntil = 0;
  #kubeletStartsUntil = 0;
  /** The status that the API server has, and until when the kubelet's later one does not reach it. */
  #published;
  #statusLateUntil = 0;
  #openLine;

  constructor(seed) {
    const random = randomFrom(seed);
    this.random = random;
    const often = () => random(3) > 0;
    this.has = {
      rotations: often(),
      restarts: often(),
      breaks: often(),
      longLines: !often(),
      follow: often(),
    };
    this.has.damage = random(6) === 0;
    this.node = new ModelContainer(() => this.now, { runtime: random(2) ? "cri-o" : "containerd" });
    this.node.start();
    this.#write(1);
    if (this.has.damage) this.node.damageStart();
    this.#published = this.node.status;
  }

  get hasOpenLine() {
    return this.#openLine !== undefined;
  }

  get isCalm() {
    return this.now >= this.#calmAt;
  }

  get isOver() {
    return this.now >= this.#calmAt + CALM_MS;
  }

  pass(ms) {
    for (let left = ms; left > 0; left -= TICK_MS) {
      const step = Math.min(left, TICK_MS);
      const wasCalm = this.isCalm;
      this.now += step;
      if (this.isCalm && !wasCalm) this.#calmDown();
      else if (!this.isCalm && this.random(2 * TICK_MS) < step) this.#act();
      if (this.now >= this.#statusLateUntil) this.#published = this.node.status;
      if (this.now < this.#kubeletBehindUntil) continue;
      for (const reply of this.#replies.values()) reply.text += reply.body.pull();
    }
  }

  #calmDown() {
    this.node.isRotating = false;
    if (!this.node.isRunning) this.node.start();
    this.#write(1);
  }

  #act() {
    const { node, random, has } = this;
    node.isRotating = false;
    const action = random(40);
    if (!node.isRunning) {
      if (action < 10) this.#backOff();
      else if (action < 25 && this.now - Date.parse(node.run.startedAt) >= 2000) this.#start();
    } else if (action < 10) this.#write(1 + random(3));
    else if (action < 12) this.#write(60 + random(200));
    else if (action < 14 && !has.damage) this.#writeTies();
    else if (action >= 14 && action < 17 && has.longLines) this.#writePart();
    else if (action < 22 && has.rotations) this.#rotate();
    else if (action === 22 && has.rotations) {
      // Only much output makes a kubelet fall behind.
      this.#write(150);
      this.#kubeletBehindUntil = this.now + random(12_000);
    } else if (action === 23 && has.rotations) [node.isRotating, this.mayHaveLost] = [true, true];
    else if (action === 24 && has.restarts) {
      this.#endLine("");
      node.exit();
      trace("exit");
    } else if (action === 25 && has.breaks) this.#outageUntil = this.now + random(random(2) ? 500 : 15_000);
    else if (action === 26 && has.breaks && random(3) === 0) {
      this.#outageUntil = this.now + 1000;
      this.#kubeletStartsUntil = this.now + 5000;
    }
  }

  /** `previous` now means the run that has just ended, so the one before it is out of reach. */
  #backOff() {
    this.node.isWaiting = true;
    this.mayHaveLost ||= this.node.runs.length > 1;
  }

  #start() {
    trace("start");
    this.node.start();
    this.mayHaveLost ||= this.node.runs.length > 2;
    if (this.random(3) === 0) this.#statusLateUntil = this.now + this.random(1500);
  }

  #rotate() {
    // A kubelet looks every 3 s at most, and rotates only a file that is full.
    if (this.now - this.#rotatedAt < 3000 || this.#openLine) return;
    // The manual lists this among what can be lost.
    const first = this.written.find(({ run }) => run === this.node.runs.length);
    if (!first || this.now - first.endedAt < 7000) return;
    this.#write(120);
    const splitsLine = this.random(2) === 0;
    if (splitsLine) this.#writePart(20);
    trace("rotate after", this.written.length - 1);
    const isFirst = this.#rotatedAt < Date.parse(this.node.run.startedAt);
    this.node.rotate();
    if (splitsLine) this.#writePart(20);
    if (splitsLine) this.#write(1);
    // And a run of which nothing has been read, and whose file is empty, looks like one that wrote nothing.
    if (isFirst) this.#write(1);
    [this.#rotatedAt, this.mayHaveLost] = [this.now, true];
  }

  #write(count, time, sameText) {
    this.#endLine("\n");
    for (let left = count; left > 0; left--) {
      const text = sameText ?? `line ${this.written.length} é`;
      this.node.write(`${text}\n`, time);
      this.#note(text, this.node.run.file.at(-1).time);
    }
  }

  #note(text, time) {
    // A first line that comes this late may follow a rotation, for all that a reader can tell.
    const isFirst = this.written.at(-1)?.run !== this.node.runs.length;
    this.mayHaveLost ||= isFirst && Date.parse(time) - Date.parse(this.node.run.startedAt) > 5000;
    this.written.push({
      text,
      time,
      run: this.node.runs.length,
      endedAt: this.now,
      file: this.node.run.file,
    });
  }

  /** Lines of one time, which may be alike, and may be a little earlier than the line before. */
  #writeTies() {
    const isEarly =
      this.random(3) === 0 && this.node.run.file.at(-1)?.time && this.written.at(-1).endedAt > this.now - 800;
    const fileStart = Date.parse(this.node.run.file.find(({ time }) => time)?.time);
    const time = this.node.stamp(isEarly ? Math.max(fileStart, this.now - this.random(800)) : this.now);
    this.#write(2 + this.random(3), time, this.random(2) ? "same" : undefined);
  }

  #writePart(length = [10, 20_000, 50_000][this.random(3)]) {
    const { file } = this.node.run;
    this.#openLine ??= { text: "", file, start: file.length };
    const part = `<${this.written.length}:${this.#openLine.text.length}>`.padEnd(length, ".");
    this.#openLine.text += part;
    this.node.write(part);
  }

  #endLine(ending) {
    if (!this.#openLine) return;
    const { text, file, start } = this.#openLine;
    this.#openLine = undefined;
    if (ending) this.node.write(ending);
    else this.node.exit();
    this.#note(text, file[start].time);
  }

  /** Throws a `Fault` as the driver would. */
  perform(step) {
    switch (step.do) {
      case "get-pod":
        this.#travel();
        return this.#pod();
      case "await-pod":
        for (
          let ms = 0;
          ms < 15_000 && this.#pod().metadata.resourceVersion === step.version;
          ms += TICK_MS
        ) {
          this.pass(TICK_MS);
          this.#failInOutage();
        }
        return undefined;
      case "read":
        return this.#read(step.query);
      case "close":
        this.#replies.get(step.query)?.body.close();
        return this.#replies.delete(step.query);
      case "sleep":
        return this.pass(step.ms);
      case "deliver": {
        this.delivered.push(...step.lines);
        this.pending = step.pending;
        const isHeldUp = !this.isCalm && this.random(60) === 0;
        if (isHeldUp) this.pass(this.random(10_000));
        return isHeldUp;
      }
    }
  }

  /** The driver has abandoned the machine. */
  closeAll() {
    for (const query of this.#replies.keys()) this.perform({ do: "close", query });
  }

  #pod() {
    return {
      kind: "Pod",
      metadata: { uid: "1", resourceVersion: JSON.stringify(this.#published) },
      spec: { containers: [{ name: "app" }] },
      status: { containerStatuses: [{ name: "app", ...this.#published }] },
    };
  }

  #travel() {
    this.pass(1 + this.random(this.random(10) ? 20 : 600));
    this.#failInOutage();
  }

  #failInOutage() {
    if (this.now < this.#outageUntil) throw new Fault("network");
  }

  #open(query) {
    if (query.follow && !this.has.follow) throw new Fault("no-connection");
    this.#travel();
    if (this.now < this.#kubeletStartsUntil) throw new Fault("no-log", 404);
    const { status, body } = this.node.open(query);
    if (!body) throw new Fault("no-log", status);
    const reply = { body, text: body.pull(), endsAt: this.now + STALE_AFTER_MS / 2 };
    this.#replies.set(query, reply);
    return reply;
  }

  #read(query) {
    const reply = this.#replies.get(query) ?? this.#open(query);
    for (;;) {
      this.#failInOutage();
      if (query.follow && this.now >= reply.endsAt) return { endedBy: "timer" };
      if (reply.text) break;
      if (reply.body.isEnded) return { endedBy: "server" };
      this.pass(TICK_MS);
    }
    const piece = reply.text.slice(0, 1 + this.random(this.random(4) ? 40_000 : 100));
    reply.text = reply.text.slice(piece.length);
    return piece;
  }
}

/** Checks each delivered line against what was written. */
class Judge {
  /** The index of the next written line. */
  next = 0;
  gaps = 0;
  #checked = 0;
  #wasFragment = false;

  constructor(world) {
    this.world = world;
  }

  /** A line that has not ended may have been delivered cut, and is judged once it has ended. */
  check() {
    const { written, delivered, mayHaveLost, has } = this.world;
    for (; this.#checked < delivered.length; this.#checked++) {
      const line = delivered[this.#checked];
      const isIt = ({ time, text }) =>
        time === line.time && (line.truncated ? text.startsWith(line.text) : text === line.text);
      let index = this.next;
      while (index < written.length && !isIt(written[index])) index++;
      const shown = () => JSON.stringify({ ...line, text: line.text.slice(0, 40), index, next: this.next });
      // The start of a line that a rotation split, and what a kubelet that then skipped a file sent after it.
      const isSplit = ({ time, text }) => time === line.time && /^<\d+:0>\.+<\d+:20>/.test(text);
      if (index === written.length && line.truncated && written.some(isSplit)) continue;
      if (index === written.length && line.truncated && this.world.hasOpenLine) return;
      // The end of a line whose start cannot be read.
      const isAfterFragment = this.#wasFragment;
      this.#wasFragment =
        index === written.length && line.gap && (has.damage || has.rotations) && /^([.<]|$)/.test(line.text);
      if (this.#wasFragment) continue;
      if (index === written.length) assert.fail(`repeated or made up: ${shown()}`);
      if (index > this.next && !line.gap && !isAfterFragment) assert.fail(`lost with no mark: ${shown()}`);
      if (line.gap && !mayHaveLost && !has.damage)
        assert.fail(`a gap, though the node had every line: ${shown()}`);
      if (line.truncated && line.text.length < LONGEST_LINE && !mayHaveLost) assert.fail(`cut: ${shown()}`);
      if (!mayHaveLost && index > 0)
        assert.equal(line.restarted === true, written[index].run !== written[index - 1].run, shown());
      this.gaps += line.gap ? 1 : 0;
      this.next = index + 1;
    }
  }

  /** `live` says that no line which the node still has, and which had ended by `time`, is undelivered. */
  checkComplete(time) {
    const { written, node } = this.world;
    const owed = written
      .slice(this.next)
      .find(({ endedAt, file }) => endedAt < time - 1500 && file === node.run.file);
    assert.equal(owed?.text.slice(0, 40), undefined, "live, with a line unread");
  }
}

function play(seed) {
  const world = new World(seed);
  const judge = new Judge(world);
  const follower = new Follower(
    { staleAfterMs: STALE_AFTER_MS, firstRun: 0, emptyAt: world.now },
    () => world.now,
  );
  let [machine, answer, fault, completeAt] = [follower.run()];
  for (let steps = 0; !world.isOver; steps++) {
    assert.ok(steps < 50_000, "it spins");
    let step;
    try {
      step = (fault ? machine.throw(fault) : machine.next(answer)).value;
    } catch (thrown) {
      if (!["network", "no-log", "node-error", "log-damaged", "unsteady-end"].includes(thrown.cause))
        throw thrown;
      world.pass(1 + world.random(2000));
    }
    [answer, fault] = [];
    try {
      answer = step && world.perform(step);
    } catch (thrown) {
      if (!(thrown instanceof Fault)) throw thrown;
      fault = thrown;
    }
    if (SEED) trace(new Date(world.now).toISOString().slice(14), describe(step), describe(fault ?? answer));
    judge.check();
    if (step?.do === "report-complete") {
      completeAt = step.time;
      judge.checkComplete(completeAt);
    }
    // As when the page is frozen.
    if (!step || (!world.isCalm && world.random(300) === 0)) {
      world.closeAll();
      [machine, answer, fault] = [follower.run()];
    }
  }
  assert.deepEqual([judge.next, world.pending], [world.written.length, undefined], "it did not catch up");
  assert.ok(world.now - completeAt <= STALE_AFTER_MS, "it is not live");
  return { lines: world.delivered.length, gaps: judge.gaps };
}

function describe(value) {
  const text = JSON.stringify(value) ?? "";
  return text.length > 240 ? `${text.slice(0, 150)} … ${text.slice(-90)}` : text;
}

test("every line comes once and in order, or the very next one says that it did not", () => {
  const [total, failures] = [{ lines: 0, gaps: 0 }, []];
  for (const seed of seeds) {
    try {
      const { lines, gaps } = play(seed);
      total.lines += lines;
      total.gaps += gaps;
    } catch (error) {
      failures.push(`seed ${seed}: ${error.message ?? JSON.stringify(error)}`);
    }
  }
  assert.deepEqual(failures, []);
  if (!SEED) assert.ok(total.lines > 300 * seeds.length && total.gaps > seeds.length, JSON.stringify(total));
});
