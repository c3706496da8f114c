import { whenAborted } from "../abort.js";
import type { Reply } from "./head.js";

const NORMAL_CLOSURE = 1000;
const OPEN = 1;
const LINE_END = /* @__PURE__ */ Uint8Array.of(10);

/** Makes a WebSocket watch look like a fetch. A browser does not say why one failed. */
export function readSocket(socket: WebSocket, signal: AbortSignal): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const encoder = new TextEncoder();
    let closedWith: number | undefined;
    const body = new ReadableStream<Uint8Array>({
      start(controller) {
        socket.binaryType = "arraybuffer";
        // Each message is one event, with or without its line end.
        socket.onmessage = ({ data }) => {
          const line = typeof data === "string" ? encoder.encode(data) : new Uint8Array(data);
          controller.enqueue(line);
          if (line.at(-1) !== LINE_END[0]) controller.enqueue(LINE_END);
        };
        // An error would discard the messages that are not yet read.
        socket.onclose = ({ code }) => {
          closedWith = code;
          controller.close();
          reject(code);
        };
      },
    }).getReader();
    const read = async (): Promise<ReadableStreamReadResult<Uint8Array>> => {
      const chunk = await body.read();
      return chunk.done && closedWith !== NORMAL_CLOSURE ? Promise.reject(closedWith) : chunk;
    };
    const head = {
      status: 200,
      html: false,
      redirect: false,
      audited: false,
      compressed: false,
      retryAfterMs: 0,
    };
    socket.onopen = () => resolve({ ...head, reader: { read } });
    // The `ws` package throws an error that nothing listens to. A close always follows.
    socket.onerror = () => {};
    // A host may have waited for its socket to open.
    if (socket.readyState === OPEN) resolve({ ...head, reader: { read } });
    if (socket.readyState > OPEN) reject(socket.readyState);
    whenAborted(signal, () => socket.close());
  });
}
