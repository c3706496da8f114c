// A TCP relay on loopback that behaves as a slow or broken link, such as a VPN.
import { once } from "node:events";
import { connect, createServer } from "node:net";

/** The most bytes that cross the link in one piece. At a low speed a piece is 10 ms' worth. */
const MOST_PIECE_BYTES = 16_384;

/**
 * Relays to `port`, and resolves with:
 * - `port`: where to connect
 * - `limit({ bitsPerSecond, roundTripMs })`: sets the speed, which all connections share, and the delay;
 *   with no argument there is neither
 * - `cut()`: makes it a black hole. Connections stay open and new ones are accepted, but nothing crosses.
 * - `mend()`: lets through what was sent meanwhile, as TCP would on the connections that neither end gave up
 * - `bytes`: how many have come from the far end
 * - `close()`: breaks every connection and refuses new ones, until `reopen()`
 */
export async function startLink(port) {
  const sockets = new Set();
  let speed = {};
  const link = {
    bytes: 0,
    limit(to = {}) {
      speed = to;
    },
    cut() {
      for (const direction of [up, down]) direction.cut();
    },
    mend() {
      for (const direction of [up, down]) direction.mend();
    },
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
    reopen: () => once(server.listen(link.port, "127.0.0.1"), "listening"),
  };
  const [up, down] = [new Direction(() => speed), new Direction(() => speed)];
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true, allowHalfOpen: true });
    for (const socket of [near, far]) {
      sockets.add(socket);
      socket.on("close", () => sockets.delete(socket));
    }
    far.on("data", (chunk) => {
      link.bytes += chunk.length;
    });
    up.carry(near, far);
    down.carry(far, near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  link.port = server.address().port;
  return link;
}

/** One direction of the link. Pieces leave in turn at its speed, and arrive half a round trip later. */
class Direction {
  #speed;
  #busyUntil = 0;
  /** `{ at, deliver }`, in order of time. */
  #inFlight = [];
  #timer;
  #isCut = false;

  constructor(speed) {
    this.#speed = speed;
  }

  cut() {
    this.#isCut = true;
  }

  mend() {
    this.#isCut = false;
    if (!this.#timer) this.#deliverDue();
  }

  carry(source, destination) {
    source.on("data", (chunk) => {
      const pieceBytes = Math.min(MOST_PIECE_BYTES, Math.ceil(this.#bytesPerMs() * 10));
      for (let start = 0; start < chunk.length; start += pieceBytes) {
        const piece = chunk.subarray(start, start + pieceBytes);
        this.#send(piece.length, () => destination.write(piece));
      }
      // The sender waits while the link has more than 100 ms of work.
      const excess = this.#busyUntil - performance.now() - 100;
      if (excess > 0) setTimeout(() => source.resume(), excess, source.pause());
    });
    source.on("end", () => this.#send(0, () => destination.end()));
    source.on("error", () => this.#send(0, () => destination.destroy()));
  }

  #bytesPerMs() {
    return (this.#speed().bitsPerSecond ?? Number.POSITIVE_INFINITY) / 8000;
  }

  #send(bytes, deliver) {
    this.#busyUntil = Math.max(this.#busyUntil, performance.now()) + bytes / this.#bytesPerMs();
    this.#inFlight.push({ at: this.#busyUntil + (this.#speed().roundTripMs ?? 0) / 2, deliver });
    if (!this.#timer) this.#deliverDue();
  }

  #deliverDue() {
    this.#timer = undefined;
    if (this.#isCut) return;
    while (this.#inFlight[0]?.at <= performance.now()) this.#inFlight.shift().deliver();
    const [next] = this.#inFlight;
    this.#timer = next && setTimeout(() => this.#deliverDue(), next.at - performance.now());
  }
}
