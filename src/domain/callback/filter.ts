import type { Status } from './callback.js';

/** Selects the callbacks of a list, a replay or an erasure. A callback must match every field that is given. */
export interface CallbackFilter {
  tenant?: string;
  id?: string;
  reference?: string;
  type?: string;
  /** The name of the registered endpoint that the request was addressed to. */
  endpoint?: string;
  /** A host as in `State.host`. If it has no port, it matches every port. */
  host?: string;
  /** Matches the callbacks that have a URL of their own, and no endpoint, at exactly this host and port. */
  urlHost?: string;
  webhookId?: string;
  /** An id, a reference or a webhook id. */
  q?: string;
  status?: Status[];
  /** `requestedAt` is at or after `from`, and before `to`. */
  from?: number;
  to?: number;
  /** `finishedAt` is at or after `endedFrom`, and before `endedTo`. An open callback matches neither. */
  endedFrom?: number;
  endedTo?: number;
  /** The id of a replay or a dry run, for the callbacks that it matched. */
  replay?: string;
  /** With `tenant`: also matches the callbacks of an earlier tenant of that name, which has been removed. */
  includeRemoved?: boolean;
  /**
   * Leaves out the callbacks that have a URL of their own, unless its host is among these, on any port.
   * `*.shop.example` stands for every name below `shop.example`. The API does not offer this field.
   */
  visibleHosts?: readonly string[];
}

/** A pattern for `State.host` that accepts the hosts in `visibleHosts`. With an empty list it accepts none. */
export function visibleHostPattern(visibleHosts: readonly string[]): RegExp {
  const literal = (text: string): string => text.toLowerCase().replaceAll(/[^\w-]/g, String.raw`\$&`);
  const names = visibleHosts.map((host) => (host.startsWith('*.') ? `.+${literal(host.slice(1))}` : literal(host)));
  return new RegExp(String.raw`^(?:${names.join('|') || '(?!)'})\.?(?::\d+)?$`);
}
