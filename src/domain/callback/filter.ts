import type { Status } from './callback.js';

/** Which callbacks a list or a replay is about. All that is given must hold. */
export interface CallbackFilter {
  tenant?: string;
  id?: string;
  reference?: string;
  type?: string;
  /** As in `State.host`. Without a port, any port will do. */
  host?: string;
  webhookId?: string;
  /** An id, a reference or a webhook id. */
  q?: string;
  status?: Status[];
  /** `requestedAt` is at or after `from`, and before `to`. */
  from?: number;
  to?: number;
}
