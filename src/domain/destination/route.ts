/** The configured limits of a tenant or an endpoint. `key` identifies that tenant or endpoint. */
export interface Limit {
  key: string;
  ratePerSecond?: number;
  concurrency?: number;
}

/** Where a callback goes right now, by its request and its tenant's present settings. */
export interface Route {
  /** The name of the destination, made of the tenant and either the origin or the endpoint. */
  destination: string;
  tenant: string;
  endpoint?: string;
  url: string;
  /** The host, with the port unless that is the scheme's default. */
  host: string;
  paused: boolean;
  limits: readonly Limit[];
}
