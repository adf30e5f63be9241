import type { Status } from './callback.js';

/** Selects the callbacks of a list or a replay. A callback must match every field that is given. */
export interface CallbackFilter {
  tenant?: string;
  id?: string;
  reference?: string;
  type?: string;
  /** A host as in `State.host`. If it has no port, it matches every port. */
  host?: string;
  webhookId?: string;
  /** An id, a reference or a webhook id. */
  q?: string;
  status?: Status[];
  /** `requestedAt` is at or after `from`, and before `to`. */
  from?: number;
  to?: number;
}
