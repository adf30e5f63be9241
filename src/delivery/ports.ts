import type { HealthLimits } from '../domain/destination/notices.js';
import type { Policies } from '../domain/policy/policy.js';
import type {
  Backlogs,
  Clock,
  CommandPartitions,
  Directory,
  Disabler,
  HealthStore,
  LaneStore,
  Publisher,
  Observer,
  OpenCallbacks,
  Rates,
  Rejections,
  Sender,
  Store,
  UptimeStore,
  WatermarkStore,
} from '../domain/ports.js';

/** Everything outside that the engine uses. The service passes real implementations, and the simulation models. */
export interface Ports {
  clock: Clock;
  publisher: Publisher;
  store: Store;
  lanes: LaneStore;
  openCallbacks: OpenCallbacks;
  backlogs: Backlogs;
  health: HealthStore;
  uptime: UptimeStore;
  disabler: Disabler;
  commandPartitions: CommandPartitions;
  watermarkStore: WatermarkStore;
  rates: Rates;
  rejections: Rejections;
  directory: Directory;
  sender: Sender;
  observer: Observer;
  policies: Policies;
  limits: HealthLimits;
  /** Whether this process has no CPU to spare. */
  overloaded: () => boolean;
  /** How many connections to receivers it may have open. */
  socketLimit: number;
}
