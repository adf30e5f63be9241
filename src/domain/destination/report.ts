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
  /** How many callbacks were parked because the destination had no room. */
  deferred: number;
  /** A moving average over the destination's replies. It is absent until there has been one. */
  latencyMs?: number;
  /** Says in plain words why, if a fault on our side has kept its latest requests from being sent. */
  ownFault?: string;
}
