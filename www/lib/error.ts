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
}

/** Why a watch is not live. The message names the cause and the cure. */
export class KubetideError extends Error {
  override readonly name = "KubetideError";
  readonly code: ErrorCode;
  readonly resource: string;
  readonly namespace: string | undefined;
  readonly httpStatus: number | undefined;
  /** Whether kubetide will try again by itself. */
  readonly retrying: boolean;

  constructor(code: ErrorCode, message: string, details: Details) {
    super(message);
    this.code = code;
    this.resource = details.resource;
    this.namespace = details.namespace;
    this.httpStatus = details.httpStatus;
    this.retrying = details.retrying;
  }
}

/** Whether the other side said no, or kubetide has given up, as opposed to the server being out of reach. */
export function isRefusal(error: KubetideError): boolean {
  return !error.retrying || ["unauthorized", "forbidden", "not-found", "invalid"].includes(error.code);
}
