import { sleep } from '../../../src/runtime/clock.js';
import type { World } from '../world.js';
import { Instance } from './instance.js';
import { COMMAND, type LogPartition } from './log.js';
import { Reader } from './reader.js';

const SESSION_MS = 10_000;
const FINISH_WITHIN_MS = 10_000;

/** A model of the consumer group: the running instances, and which of them reads which partition. */
export class Group {
  /** A dead or stalled instance stays a member until its session ends. */
  readonly members = new Set<Instance>();
  readonly running = new Set<Instance>();
  private started = 0;

  constructor(private readonly world: World) {}

  isLeader(instance: Instance) {
    return [...this.world.log.of(COMMAND)[0].readers].some((reader) => reader.instance === instance);
  }

  /** No instance starts before this time. */
  downUntil = 0;

  start() {
    if (this.world.time.now < this.downUntil) return this.world.time.at(this.downUntil, () => this.start());
    const instance = new Instance(this.world, `instance-${++this.started}`);
    this.running.add(instance);
    this.join(instance);
  }

  kill(instance: Instance) {
    instance.process.dead = true;
    this.running.delete(instance);
    for (const reader of instance.readers) reader.stop();
    this.world.time.after(SESSION_MS, () => this.leave(instance));
  }

  stall(instance: Instance, ms: number) {
    const { time } = this.world;
    instance.process.stalledUntil = time.now + ms;
    if (ms <= SESSION_MS) return;
    time.after(SESSION_MS, () => this.leave(instance));
    instance.process.clock.after(ms + 1000, () => instance.stopping || this.join(instance));
  }

  /**
   * Stops an instance as SIGTERM does: stop reading, let the records finish, commit, leave the group, finish the
   * attempts.
   */
  async terminate(instance: Instance) {
    const backlogs = instance.stopTaking();
    const until = this.world.time.now + FINISH_WITHIN_MS;
    while (!instance.isIdle && this.world.time.now < until) await sleep(instance.process.clock, 250);
    for (const reader of instance.readers) {
      reader.commit();
      reader.stop();
    }
    this.leave(instance);
    await backlogs;
    await instance.engine.idle();
    this.kill(instance);
  }

  /**
   * Reassigns the partitions. An old owner hears of it up to `unawareMs` later, and until then a partition has two
   * readers.
   */
  rebalance(unawareMs = 0, partitions: LogPartition[] = this.world.log.partitions) {
    const { chance } = this.world;
    const takers = [...this.members].filter(({ stopping, process }) => !stopping && !process.dead);
    for (const partition of partitions) {
      for (const reader of partition.readers) {
        if (unawareMs === 0 && reader.instance.process.stalledUntil <= this.world.time.now) reader.stop();
        else reader.instance.process.clock.after(chance.between(0, unawareMs) + 500, () => reader.stop());
      }
      partition.owner = takers.length > 0 ? new Reader(this.world, chance.pick(takers), partition) : undefined;
    }
  }

  private join(instance: Instance) {
    this.members.add(instance);
    this.rebalance();
  }

  private leave(instance: Instance) {
    if (this.members.delete(instance)) this.rebalance();
  }
}
