// A Linux guest under QEMU's emulation, which needs no root and no KVM. A kubelet changes cgroups and kernel
// settings, so it runs only in here. The guest can reach one port of this machine, and nothing else.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { findGuest } from "../../../scripts/tools/guest.js";
import { removeFolder, startProcess, temporaryFolder } from "../processes.js";
import { buildDisk, commandIn } from "./disk.js";

/** Where the guest finds the API server. */
export const API_ADDRESS = "10.0.2.100:6443";

const KERNEL_OPTIONS =
  "root=/dev/nvme0n1 rootwait rw init=/init console=ttyS0 quiet panic=-1 mitigations=off init_on_alloc=0";

export class Guest {
  #folder = temporaryFolder();
  #qemu;
  /** The serial line to the loop in init.sh, and the lines that come from it. */
  #line;
  #replies;
  #queue = Promise.resolve();

  /** Boots it. `apiPort` is the port that it may reach, and `kubeletPort` on loopback leads to the same in it. */
  async start({ apiPort, kubeletPort }) {
    const system = await findGuest();
    const disk = await buildDisk(system, this.#folder);
    const kernel = readdirSync(join(system, "boot")).find((name) => name.startsWith("vmlinuz"));
    const socket = join(this.#folder, "shell");
    const server = createServer((line) => {
      this.#line = line.on("error", () => {}).unref();
      this.#replies = createInterface({ input: line })[Symbol.asyncIterator]();
      server.close();
    });
    await once(server.listen(socket).unref(), "listening");

    const network = [
      "user,id=net,restrict=on,ipv6=off",
      `hostfwd=tcp:127.0.0.1:${kubeletPort}-10.0.2.15:${kubeletPort}`,
      // To a command, because forwarding to a socket carries only one connection.
      `guestfwd=tcp:${API_ADDRESS}-cmd:'${join(system, "bin/busybox")}' nc 127.0.0.1 ${apiPort}`,
    ];
    const args = [
      // One processor: on a busy machine, two spend their time waiting for each other.
      ...["-accel", "tcg", "-smp", "1", "-m", "3072", "-nodefaults", "-no-reboot"],
      ...["-display", "none", "-L", join(system, "usr/share/qemu"), "-L", join(system, "usr/share/seabios")],
      ...["-kernel", join(system, "boot", kernel)],
      ...["-append", KERNEL_OPTIONS],
      ...["-drive", `file=${disk},format=raw,if=none,id=disk,cache=unsafe`],
      ...["-device", "nvme,drive=disk,serial=disk"],
      ...["-netdev", network.join(), "-device", "virtio-net-pci,netdev=net,romfile="],
      ...["-serial", "stdio", "-serial", `unix:${socket}`],
    ];
    const env = { ...process.env, QEMU_MODULE_DIR: join(system, "usr/lib/x86_64-linux-gnu/qemu") };
    this.#qemu = startProcess(...commandIn(system, "usr/bin/qemu-system-x86_64", args), { env });
    await this.#qemu.until(() => this.#line !== undefined);
    await this.#nextReply();
  }

  /** Runs a shell script as root, and resolves with its stdout and stderr. Rejects unless it exits with 0. */
  exec(script) {
    const result = this.#queue.then(async () => {
      this.#line.write(`${Buffer.from(script).toString("base64")}\n`);
      const [code, base64] = (await this.#nextReply()).split(" ");
      const output = Buffer.from(base64, "base64").toString();
      if (code !== "0") throw new Error(`In the guest, \`${script}\` ended with code ${code}:\n${output}`);
      return output;
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  pause() {
    process.kill(this.#qemu.pid, "SIGSTOP");
  }

  async resume() {
    process.kill(this.#qemu.pid, "SIGCONT");
    await this.setClock();
  }

  /** The guest's clock starts up to a second late, and can fall behind in a pause. */
  async setClock() {
    await this.exec(`date -s @${Math.round(Date.now() / 1000)}`);
  }

  async stop() {
    await this.#qemu?.kill();
    removeFolder(this.#folder);
  }

  async #nextReply() {
    let reply;
    this.#replies.next().then(({ value }) => {
      reply = value;
    });
    return this.#qemu.until(() => reply ?? null, { timeoutMs: 600_000 });
  }
}
