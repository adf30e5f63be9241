/** The reasons for which an attempt can fail. The same codes appear in the log, the API and the console. */
export const ERROR_CODES = [
  // The receiver replied.
  'bad_status',
  'not_acknowledged',
  // The receiver did not reply.
  'dns_failure',
  'connection_refused',
  'connection_failed',
  'connection_reset',
  'connect_timeout',
  'timeout',
  'tls_failure',
  'bad_reply',
  'auth_failure',
  'blocked_address',
] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

export interface Reply {
  statusCode: number;
  /** The first 2 KiB, as text. */
  response: string;
  /** The target of a redirect, as the receiver wrote it but with credentials masked. */
  location?: string;
}

/** `detail` says in plain words why the attempt failed, and holds no secret. */
export type AttemptResult =
  | { kind: 'acknowledged'; reply: Reply }
  | { kind: 'refused'; reply: Reply; error: ErrorCode; detail: string; retryAfterMs?: number }
  | { kind: 'unreachable'; error: ErrorCode; detail: string }
  /**
   * The fault is ours (no socket or memory left, our proxy is down, a secret can't be decrypted), so it does not count
   * as an attempt.
   */
  | { kind: 'interrupted'; detail: string };

/** One entry in a callback's log of attempts. */
export interface Attempt {
  round: number;
  number: number;
  /** The address, with its credentials masked. */
  url: string;
  /** Set if an operator gave that address. The portal shows such an attempt only if the address is the merchant's. */
  rerouted?: true;
  startedAt: number;
  durationMs: number;
  statusCode?: number;
  error?: ErrorCode;
  detail?: string;
  response?: string;
  location?: string;
}
