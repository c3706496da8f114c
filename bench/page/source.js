/** The `limit` that kubetide asks for. */
export const PAGE_SIZE = 1000;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const encode = (value) => new TextEncoder().encode(`${JSON.stringify(value)}\n`);
const JSON_HEADERS = { headers: { "content-type": "application/json" } };

export function splitPages(bytes) {
  const pages = [];
  for (let start = 0; start < bytes.length; start += pages.at(-1).length) {
    pages.push(bytes.subarray(start, bytes.indexOf(10, start) + 1));
  }
  return pages;
}

function close(controller) {
  controller.close();
  controller.byobRequest?.respond(0);
}

function hand(controller, chunk) {
  const request = controller.byobRequest;
  if (!request || request.view.length < chunk.length) return controller.enqueue(chunk.slice());
  request.view.set(chunk);
  request.respond(chunk.length);
}

/**
 * A `fetch` that plays bytes from memory in chunks of one size. As in a real body, each chunk is copied, to
 * the reader's own buffer or a fresh one. It is there at once, which gives a client no pause for free.
 */
export class Source {
  #chunkBytes;
  #lines;
  #pages;
  #onPage;
  /** Gives the last event that was sent. */
  #lastSent;
  #playing;
  #wake = () => {};

  /** The first state is `{ pages }` or `{ lines }`. */
  constructor({ pages, lines }, chunkBytes = 65_536) {
    this.#pages = pages && splitPages(pages);
    this.#lines = lines;
    this.#chunkBytes = chunkBytes;
  }

  /** Sends more of the watch: at once, or spread evenly over `overMs`. */
  send(bytes, overMs = 0) {
    this.#playing = { bytes, offset: 0, overMs, since: performance.now() };
    this.#wake();
  }

  /** Answers 410, and gives `pages` to the list that follows, awaiting `onTenth` after each tenth of them. */
  expire(pages, onTenth) {
    this.#pages = splitPages(pages);
    const tenth = (count) => Math.floor((10 * count) / this.#pages.length);
    this.#onPage = (index) => tenth(index + 1) > tenth(index) && onTenth();
    const status = { kind: "Status", apiVersion: "v1", status: "Failure", reason: "Expired", code: 410 };
    this.send(encode({ type: "ERROR", object: { ...status, message: "too old resource version" } }));
  }

  fetch = async (url, { signal } = {}) => {
    const { pathname, searchParams: query } = new URL(url, location.href);
    if (query.get("limit") === "1") return this.#probe();
    // A table's short first page is played at full length.
    if (query.has("limit")) return this.#page(Number(query.get("continue")));
    if (pathname !== "/api/v1/pods" || !query.has("watch")) {
      return new Response(`the benchmark serves only pods, in pages of ${PAGE_SIZE}, not ${url}`, {
        status: 404,
      });
    }
    if (query.has("sendInitialEvents")) this.send(this.#lines);
    const endsAt = performance.now() + 1000 * Number(query.get("timeoutSeconds") ?? 3600);
    let open = true;
    const cancel = () => {
      open = false;
    };
    signal?.addEventListener("abort", cancel);
    const pull = async (controller) => {
      while (open && !this.#playing && performance.now() < endsAt) {
        await new Promise((resolve) => {
          this.#wake = resolve;
          setTimeout(resolve, 100);
        });
      }
      // Like a real server, it ends a busy watch on time too, at the end of a line.
      const isOver = performance.now() >= endsAt && query.has("timeoutSeconds");
      if (open && this.#playing && !(isOver && this.#atLineStart())) {
        const chunk = await this.#nextChunk(isOver);
        if (open) hand(controller, chunk);
      } else if (open) close(controller);
      else controller.error(signal?.reason);
    };
    return new Response(new ReadableStream({ type: "bytes", pull, cancel }), JSON_HEADERS);
  };

  #page(index) {
    let rest = this.#pages[index];
    const pull = async (controller) => {
      if (rest.length > 0) hand(controller, rest.subarray(0, this.#chunkBytes));
      else await Promise.resolve(this.#onPage?.(index)).then(() => close(controller));
      rest = rest.subarray(this.#chunkBytes);
    };
    return new Response(new ReadableStream({ type: "bytes", pull }), JSON_HEADERS);
  }

  /** The server is as far as the events that have been sent. */
  #probe() {
    const { metadata } = JSON.parse(new TextDecoder().decode(this.#lastSent())).object;
    return Response.json({ metadata: { resourceVersion: metadata.resourceVersion }, items: [] });
  }

  #atLineStart() {
    const { bytes, offset } = this.#playing;
    return offset === 0 || bytes[offset - 1] === 10;
  }

  async #nextChunk(toLineEnd) {
    const playing = this.#playing;
    const { bytes, offset, overMs, since } = playing;
    const end = toLineEnd ? bytes.indexOf(10, offset) + 1 : Math.min(offset + this.#chunkBytes, bytes.length);
    if (overMs) {
      const early = since + (overMs * end) / bytes.length - performance.now();
      if (early > 0) await sleep(early);
    }
    this.#lastSent = () => bytes.subarray(bytes.lastIndexOf(10, end - 2) + 1, end);
    playing.offset = end;
    if (end === bytes.length) this.#playing = undefined;
    return bytes.subarray(offset, end);
  }
}
