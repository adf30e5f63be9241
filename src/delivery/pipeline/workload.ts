import Denque from 'denque';
import type { WaitCounter } from '../destinations/permit.js';
import { retryForever } from '../../runtime/retry-forever.js';
import type { Ports } from '../ports.js';

/** Counts the tasks of one kind that the engine has under way, for back-pressure and for a stop. */
export class Workload implements WaitCounter {
  private running = 0;
  private waitingOnOthers = 0;
  private readonly whenIdle: (() => void)[] = [];
  private readonly queued = new Denque<() => void>();
  private isAdmitting = false;

  constructor(
    private readonly ports: Pick<Ports, 'clock' | 'observer'>,
    private readonly size: number,
  ) {}

  /** Tasks that wait on a receiver or on other work. They take no room, so a slow receiver stops nobody. */
  get waiting(): number {
    return this.waitingOnOthers;
  }

  set waiting(count: number) {
    this.waitingOnOthers = count;
    this.admitSoon();
  }

  get room(): number {
    return this.size - this.running + this.waitingOnOthers;
  }

  /** Whatever throws is done again from its start, which is as safe as reading its record again. */
  run(task: () => Promise<void>): Promise<void> {
    this.running++;
    return retryForever(task, this.report, this.ports.clock).then(this.leave);
  }

  /** Runs `task` once there is room, first come first served. Resolves as it starts, with a promise of its end. */
  start(task: () => Promise<void>): Promise<{ ended: Promise<void> }> {
    return new Promise((resolve) => {
      this.queued.push(() => resolve({ ended: this.run(task) }));
      this.admitSoon();
    });
  }

  /** Runs a task for each item as there is room, and resolves when all have ended. */
  async runAll<Item>(items: Item[], task: (item: Item) => Promise<unknown>): Promise<void> {
    const started = items.map((item) => this.start(() => task(item).then(() => undefined)));
    await Promise.all(started.map(async (each) => (await each).ended));
  }

  /** For what goes on after its record has finished. If it fails, the record's stand-in takes over. */
  adopt(rest: Promise<void>): void {
    this.running++;
    void rest.catch(this.report).finally(this.leave);
  }

  /** For a wait on other work, which is no reason to stop reading. */
  async aside(wait: Promise<unknown>): Promise<void> {
    this.waiting++;
    await wait;
    this.waiting--;
  }

  async idle(): Promise<void> {
    if (this.running > 0) await new Promise<void>((resolve) => this.whenIdle.push(resolve));
  }

  /** Not at once, since room is made in the middle of other work. */
  private admitSoon(): void {
    if (this.isAdmitting || this.queued.length === 0 || this.room <= 0) return;
    this.isAdmitting = true;
    queueMicrotask(() => {
      this.isAdmitting = false;
      while (this.queued.length > 0 && this.room > 0) this.queued.shift()!();
    });
  }

  private readonly leave = (): void => {
    if (--this.running === 0) for (const resolve of this.whenIdle.splice(0)) resolve();
    this.admitSoon();
  };

  private readonly report = (error: unknown): void => this.ports.observer.failed(error);
}
