/** One worker's recent traffic to a destination. The counts cover the last one to two minutes. */
export interface DestinationReport {
  destination: string;
  tenant: string;
  endpoint?: string;
  host: string;
  inFlight: number;
  limit: number;
  attempts: number;
  failures: number;
  /** Callbacks that were parked for want of room. */
  deferred: number;
  /** A moving average over its replies; absent until it has replied. */
  latencyMs?: number;
}
