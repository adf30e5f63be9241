import type { Waits } from '../destinations/permit.js';
import { persist } from '../runtime/persist.js';
import type { Ports } from './ports.js';

/** Enough for full batches at every step of the path. More would only queue. */
const ENOUGH = 1024;

/** Counts what the engine is doing for one kind of record, for back-pressure and for the drain. */
export class Work implements Waits {
  waiting = 0;
  private running = 0;
  private readonly whenIdle: (() => void)[] = [];

  constructor(private readonly ports: Pick<Ports, 'clock' | 'observer'>) {}

  /** Only what takes this instance's own time, or its stores', counts. So a slow receiver stops nobody. */
  get isEnough(): boolean {
    return this.running - this.waiting >= ENOUGH;
  }

  /** Whatever throws is done again from its start, which is as safe as reading its record again. */
  run(task: () => Promise<void>): Promise<void> {
    this.running++;
    return persist(task, this.report, this.ports.clock).then(this.leave);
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

  private readonly leave = (): void => {
    if (--this.running === 0) for (const resolve of this.whenIdle.splice(0)) resolve();
  };

  private readonly report = (error: unknown): void => this.ports.observer.failed(error);
}
