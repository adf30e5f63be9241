import { TIERS, tierTopic } from '../../../src/domain/scheduling/tiers.js';
import type { Fault } from '../../support/guarantees/judge.js';
import type { Instance } from '../model/instance.js';
import { REQUESTED } from '../model/log.js';
import type { Process, Server } from '../model/process.js';
import { HOUR, MINUTE, SECOND } from '../time.js';
import type { World } from '../world.js';

const BACK_OFF_MS = 2000;
const MAX_FAULTS = 16;

/**
 * Injects faults on callbackd's side. Each seed allows only a few kinds, since the delays and repeats that one kind
 * excuses can hide a bug that another would show.
 */
export class Faults {
  readonly injected: string[] = [];
  private readonly downUntil = { kafka: 0, mongodb: 0 };
  private readonly allowed: string[];
  private readonly faultChance: number;
  private readonly callFaultChance: number;
  private readonly maxGapMs: number;
  private nextFaultAt = 0;
  private hasLostTier = false;
  /**
   * Until `until`, each partition yields only one record every `gapMs`, as if a flood of other records stood in
   * between.
   */
  backlog = { until: 0, gapMs: 0 };
  /** When the last fault ends. */
  lastFaultEndsAt = 0;

  constructor(private readonly world: World) {
    const { chance } = world;
    const share = chance.pick([0, 0.15, 0.3, 0.3, 0.6, 1]);
    this.allowed = Object.keys(this.kinds).filter(() => chance.of(share));
    this.faultChance = chance.pick([0.01, 0.05, 0.2]);
    this.maxGapMs = chance.pick([5 * SECOND, MINUTE, HOUR]);
    this.callFaultChance = chance.of(share) ? chance.pick([0.01, 0.1]) : 0;
  }

  /** Returns how long a call must wait for the server to be back, including its back-off. */
  waitMsFor(server: Server) {
    const left = this.downUntil[server] - this.world.time.now;
    return left > 0 ? left + this.world.chance.between(0, BACK_OFF_MS) : 0;
  }

  writeFault(server: Server) {
    const { chance } = this.world;
    if (!chance.of(this.callFaultChance)) return undefined;
    if (chance.of(0.95)) return 'repeats';
    this.injected.push('a write that throws');
    this.record(server, 0);
    return 'throws';
  }

  /** Decides whether a request fails for a reason on our side, such as having no socket left. */
  interrupts() {
    if (!this.world.chance.of(this.callFaultChance / 2)) return false;
    this.injected.push('no socket');
    this.record('backlog', 0);
    return true;
  }

  /** Stops every instance, by SIGTERM or a crash, and starts none for this long. */
  downtime(ms: number) {
    const { chance, group, time } = this.world;
    const isCrash = !this.hasLostTier && chance.of(0.5);
    group.downUntil = Math.max(group.downUntil, time.now + ms);
    for (const instance of [...group.running].filter(({ stopping }) => !stopping)) {
      if (isCrash) group.kill(instance);
      else void group.terminate(instance);
      group.start();
    }
    this.injected.push('downtime');
    this.record(isCrash ? 'crash' : 'restart', group.downUntil - time.now, { isTotal: true });
  }

  maybeInject(process: Process) {
    const { chance, group, time } = this.world;
    if (this.allowed.length === 0 || time.now < this.nextFaultAt || !chance.of(this.faultChance)) return;
    const instance = [...group.running].find((each) => each.process === process)!;
    const kind = chance.pick(this.allowed);
    if (process.stalledUntil > time.now || this.kinds[kind](instance) === false) return;
    this.injected.push(kind);
    // The gaps vary widely, so that some faults overlap and others come when callbacks are far up their ladders.
    this.nextFaultAt = this.injected.length < MAX_FAULTS ? time.now + chance.scale(1, this.maxGapMs) : Infinity;
  }

  private readonly kinds: Record<string, (instance: Instance) => false | void> = {
    crash: (instance) => {
      const { chance, group, time } = this.world;
      if (this.hasLostTier) return false;
      const downMs = chance.scale(SECOND, 2 * MINUTE);
      group.kill(instance);
      if (!instance.stopping) time.after(downMs, () => group.start());
      this.record('crash', downMs);
    },
    stall: (instance) => {
      const ms = this.world.chance.scale(100, 2 * MINUTE);
      this.world.group.stall(instance, ms);
      this.record('stall', ms);
    },
    'rolling restart': (instance) => {
      const { chance, group, time } = this.world;
      if (instance.stopping) return false;
      const downMs = chance.scale(100, 20 * SECOND);
      void group.terminate(instance);
      time.after(downMs, () => group.start());
      this.record('restart', downMs);
    },
    'two owners': () => {
      this.world.group.rebalance(this.world.chance.scale(10, 20 * SECOND));
      this.record('restart', 0);
    },
    rewind: () => {
      const { chance, group, log } = this.world;
      for (const partition of log.partitions) {
        if (chance.of(0.3)) partition.committed = chance.between(0, partition.committed);
      }
      group.rebalance();
      this.record('restart', 0);
    },
    backlog: () => {
      const { chance, time } = this.world;
      if (time.now < this.backlog.until) return false;
      const ms = chance.scale(10 * SECOND, 10 * MINUTE);
      this.backlog = { until: time.now + ms, gapMs: chance.scale(100, 20 * SECOND) };
      this.record('backlog', ms);
    },
    // An open transaction holds back the records behind it, and excuses nothing else. It is aborted in the end.
    'open transaction': () => {
      const { chance, log, time } = this.world;
      const partition = chance.pick(log.of(REQUESTED));
      if (partition.transaction) return false;
      const until = time.now + chance.scale(100, 15 * MINUTE);
      partition.transaction = { from: partition.entries.length, until };
      partition.append({ action: 'cancel', tenant: 'shop', id: 'aborted' }, time.now, { isUncommitted: true });
      time.at(until, () => {
        partition.transaction = undefined;
        partition.notify();
      });
    },
    'Kafka outage': () => this.outage('kafka'),
    'MongoDB outage': () => this.outage('mongodb'),
    'lost tier': () => {
      const { chance, group, log, time } = this.world;
      // No tier is lost soon after another fault. If a crash has kept a record from publishing its outcome, losing that
      // record loses the outcome, which docs/guarantees.md states as a limit.
      if (time.now < this.lastFaultEndsAt + MINUTE) return false;

      const waiting = TIERS.map(tierTopic).filter((topic) =>
        log.of(topic).some((each) => each.committed < each.entries.length),
      );
      if (waiting.length === 0) return false;
      this.hasLostTier = true;
      const partitions = log.of(chance.pick(waiting));
      for (const partition of partitions) Object.assign(partition, { entries: [], committed: 0 });
      group.rebalance(0, partitions);
      this.record('lost-tickets', 0);
    },
  };

  private outage(server: Server) {
    const { chance, time } = this.world;
    const ms = chance.scale(200, 10 * MINUTE);
    this.downUntil[server] = Math.max(this.downUntil[server], time.now + ms);
    this.record(server, ms + BACK_OFF_MS);
  }

  private record(kind: Fault['kind'], ms: number, more?: Partial<Fault>) {
    const { history, time } = this.world;
    history.faults.push({ kind, from: time.now, to: time.now + ms, ...more });
    this.lastFaultEndsAt = Math.max(this.lastFaultEndsAt, time.now + ms);
    this.world.wake();
  }
}
