/** A tenant's or an endpoint's configured limits. `key` names whose they are. */
export interface Limit {
  key: string;
  ratePerSecond?: number;
  concurrency?: number;
}

/** Where a callback goes right now, by its request and its tenant's present settings. */
export interface Route {
  /** Names the destination: the tenant and the origin, or the tenant and the endpoint. */
  destination: string;
  tenant: string;
  endpoint?: string;
  url: string;
  /** With the port unless that is the scheme's own. */
  host: string;
  paused: boolean;
  limits: readonly Limit[];
}
