import type { Changes } from './changes.js';
import type { Principal } from './principal.js';

/** What a principal is about to do. */
export interface AuditEvent {
  /** A noun and a verb, such as `endpoint.update`. */
  action: `${string}.${string}`;
  tenant?: string;
  /** The name or id of what is changed: the tenant, endpoint, callback, replay or key. */
  target?: string;
  /** Comes from `changesBetween`, which masks what an entry must not keep. */
  changes?: Changes;
}

export interface AuditEntry extends AuditEvent {
  id: string;
  at: number;
  actor: Pick<Principal, 'kind' | 'name'>;
  /** False while the change is under way. It stays false if a fault left it unknown whether the change was made. */
  confirmed: boolean;
}

/** Every change by a person, a key or the service itself is made through this port. */
export interface Audit {
  /**
   * Stores the entry, then calls `change` and returns its result. If the entry can't be stored, `change` is not called.
   *
   * - If `change` returns `false`, or throws a `Problem` with a status below 500, nothing has changed, and the entry
   *   is withdrawn. So `change` must do neither once it has written something.
   * - If it returns anything else, the entry is confirmed.
   * - If it throws anything else, or the process dies, the entry stays unconfirmed.
   *
   * Validate before this call, and keep only the write itself in `change`.
   */
  record<Result>(principal: Principal, event: AuditEvent, change: () => Promise<Result>): Promise<Result>;
}
