// Builds the guest's disk: busybox, containerd, runc, the kubelet, and one container image.
import { createHash, randomBytes } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { runQuietly } from "../../../scripts/lib/process.js";
import { kubeTool } from "../../../scripts/tools/kube.js";

/** The images that the node has. All are the same busybox, so that a rollout can go from one to another. */
export const IMAGES = ["localhost/busybox:1", "localhost/busybox:2"];

/** In the order in which they load. */
const MODULES = [
  ...["virtio_ring", "virtio", "virtio_pci_modern_dev", "virtio_pci_legacy_dev", "virtio_pci"],
  ...["failover", "net_failover", "virtio_net", "overlay", "veth"],
];
const PROGRAMS = [
  ...["usr/bin/containerd", "usr/bin/containerd-shim-runc-v2", "usr/bin/ctr", "usr/sbin/runc"],
  ...["usr/lib/cni/ptp", "usr/lib/cni/host-local", "usr/lib/cni/loopback"],
];
const LIBRARIES = [
  ...["ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2", "libpthread.so.0", "libresolv.so.2"].map(
    (name) => `lib/x86_64-linux-gnu/${name}`,
  ),
  "usr/lib/x86_64-linux-gnu/libseccomp.so.2",
];
const POD_NETWORK = {
  cniVersion: "0.3.1",
  name: "pods",
  type: "ptp",
  ipam: { type: "host-local", subnet: "10.244.0.0/24", routes: [{ dst: "0.0.0.0/0" }] },
};
const CONTAINERD_CONFIG = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${IMAGES[0]}"
cni.bin_dir = "/usr/bin"
`;

/** The command and arguments that run a program of `system`, the folder from `findGuest`, with its libraries. */
export function commandIn(system, program, args) {
  const libraries = ["lib", "usr/lib"].map((folder) => join(system, folder, "x86_64-linux-gnu"));
  const loader = join(libraries[0], "ld-linux-x86-64.so.2");
  return [loader, ["--library-path", libraries.join(":"), join(system, program), ...args]];
}

/** Writes a disk image in `folder`, and resolves with its path. */
export async function buildDisk(system, folder) {
  const [root, disk] = [join(folder, "root"), join(folder, "disk")];
  const copy = (from, to) => write(join(root, to), readFileSync(from));
  await addBusybox(system, root);
  for (const name of ["proc", "sys", "dev", "run", "var/log"])
    mkdirSync(join(root, name), { recursive: true });
  symlinkSync("../run", join(root, "var/run"));

  copy(new URL("init.sh", import.meta.url), "init");
  copy(await kubeTool("kubelet"), "usr/bin/kubelet");
  for (const path of PROGRAMS) copy(join(system, path), `usr/bin/${basename(path)}`);
  for (const path of LIBRARIES) copy(join(system, path), path);
  copy(join(system, LIBRARIES[0]), "lib64/ld-linux-x86-64.so.2");
  const modules = readdirSync(join(system, "lib/modules"), { recursive: true });
  MODULES.forEach((name, index) => {
    const path = modules.find((path) => basename(path) === `${name}.ko`);
    copy(join(system, "lib/modules", path), `modules/${String(index).padStart(2, "0")}-${name}.ko`);
  });

  const settings = {
    passwd: "root:x:0:0::/:/bin/sh\n",
    hosts: "127.0.0.1 localhost guest\n",
    "resolv.conf": "",
    "machine-id": `${randomBytes(16).toString("hex")}\n`,
    "cni/net.d/pods.conf": JSON.stringify(POD_NETWORK),
    "containerd/config.toml": CONTAINERD_CONFIG,
  };
  for (const [name, text] of Object.entries(settings)) write(join(root, "etc", name), text);
  await buildImage(system, join(folder, "image"), join(root, "image.tar"));

  await runQuietly(...commandIn(system, "sbin/mke2fs", ["-q", "-t", "ext4", "-d", root, disk, "4G"]));
  rmSync(root, { recursive: true });
  return disk;
}

/** An archive as `docker save` writes it. Its default command waits, so it also serves as each pod's sandbox. */
async function buildImage(system, folder, archive) {
  await addBusybox(system, join(folder, "layer"));
  await runQuietly("tar", ["-C", "layer", "--owner=0", "--group=0", "-cf", "layer.tar", "."], {
    cwd: folder,
  });
  const digest = createHash("sha256").update(readFileSync(join(folder, "layer.tar")));
  const config = {
    architecture: "amd64",
    os: "linux",
    config: { Env: ["PATH=/bin"], Cmd: ["sh", "-c", "trap 'exit 0' TERM; sleep 9999999 & wait"] },
    rootfs: { type: "layers", diff_ids: [`sha256:${digest.digest("hex")}`] },
  };
  const manifest = [{ Config: "config.json", RepoTags: IMAGES, Layers: ["layer.tar"] }];
  write(join(folder, "config.json"), JSON.stringify(config));
  write(join(folder, "manifest.json"), JSON.stringify(manifest));
  await runQuietly("tar", ["-cf", archive, "manifest.json", "config.json", "layer.tar"], { cwd: folder });
}

async function addBusybox(system, root) {
  const busybox = join(system, "bin/busybox");
  cpSync(busybox, join(root, "bin/busybox"));
  mkdirSync(join(root, "tmp"));
  for (const name of (await runQuietly(busybox, ["--list"])).trim().split("\n"))
    if (name !== "busybox") symlinkSync("busybox", join(root, "bin", name));
}

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o755 });
}
