import { nextTask } from "../live/scheduler.js";

type Chunk = ReadableStreamReadResult<Uint8Array>;

/** Neither method throws. A chunk is good only until the next `read`. */
export interface BodyReader {
  read(): Promise<Chunk>;
  cancel(): Promise<void>;
}

const BUFFER_BYTES = 64 << 10;

/** Gives nothing for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function readBody(body: ReadableStream<Uint8Array> | null): BodyReader {
  const stream = toStream(body);
  try {
    return intoOneBuffer(stream.getReader({ mode: "byob" }));
  } catch {
    return stream.getReader();
  }
}

/** A new buffer for each chunk costs the page more than scanning it does. Only a byte stream can do without. */
function intoOneBuffer(reader: ReadableStreamBYOBReader): BodyReader {
  let buffer = new ArrayBuffer(BUFFER_BYTES);
  let settle: ((chunk: Chunk) => void) | undefined;
  // A source that closes without `respond(0)` leaves a read waiting. A last chunk comes within the task.
  reader.closed.then(nextTask).then(
    () => settle?.({ done: true, value: undefined }),
    () => {},
  );
  return {
    cancel: () => reader.cancel(),
    read: () =>
      new Promise((resolve, reject) => {
        settle = resolve;
        reader.read(new Uint8Array(buffer)).then((chunk) => {
          // Each read detaches the buffer, and gives its memory back in a new one.
          buffer = chunk.value?.buffer ?? buffer;
          resolve(chunk);
        }, reject);
      }),
  };
}

/** Only a real stream's reader is trusted not to throw. A polyfill's body is wrapped in one. */
function toStream(body: ReadableStream<Uint8Array> | null): ReadableStream<Uint8Array> {
  if (body instanceof ReadableStream) return body;
  const foreign = body as Partial<ReadableStream<Uint8Array>> | null;
  const reader = foreign?.getReader?.();
  const chunks = reader ? undefined : foreign?.[Symbol.asyncIterator]?.();
  return new ReadableStream({
    async pull(controller) {
      const result = await (reader?.read() ?? chunks?.next());
      if (!result || result.done) controller.close();
      else controller.enqueue(result.value);
    },
    cancel: async () => void (await (reader?.cancel() ?? chunks?.return?.())),
  });
}
