/** The errors of Kafka's protocol that callbackd acts on, by their names there. */
export const ERROR_CODES = [
  'CLUSTER_AUTHORIZATION_FAILED',
  'GROUP_AUTHORIZATION_FAILED',
  'ILLEGAL_GENERATION',
  'INVALID_CONFIG',
  'INVALID_RECORD',
  'INVALID_REPLICATION_FACTOR',
  'MESSAGE_TOO_LARGE',
  'NOT_ENOUGH_REPLICAS',
  'NOT_ENOUGH_REPLICAS_AFTER_APPEND',
  'OFFSET_OUT_OF_RANGE',
  'POLICY_VIOLATION',
  'REBALANCE_IN_PROGRESS',
  'RECORD_LIST_TOO_LARGE',
  'TOPIC_AUTHORIZATION_FAILED',
  'UNKNOWN_MEMBER_ID',
  'UNKNOWN_TOPIC_OR_PARTITION',
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

/** A broker answered with an error code. */
export class BrokerError extends Error {
  constructor(
    readonly code: ErrorCode | 'OTHER',
    message: string,
  ) {
    super(message);
  }
}

/**
 * The client could not talk to a broker. `failed` covers DNS, TCP and TLS, and `closed` means that the broker hung up.
 */
export class ConnectionError extends Error {
  constructor(
    readonly kind: 'failed' | 'closed' | 'authentication',
    message: string,
    /** Its host and port, if they are known. */
    readonly broker?: string,
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): boolean {
  return error instanceof BrokerError && codes.some((code) => code === error.code);
}
