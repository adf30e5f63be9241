import type { ErrorCode } from './attempt.js';

/** How one destination is doing, as one worker sees it. The counts cover the last one to two minutes. */
export interface DestinationReport {
  destination: string;
  tenant: string;
  endpoint?: string;
  host: string;
  breaker: 'open' | 'closed';
  inFlight: number;
  limit: number;
  attempts: number;
  failures: number;
  /** Callbacks that were deferred or held for want of room. */
  deferred: number;
  /** A moving average over its replies; absent until it has replied. */
  latencyMs?: number;
  /** Of the latest attempt that failed. */
  lastError?: ErrorCode;
  lastStatusCode?: number;
  /** When the present run of failed attempts began. */
  failingSince?: number;
}
