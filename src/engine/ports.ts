import type { Policies } from '../callback/policy.js';
import type {
  Backlog,
  Clock,
  Directory,
  LaneStore,
  Log,
  Observer,
  Rates,
  Rejections,
  Sender,
  Store,
} from '../callback/ports.js';

/** All that the engine touches, replays aside, so that a simulation can drive the same code as the service. */
export interface Ports {
  clock: Clock;
  log: Log;
  store: Store;
  lanes: LaneStore;
  backlog: Backlog;
  rates: Rates;
  rejections: Rejections;
  directory: Directory;
  sender: Sender;
  observer: Observer;
  policies: Policies;
  /** Whether this process has no CPU to spare. */
  overloaded: () => boolean;
}
