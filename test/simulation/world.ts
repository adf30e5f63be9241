import type { Ports } from '../../src/engine/ports.js';
import type { History } from '../support/promises.js';
import { Chance } from './chance.js';
import { Group } from './model/group.js';
import { ModelLog } from './model/log.js';
import type { Process } from './model/process.js';
import { Receivers } from './model/receivers.js';
import { ModelStore, type Stored } from './model/store.js';
import { Faults } from './scenario/faults.js';
import { Producer } from './scenario/producer.js';
import { TENANTS } from './scenario/tenants.js';
import { mixedTraffic } from './scenario/traffic.js';
import { HOUR, MINUTE, SECOND, START, Time } from './time.js';

/** Breaks one of the rules that the promises rest on, to show that the simulation notices. */
export type Mutation = (ports: Ports, process: Process, world: World) => Ports;

const PULSE_MS = 10 * SECOND;
/** No scenario goes this long without a request or an outcome, unless something is stuck. */
const LONGEST_SILENCE_MS = 24 * HOUR;
/** The most calls to servers that stand between a due time and its request. */
const CALLS_IN_A_ROW = 12;

/** One run: everything in it follows from the seed. */
export class World {
  readonly time = new Time();
  readonly store = new ModelStore();
  readonly group = new Group(this);
  readonly receivers = new Receivers(this);
  readonly producer = new Producer(this);
  readonly chance: Chance;
  readonly log: ModelLog;
  readonly faults: Faults;
  readonly history: Required<History>;
  /** What the engine threw of its own accord. */
  readonly errors: unknown[] = [];
  private readonly latencyMs: number;
  private readonly dozers: (() => void)[] = [];
  private awake = true;
  private over = false;
  private news = { count: 0, at: START };
  private stateIds = 0;

  constructor(
    seed: number,
    readonly mutate: Mutation = (ports) => ports,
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
      instances: chance.between(1, 3),
      slackMs: 2 * CALLS_IN_A_ROW * this.latencyMs,
      skewMs: chance.pick([0, 0, 0, 200, 3000]),
    };
  }

  async run() {
    const tenants = Object.keys(TENANTS).filter((tenant) => this.chance.of(TENANTS[tenant][0]));
    for (const tenant of tenants) TENANTS[tenant][1](this, tenant);
    mixedTraffic(this, tenants);
    for (let count = 0; count < this.history.instances; count++) this.group.start();
    this.pulse();
    await this.time.runUntil(() => this.over);
    return this;
  }

  /** One way, to a server or back. */
  latency() {
    return this.chance.between(1, this.latencyMs);
  }

  newStateId() {
    return String(++this.stateIds).padStart(24, '0');
  }

  /** Chores tick every second, which would be most of a day's events. They doze while the store has nothing for them. */
  whenAwake(task: () => void) {
    if (this.awake) task();
    else this.dozers.push(task);
  }

  private pulse() {
    const { faults, history, log, producer, store, time } = this;
    const settled = time.now > Math.max(faults.calmFrom, START) + MINUTE;
    this.awake = !settled || [...store.open].some((stored) => this.needsChores(stored));
    if (this.awake) for (const task of this.dozers.splice(0)) task();
    const isRead = () => log.partitions.every(({ committed, entries }) => committed === entries.length);
    const atRest = settled && store.open.size === 0 && time.now > producer.lastAt && isRead();
    const news = history.received.length + history.outcomes.length;
    if (news > this.news.count) this.news = { count: news, at: time.now };
    this.over = atRest || time.now > this.news.at + LONGEST_SILENCE_MS || this.errors.length > 0;
    time.after(PULSE_MS, () => this.pulse());
  }

  private needsChores({ state, accepted }: Stored) {
    const { history, store, time } = this;
    if (state.parked === 'pause') {
      const { tenant } = accepted!.request;
      const soon = time.now + PULSE_MS;
      return !history.faults.some(
        (each) => each.kind === 'pause' && each.tenant === tenant && each.from < time.now && soon < each.to,
      );
    }
    if (!state.parked) return state.dueAt! < time.now - PULSE_MS;
    const holder = store.holders.get(accepted!.lane!.name);
    const held = holder && store.callbacks.get(holder.key)!;
    return !held || !store.open.has(held) || held.state.round !== holder.round || held.state.parked === 'lane';
  }
}
