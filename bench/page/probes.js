// What a page can measure of itself. Import it before anything makes a wasm instance.

const memories = [];
const { instantiate, instantiateStreaming } = WebAssembly;
const noteMemory = (result) => {
  const exported = Object.values((result.instance ?? result).exports);
  memories.push(...exported.filter((value) => value instanceof WebAssembly.Memory));
  return result;
};
WebAssembly.instantiate = (...args) => instantiate(...args).then(noteMemory);
WebAssembly.instantiateStreaming = (...args) => instantiateStreaming(...args).then(noteMemory);

/** Bytes held after a full collection: the JS heap, buffers and external strings, and all wasm memory. */
export async function heldBytes(usesWasm) {
  if (usesWasm && memories.length === 0)
    throw new Error("the wasm memory was not found, so cannot be counted");
  const wasm = memories.reduce((sum, memory) => sum + memory.buffer.byteLength, 0);
  return wasm + (await globalThis.heapBytes());
}

export const nextTask = (ms = 0) => new Promise((resolve) => setTimeout(resolve, ms));

/** Runs `work` and gives the longest task over 50 ms meanwhile, or 0. The browser reports no shorter one. */
export async function longestTask(work) {
  const durations = [0];
  const note = (entries) => durations.push(...entries.map((entry) => entry.duration));
  const observer = new PerformanceObserver((list) => note(list.getEntries()));
  await nextTask();
  observer.observe({ type: "longtask" });
  await nextTask();
  await work();
  await nextTask(50);
  note(observer.takeRecords());
  observer.disconnect();
  return Math.max(...durations);
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** One part of the scenario being served, in memory. */
export async function load(part) {
  const response = await fetch(`/scenario/${part}`);
  const bytes = new Uint8Array(Number(response.headers.get("content-length")));
  let offset = 0;
  for await (const chunk of response.body) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}
