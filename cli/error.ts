/** A failure that the user can mend. The message gives the cause and the cure. */
export class CommandError extends Error {
  /** The HTTP status with which a page gets the message. */
  readonly code: number;

  constructor(message: string, code = 503) {
    super(message);
    this.code = code;
  }
}

/** Joins sentences. Text of several lines may end in a command to copy, so nothing is added to its lines. */
export function sentences(...parts: (string | undefined)[]): string {
  const present = parts.flatMap((part) => part?.trim() || []);
  if (present.some((part) => part.includes("\n"))) return present.join("\n");
  return present.map((part) => (/[.?!]$/.test(part) ? part : `${part}.`)).join(" ");
}
