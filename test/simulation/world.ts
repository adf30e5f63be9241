import type { Removal } from '../../src/domain/tenant/removal.js';
import type { Ports } from '../../src/delivery/ports.js';
import type { Partition } from '../../src/kafka/intake/partition.js';
import type { Bounds } from '../../src/kafka/intake/tenant-queues.js';
import type { Fault, History } from '../support/guarantees/judge.js';
import { Chance } from './chance.js';
import { nextNeededAt } from './model/idle-time.js';
import { ModelBacklogs } from './model/backlogs.js';
import { Group } from './model/group.js';
import { ModelLog } from './model/log.js';
import { schedulePause } from './model/pauses.js';
import type { Process } from './model/process.js';
import { Receivers } from './model/receivers.js';
import { ModelStore } from './model/store.js';
import { Faults } from './scenario/faults.js';
import { ABANDONED, GLOBAL_PAUSE_SHARE, globalPauses } from './scenario/health.js';
import { INCIDENTS } from './scenario/incidents.js';
import { busySupport, SUPPORT_EVERY } from './scenario/operator.js';
import { Producer } from './scenario/producer.js';
import { REMOVAL_SHARE, removedTenant } from './scenario/removal.js';
import { TENANTS } from './scenario/tenants.js';
import { mixedTraffic } from './scenario/traffic.js';
import { HOUR, MINUTE, SECOND, START, Time } from './time.js';

/** Breaks one of the safeguards behind the guarantees, to show that the simulation notices. */
export interface Mutation {
  ports?: (ports: Ports, process: Process, world: World) => Ports;
  partition?: (partition: Partition) => void;
}

/** Periodic jobs are resumed this long before they are needed. */
const WAKE_EARLY_MS = 3 * SECOND;
const IDLE_TICK_MS = 10 * SECOND;
/** No scenario goes this long without a request or an outcome, unless something is stuck. */
const LONGEST_SILENCE_MS = 24 * HOUR;
/** The most calls to servers that can come between a due time and its request. */
const CALLS_IN_A_ROW = 12;

/** One run of the simulation. Everything in it follows from the seed. */
export class World {
  readonly time = new Time();
  readonly store = new ModelStore();
  readonly backlogs = new ModelBacklogs();
  readonly group = new Group(this);
  readonly receivers = new Receivers(this);
  readonly producer = new Producer(this);
  /** The removals, by tenant. */
  readonly removals = new Map<string, Removal>();
  /** The pauses among the faults, disablements included. */
  readonly pauses: Fault[] = [];
  readonly chance: Chance;
  readonly log: ModelLog;
  readonly faults: Faults;
  readonly history: Required<History>;
  /** The errors that the engine threw, other than the injected ones. */
  readonly errors: unknown[] = [];
  /** Small buffers make the intakes skip records and come back for them. */
  bounds: Bounds | undefined;
  /**
   * These are small only in a flood, because a tenant that fills its share has its short waits held up by its longer
   * ones.
   */
  tierBounds: Bounds | undefined;
  hasWrongClocks = false;
  hasFormat1Tickets = false;
  /**
   * The fault of a flooding tenant. Its calls to the store go one at a time, and the fault lasts until the latest of
   * them.
   */
  slowness: Fault | undefined;
  lastWriteAt = 0;
  private readonly latencyMs: number;
  private readonly suspendedJobs: (() => void)[] = [];
  private awake = true;
  private over = false;
  private progress = { count: 0, at: START };
  private stateIds = 0;

  constructor(
    private readonly seed: number,
    readonly mutation: Mutation = {},
  ) {
    const chance = (this.chance = new Chance(seed));
    this.latencyMs = chance.pick([2, 2, 10, 40]);
    this.log = new ModelLog(chance.between(1, 3));
    this.faults = new Faults(this);
    this.history = {
      produced: [],
      received: [],
      outcomes: [],
      faults: [],
      handled: [],
      tenants: {},
      reconciled: 0,
      health: { limits: { failingAfter: 15 * MINUTE, disableAfter: Infinity, retention: Infinity }, events: [] },
      instances: chance.between(1, 3),
      slackMs: 2 * CALLS_IN_A_ROW * this.latencyMs,
      skewMs: chance.pick([0, 0, 0, 200, 3000]),
    };
  }

  /** Chooses the seed's scenarios, and plans their events. */
  setUp() {
    const { chance, history } = this;
    const scenarios = Object.entries({ ...TENANTS, ...INCIDENTS, abandoned: ABANDONED }).filter(([, [share]]) =>
      chance.of(share),
    );
    const tenants = scenarios.map(([tenant]) => tenant);
    if (chance.of(0.3)) this.bounds = { queued: chance.pick([4, 32]), running: 20_000 };
    this.hasWrongClocks = chance.of(0.3);
    // Tickets of format 1 name no tenant, so a flood of them can't be kept apart from other tenants' tickets.
    this.hasFormat1Tickets = chance.of(0.2) && !tenants.includes('flood');
    for (const [tenant, [, setUp]] of scenarios) setUp(this, tenant);
    mixedTraffic(this, tenants);
    if (chance.of(REMOVAL_SHARE)) removedTenant(this, 'removed');
    if (chance.of(GLOBAL_PAUSE_SHARE)) globalPauses(this);
    if (this.seed % SUPPORT_EVERY === 0) busySupport(this, 'support');
    for (const fault of history.faults) if (fault.kind === 'pause') schedulePause(this, fault);
    return this;
  }

  async run() {
    this.setUp();
    for (let count = 0; count < this.history.instances; count++) this.group.start();
    this.tick();
    await this.time.runUntil(() => this.over);
    return this;
  }

  /** The one-way latency to or from a server. */
  latency() {
    return this.chance.between(1, this.latencyMs);
  }

  newStateId() {
    return String(++this.stateIds).padStart(24, '0');
  }

  /** Runs a periodic job now or, while such jobs are suspended, hands it to `resume` when they are needed again. */
  whenAwake(task: () => void, resume: (task: () => void) => void) {
    if (this.awake) task();
    else this.suspendedJobs.push(() => resume(task));
  }

  wake() {
    this.awake = true;
    for (const task of this.suspendedJobs.splice(0)) task();
  }

  wrote() {
    this.lastWriteAt = this.time.now;
    if (!this.awake) this.wake();
  }

  private tick() {
    const { backlogs, faults, history, log, producer, store, time } = this;
    const wakeInMs = nextNeededAt(this) - WAKE_EARLY_MS - history.skewMs - time.now;
    if (wakeInMs <= 0) this.wake();
    else this.awake = false;

    const settled = time.now > Math.max(faults.lastFaultEndsAt, START) + MINUTE;
    const isRead = () => log.partitions.every(({ committed, entries }) => committed === entries.length);
    const isEmpty = store.open.size === 0 && backlogs.backlogs.size === 0;
    // The last attempt's result takes a few seconds to be stored and reviewed.
    const isAnnounced =
      time.now > this.lastWriteAt + 3 * SECOND &&
      store.withUnpublished(1).length + store.dueForReview(1, 1, history.health.limits).length === 0;
    const isFinished = settled && isAnnounced && isEmpty && producer.nextAt() === Infinity && isRead();
    const events = history.received.length + history.outcomes.length;
    if (events > this.progress.count) this.progress = { count: events, at: time.now };
    this.over = isFinished || time.now > this.progress.at + LONGEST_SILENCE_MS || this.errors.length > 0;
    time.after(this.awake ? SECOND : Math.min(wakeInMs, IDLE_TICK_MS), () => this.tick());
  }
}
