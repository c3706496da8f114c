// The body of a log reply.

export interface LogEntry {
  /** As `logTime` writes it, so that times compare as text. */
  time: string;
  text: string;
}

/** The log of one run. Its lines are numbered from `first` up to, and not including, `end()`. */
export interface LogFile {
  readonly first: number;
  end(): number;
  line(index: number): LogEntry;
  /** Calls `wake` when there may be more lines. Returns a function that cancels this. */
  onGrowth(wake: () => void): () => void;
}

export interface ReadOptions {
  follow: boolean;
  timestamps: boolean;
  tailLines: number;
  limitBytes: number;
  /** Lines before this `logTime` are left out. */
  since: string;
}

const CHUNK_CHARACTERS = 64 << 10;

/** RFC 3339 in UTC with nine decimals, as a kubelet writes it. */
export function logTime(epochMs: number, nanoseconds = 0): string {
  return `${new Date(epochMs).toISOString().slice(0, -1)}${String(nanoseconds).padStart(6, "0")}Z`;
}

export class LogStream {
  readonly #file: LogFile;
  readonly #options: ReadOptions;
  #next: number;
  /** The line to stop before. It is unknown while the log is followed. */
  #end: number | undefined;
  #bytesLeft: number;
  #wake = (): void => {};

  constructor(file: LogFile, options: ReadOptions) {
    this.#file = file;
    this.#options = options;
    this.#next = Math.max(file.first, file.end() - options.tailLines);
    this.#end = options.follow ? undefined : file.end();
    this.#bytesLeft = options.limitBytes;
  }

  /** The next chunk, or `undefined` after the last. */
  async read(): Promise<Uint8Array | undefined> {
    while (this.#bytesLeft > 0) {
      const chunk = new TextEncoder().encode(this.#takeLines()).subarray(0, this.#bytesLeft);
      this.#bytesLeft -= chunk.length;
      if (chunk.length > 0) return chunk;
      if (this.#end !== undefined) break;
      const woken = new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      await woken.then(this.#file.onGrowth(this.#wake));
    }
    return undefined;
  }

  /** Ends the body after the lines that exist now. */
  stopFollowing(): void {
    this.#end ??= this.#file.end();
    this.#wake();
  }

  /** Ends the body at once. */
  cancel(): void {
    this.#bytesLeft = 0;
    this.#wake();
  }

  #takeLines(): string {
    const end = this.#end ?? this.#file.end();
    let lines = "";
    while (this.#next < end && lines.length < CHUNK_CHARACTERS) {
      const { time, text } = this.#file.line(this.#next++);
      if (time >= this.#options.since) lines += this.#options.timestamps ? `${time} ${text}\n` : `${text}\n`;
    }
    return lines;
  }
}
