// Outlives a test process to end the processes and remove the folders that it left, even after SIGKILL.
// Each line of input is the whole of what is left; the end of input means that the test process is gone.
import { rmSync } from "node:fs";
import { createInterface } from "node:readline";

let left = { groups: [], folders: [] };
for await (const line of createInterface({ input: process.stdin })) left = JSON.parse(line);

for (const group of left.groups) {
  try {
    process.kill(-group, "SIGKILL");
  } catch {
    // It ended by itself.
  }
}
for (const folder of left.folders) rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
