import type { Clock } from '../../../src/domain/ports.js';
import type { World } from '../world.js';

export type Server = 'kafka' | 'mongodb';

/** One life of an operating-system process: its clock, and its calls to servers. It can stand still, and die. */
export class Process {
  dead = false;
  stalledUntil = 0;
  readonly clock: Clock;

  constructor(
    private readonly world: World,
    readonly name: string,
    skewMs: number,
  ) {
    const { time, chance } = world;
    this.clock = {
      now: () => time.now + skewMs,
      random: chance.next,
      after: (ms, task) => {
        let cancelled = false;
        time.after(ms, () => cancelled || this.step(() => cancelled || task()));
        return () => (cancelled = true);
      },
    };
  }

  read<Result>(server: Server, effect: () => Result): Promise<Result> {
    return this.call(server, effect, false);
  }

  /** A call that is made all the time. No fault is aimed at it, or few would be left for the calls that matter. */
  poll<Result>(server: Server, effect: () => Result): Promise<Result> {
    return this.call(server, effect, false, false);
  }

  /** Its answer may be lost. It is then done again, as the adapters do, or it throws although it took effect. */
  write<Result>(server: Server, effect: () => Result): Promise<Result> {
    return this.call(server, effect, true);
  }

  private call<Result>(server: Server, effect: () => Result, writes: boolean, exposed = true): Promise<Result> {
    const { time, chance, faults } = this.world;
    return new Promise((resolve, reject) => {
      const send = () => time.after(this.world.latency(), arrive);
      const answer = (task: () => void) => time.after(this.world.latency(), () => this.step(task, exposed));
      const arrive = () => {
        // What a dead process had sent may still land.
        if (this.dead && chance.of(0.5)) return;
        const backIn = faults.backIn(server);
        if (backIn > 0) return void this.clock.after(backIn, send);
        const result = effect();
        if (writes) this.world.wrote();
        const mishap = writes ? faults.mishap(server) : undefined;
        if (mishap === 'throws') answer(() => reject(new LostAnswer()));
        else answer(mishap === 'repeats' ? send : () => resolve(result));
      };
      if (!this.dead) send();
    });
  }

  /** All that the process does starts here, so this is where a fault can come between any two steps. */
  private step(task: () => void, exposed = false) {
    const { time, faults } = this.world;
    if (exposed && !this.dead) faults.mayStrike(this);
    if (this.dead) return;
    if (time.now < this.stalledUntil) time.at(this.stalledUntil, () => this.step(task));
    else task();
  }
}

export class LostAnswer extends Error {}
