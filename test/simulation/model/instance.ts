import type { Clock } from '../../../src/callback/ports.js';
import { Engine } from '../../../src/engine/engine.js';
import { Reconciler } from '../../../src/engine/reconciler.js';
import { RESUME_EVERY_MS, Resumes } from '../../../src/engine/resumes.js';
import { repeat } from '../../../src/runtime/repeat.js';
import { MINUTE, SECOND } from '../time.js';
import type { World } from '../world.js';
import { portsOf } from './ports.js';
import { Process } from './process.js';
import type { Reader } from './reader.js';

/** The real engine and its chores, wired as the worker wires them. */
export class Instance {
  readonly process: Process;
  readonly engine: Engine;
  readonly readers = new Set<Reader>();
  stopping = false;

  constructor(
    private readonly world: World,
    name: string,
  ) {
    const { chance, group, history } = world;
    this.process = new Process(world, name, chance.between(-history.skewMs / 2, history.skewMs / 2));
    const ports = world.mutate(portsOf(world, this.process), this.process, world);
    this.engine = new Engine(ports);

    const { clock, observer } = ports;
    const dozing: Clock = {
      ...clock,
      after: (ms, task) => clock.after(ms, () => world.whenAwake(() => clock.after(0, task))),
    };
    const failed = (error: unknown) => observer.failed(error);
    const reconciler = new Reconciler(ports, () => this.isCalm());
    const resumes = new Resumes(ports);
    repeat(dozing, 5 * SECOND, () => reconciler.look(), failed);
    repeat(dozing, RESUME_EVERY_MS, async () => (group.isLeader(this) ? resumes.look() : undefined), failed);
    // Only its ageing of destinations matters here, which happens once a minute.
    repeat(clock, MINUTE, async () => this.engine.destinations.age(), failed);
  }

  private async isCalm() {
    const { faults, group } = this.world;
    if (!group.isLeader(this) || faults.backIn('kafka') + faults.backIn('mongodb') > 0) return false;
    const readers = [...group.running].flatMap((instance) => [...instance.readers]);
    return readers.every((reader) => reader.overdueMs() < 30 * SECOND);
  }
}
