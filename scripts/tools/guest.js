// @ts-check
// The emulator of the real node, and the kernel and container runtime that run inside it.
import { existsSync } from "node:fs";
import { ScriptError } from "../lib/process.js";
import { attempt, cached } from "./cache.js";
import { unpackDebian } from "./debian.js";

/** The folder that holds them, laid out as a Debian 12 system. */
export async function findGuest() {
  const folder = cached("guest-bookworm");
  const packages = {
    release: "bookworm",
    withDependencies: ["qemu-system-x86", "e2fsprogs", "runc"],
    alone: [
      "?reverse-depends(?exact-name(linux-image-cloud-amd64))",
      "busybox-static",
      "containerd",
      "containernetworking-plugins",
    ],
  };
  if (!existsSync(folder) && process.arch === "x64")
    await attempt(`Fetching QEMU and its guest into ${folder}`, () => unpackDebian(folder, packages));
  if (existsSync(folder)) return folder;
  throw new ScriptError(
    "the tests of the real node need Debian on x86-64, whose apt fetches QEMU and a guest.",
  );
}
