import type { DestinationReport } from '../../domain/destination/report.js';

type Counts = Pick<DestinationReport, 'attempts' | 'failures' | 'deferred'>;

const none = (): Counts => ({ attempts: 0, failures: 0, deferred: 0 });

/** A destination's counts for operators, over the present period and the one before. No decision rests on them. */
export class RecentCounts {
  current = none();
  private previous = none();

  startPeriod(): void {
    this.previous = this.current;
    this.current = none();
  }

  read(): Counts {
    const { current: present, previous } = this;
    return {
      attempts: present.attempts + previous.attempts,
      failures: present.failures + previous.failures,
      deferred: present.deferred + previous.deferred,
    };
  }
}
