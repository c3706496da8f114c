// What the system says of a process. This reads /proc, so it needs Linux.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** A process can end between two reads. */
function orEmpty(read, path) {
  try {
    return read(path, "utf8");
  } catch {
    return "";
  }
}

function stat(pid) {
  const [state, parent] = orEmpty(readFileSync, `/proc/${pid}/stat`).split(") ").at(-1).split(" ");
  return { state, parent: Number(parent) };
}

export function childrenOf(parent) {
  return readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid) && stat(pid).parent === parent)
    .map((pid) => ({
      pid: Number(pid),
      command: orEmpty(readFileSync, `/proc/${pid}/cmdline`).replaceAll("\0", " "),
    }));
}

/** A zombie has ended, and only waits for its parent to notice. */
export const isRunning = ({ pid }) => !["", "Z"].includes(stat(pid).state);

/** The TCP addresses on which a process listens, such as "127.0.0.1:7373". */
export function listeningPorts(pid) {
  const files = readdirSync(`/proc/${pid}/fd`).map((fd) => orEmpty(readlinkSync, `/proc/${pid}/fd/${fd}`));
  return ["tcp", "tcp6"]
    .flatMap((table) => orEmpty(readFileSync, `/proc/${pid}/net/${table}`).split("\n"))
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === "0A" && files.includes(`socket:[${fields[9]}]`))
    .map(([, local]) => {
      const [address, port] = local.split(":");
      return `${Buffer.from(address, "hex").reverse().join(".")}:${Number.parseInt(port, 16)}`;
    });
}
