import type { Clock } from '../../../src/domain/ports.js';
import type { World } from '../world.js';

export type Server = 'kafka' | 'mongodb';

/** One run of an operating-system process, with its clock and its calls to servers. It can stall, and it can die. */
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

  /**
   * Makes a call of the kind that runs all the time. It gets no faults, or few would be left for the calls that matter.
   */
  poll<Result>(server: Server, effect: () => Result): Promise<Result> {
    return this.call(server, effect, false, false);
  }

  /**
   * Makes a write, whose reply may be lost. It is then repeated, as the real adapters do, or throws although it took
   * effect.
   */
  write<Result>(server: Server, effect: () => Result): Promise<Result> {
    return this.call(server, effect, true);
  }

  private call<Result>(server: Server, effect: () => Result, writes: boolean, exposed = true): Promise<Result> {
    const { time, chance, faults } = this.world;
    return new Promise((resolve, reject) => {
      const send = () => time.after(this.world.latency(), arrive);
      const answer = (task: () => void) => time.after(this.world.latency(), () => this.step(task, exposed));
      const arrive = () => {
        // A call that a process sent before it died may still arrive.
        if (this.dead && chance.of(0.5)) return;
        const waitMs = faults.waitMsFor(server);
        if (waitMs > 0) return void this.clock.after(waitMs, send);
        const result = effect();
        if (writes) this.world.wrote();
        const writeFault = writes ? faults.writeFault(server) : undefined;
        if (writeFault === 'throws') answer(() => reject(new LostReplyError()));
        else answer(writeFault === 'repeats' ? send : () => resolve(result));
      };
      if (!this.dead) send();
    });
  }

  /** Everything that the process does starts here, so a fault that is injected here can come between any two steps. */
  private step(task: () => void, exposed = false) {
    const { time, faults } = this.world;
    if (exposed && !this.dead) faults.maybeInject(this);
    if (this.dead) return;
    if (time.now < this.stalledUntil) time.at(this.stalledUntil, () => this.step(task));
    else task();
  }
}

export class LostReplyError extends Error {}
