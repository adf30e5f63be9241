import type { Ack, Method } from '../policy/policy.js';

/**
 * What a producer asked for, validated and normalized. Times are epoch milliseconds and durations are milliseconds. A
 * request has exactly one of `url` and `endpoint`, and at most one of `body` and `form`.
 */
export interface Request {
  id: string;
  tenant: string;
  reference?: string;
  type?: string;
  url?: string;
  endpoint?: string;
  method?: Method;
  headers?: Record<string, string>;
  contentType?: string;
  /** The bytes of `body` or `bodyBase64`. */
  body?: Buffer;
  /** The form, already URL-encoded. It goes in the query if the method turns out to be GET. */
  form?: string;
  policy?: string;
  ladder?: number[];
  maxAttempts?: number;
  ack?: Ack;
  timeout?: number;
  deliverAt?: number;
  delay?: number;
  expiresAt?: number;
  orderingKey?: string;
  metadata?: Record<string, string>;
  /** The names of the fields that were ignored. */
  unknownFields?: string[];
}
