import type { Clock } from '../../domain/ports.js';
import type { Intake } from './intake.js';

/** How many records each intake hands over before the event loop is yielded to replies and heartbeats. */
const STEPS_AT_ONCE = 128;

/** Moves records from the intakes to the engine whenever there may be some to move, and is idle otherwise. */
export class Dispatcher {
  private readonly intakes: Intake[] = [];
  private cancelTimer?: () => void;
  private isQueued = false;
  private isStopped = false;

  constructor(
    private readonly clock: Clock,
    /** Runs a task once the event loop has seen to its other work. */
    private readonly defer: (task: () => void) => void,
    private readonly onError: (error: unknown) => void,
  ) {}

  add<I extends Intake>(intake: I): I {
    this.intakes.push(intake);
    return intake;
  }

  stop(): void {
    this.isStopped = true;
    this.cancelTimer?.();
  }

  readonly wake = (): void => {
    if (this.isQueued) return;
    this.isQueued = true;
    this.defer(() => {
      this.isQueued = false;
      this.cancelTimer?.();
      try {
        if (!this.isStopped) this.dispatch();
      } catch (error) {
        this.onError(error);
      }
    });
  };

  private dispatch(): void {
    const { clock, intakes } = this;
    const now = clock.now();
    let mayHaveMore = false;
    for (const intake of intakes) {
      if (intake.read(now)) mayHaveMore = true;
      for (let steps = 0; steps < STEPS_AT_ONCE && intake.step(); steps++) mayHaveMore = true;
    }
    if (mayHaveMore) return this.wake();
    const readyAt = Math.min(...intakes.map((intake) => intake.readyAt(now)));
    if (readyAt < Infinity) this.cancelTimer = clock.after(Math.max(1, readyAt - clock.now()), this.wake);
  }
}
