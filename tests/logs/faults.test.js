// followLog under random writes, restarts and faults. `SEEDS=500` runs more.
import assert from "node:assert/strict";
import { test } from "node:test";
import { randomFrom } from "./random.js";
import { fakeCluster, WEB } from "./setup.js";

const SEEDS = Number(process.env.SEEDS ?? 30);
const STEPS = 60;

/** Passes a reply on in pieces of any size. After `limit` bytes it ends, breaks or goes silent. */
function damage(response, random, limit) {
  const reader = response.body.getReader();
  const ending = ["end", "break", "silence"][random(3)];
  let [held, left] = [new Uint8Array(), limit];
  async function pull(controller) {
    if (held.length === 0) held = (await reader.read()).value;
    if (!held) return controller.close();
    const piece = held.subarray(0, Math.min(left, 1 + random(300)));
    [held, left] = [held.subarray(piece.length), left - piece.length];
    if (piece.length > 0) return controller.enqueue(piece);
    if (ending === "silence") return new Promise(() => {});
    return ending === "end" ? controller.close() : controller.error(new TypeError("broken"));
  }
  return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), response);
}

/** Checks that `lines` are `written`, in order and once each, but for what a gap admits. Returns how many it covers. */
function covered(lines, written, mayHaveGaps) {
  let next = 0;
  for (const line of lines) {
    const matches = ({ time, text }) => time === Date.parse(line.time) && text === line.text;
    const index = written.findIndex((one, index) => index >= next && matches(one));
    assert.ok(
      index === next || (index > next && line.gap && mayHaveGaps),
      `line ${next}: ${JSON.stringify(line)} is at ${index}`,
    );
    if (next > 0) assert.equal(line.restarted === true, written[index].run !== written[next - 1].run);
    next = index + 1;
  }
  return next;
}

for (let seed = 1; seed <= SEEDS; seed++) {
  test(`seed ${seed}: every line comes once and in order, or a gap says that it did not`, async (t) => {
    const { server, link, follow, write, advance } = await fakeCluster(t);
    const random = randomFrom(seed);
    // The node keeps two runs, so nothing need be lost unless the container restarts twice unseen.
    const restartsFreely = seed % 3 === 0;
    const written = [];
    let [run, restartedAt, latest, damageRate] = [0, Date.now(), Date.now(), 0];
    link.answer = async (url, send) => {
      const response = await send();
      return url.includes("/log") && random(10) < damageRate
        ? damage(response, random, 1 + random(600))
        : response;
    };
    const { log, lines } = follow();

    function writeSome() {
      for (let count = 1 + random(5); count > 0; count--) {
        // Times repeat, and some are a little out of order, though never across a restart.
        const time = Math.max(
          restartedAt + 1,
          [latest, Date.now(), Date.now() - random(900)][random(3)],
          Date.now() - 900,
        );
        latest = Math.max(latest, time);
        written.push({ time, text: ["", "same", "é🌊 x", `line ${written.length}`][random(4)], run });
        write({ time, text: written.at(-1).text });
      }
    }
    const actions = [
      writeSome,
      writeSome,
      writeSome,
      () => advance(random(3000)),
      () => advance(random(20_000)),
      () => server.faults.drop(),
      () => [() => server.faults.stall(), () => server.faults.refuse([403, 500][random(2)])][random(2)](),
      () => server.faults.clear(),
      () => server.faults.clear(),
      () => {
        [link.isFull, damageRate] = [random(3) === 0, random(5)];
      },
      async () => {
        if (!restartsFreely && !(log.status.lastContact > restartedAt)) return;
        await advance(2);
        server.restartContainer(WEB);
        [run, restartedAt] = [run + 1, Date.now()];
        await advance(2);
      },
    ];

    await advance();
    for (let step = 0; step < STEPS; step++) {
      await actions[random(actions.length)]();
      if (random(2)) await advance();
      covered(lines, written, restartsFreely);
      if (log.status.state === "live") assert.ok(Date.now() - log.status.lastContact <= 30_000);
    }
    server.faults.clear();
    damageRate = 0;
    writeSome();
    await advance(70_000);
    assert.deepEqual([covered(lines, written, restartsFreely), log.status.state], [written.length, "live"]);
  });
}
