import Denque from 'denque';
import type { WaitCounter } from '../destinations/permit.js';
import { retryForever } from '../../runtime/retry-forever.js';
import type { Ports } from '../ports.js';

/** Counts the running tasks of one kind, to apply back-pressure to the reading and to wait for them at shutdown. */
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

  /**
   * Tasks that wait for a receiver or for other work. They do not count against the size, so a slow receiver stops
   * nobody.
   */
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

  /** A task that throws is run again from its start, which is as safe as reading its record again. */
  run(task: () => Promise<void>): Promise<void> {
    this.running++;
    return retryForever(task, this.report, this.ports.clock).then(this.finished);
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

  /**
   * Counts work that goes on after its record has been committed. If that work fails, its stand-in ticket takes over.
   */
  track(rest: Promise<void>): void {
    this.running++;
    void rest.catch(this.report).finally(this.finished);
  }

  /** Counts the calling task as waiting until `wait` resolves. */
  async whileWaiting<T>(wait: Promise<T>): Promise<T> {
    this.waiting++;
    const result = await wait;
    this.waiting--;
    return result;
  }

  async idle(): Promise<void> {
    if (this.running > 0) await new Promise<void>((resolve) => this.whenIdle.push(resolve));
  }

  /** Deferred, because room becomes free in the middle of other work. */
  private admitSoon(): void {
    if (this.isAdmitting || this.queued.length === 0 || this.room <= 0) return;
    this.isAdmitting = true;
    queueMicrotask(() => {
      this.isAdmitting = false;
      while (this.queued.length > 0 && this.room > 0) this.queued.shift()!();
    });
  }

  private readonly finished = (): void => {
    if (--this.running === 0) for (const resolve of this.whenIdle.splice(0)) resolve();
    this.admitSoon();
  };

  private readonly report = (error: unknown): void => this.ports.observer.failed(error);
}
