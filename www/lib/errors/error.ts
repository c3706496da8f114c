import type { Fault } from "./fault.js";

export type ErrorCode =
  | "network"
  | "timeout"
  | "unauthorized"
  | "forbidden"
  | "not-found"
  | "invalid"
  | "throttled"
  | "server"
  | "protocol"
  | "limit"
  | "stopped";

interface Details {
  resource: string;
  namespace?: string | undefined;
  httpStatus?: number | undefined;
  retrying: boolean;
  /** @internal */
  fault?: Fault | undefined;
}

/** Why something is not live. The message names the cause and the cure, for a programmer. */
export class KubetideError extends Error {
  override readonly name = "KubetideError";
  readonly code: ErrorCode;
  readonly resource: string;
  readonly namespace: string | undefined;
  readonly httpStatus: number | undefined;
  /** Whether kubetide will try again by itself. */
  readonly retrying: boolean;
  /** @internal What the message was made from, for a reader that needs other words. */
  declare readonly fault: Fault | undefined;

  constructor(code: ErrorCode, message: string, details: Details) {
    const { fault } = details;
    super(message, fault?.thrown === undefined ? undefined : { cause: fault.thrown });
    // Not enumerable: what was thrown may hold a token.
    Object.defineProperty(this, "fault", { value: fault });
    this.code = code;
    this.resource = details.resource;
    this.namespace = details.namespace;
    this.httpStatus = details.httpStatus;
    this.retrying = details.retrying;
  }

  /** What the API server itself said, if it gave a reason. */
  get serverMessage(): string | undefined {
    return (this.fault?.cause === "api" && this.fault.detail) || undefined;
  }
}

/** Whether the server will not answer this one query, though it may answer others. */
export function isDenial(error: KubetideError): boolean {
  // Not in the signature: the published type has no `fault`, which TypeScript 5 would report there.
  const { code, fault } = error;
  // A node that has no log yet will have one soon.
  return ["forbidden", "not-found", "invalid"].includes(code) && fault?.cause !== "no-log";
}

/** Whether a person must act: the other side said no, or kubetide has given up. */
export function isRefusal(error: KubetideError): boolean {
  return !error.retrying || error.code === "unauthorized" || isDenial(error);
}
