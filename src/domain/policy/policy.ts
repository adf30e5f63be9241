export const METHODS = ['POST', 'GET', 'PUT', 'PATCH', 'DELETE'] as const;
export type Method = (typeof METHODS)[number];

/** The rule for what counts as an acknowledgement. If it has no fields, any 2xx status counts. */
export interface Ack {
  status?: number[];
  equals?: string;
  json?: string;
  xml?: string;
  ignoreCase?: boolean;
}

/** How a callback is sent and retried. Durations are milliseconds. */
export interface Policy {
  name: string;
  ladder: number[];
  maxAttempts: number;
  jitter: number;
  ack: Ack;
  method: Method;
  connectTimeout: number;
  timeout: number;
  giveUpOn: number[];
}

/** The presets and the policies of `callbackd.yaml`, by name. */
export type Policies = ReadonlyMap<string, Policy>;
