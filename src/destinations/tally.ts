import type { AttemptResult } from '../callback/attempt.js';
import type { DestinationReport } from '../callback/destination-report.js';

type Counts = Pick<DestinationReport, 'attempts' | 'failures' | 'deferred'>;
type Failure = Pick<DestinationReport, 'lastError' | 'lastStatusCode' | 'failingSince'>;

const none = (): Counts => ({ attempts: 0, failures: 0, deferred: 0 });

/** What operators are told of a destination. No decision rests on it. */
export class Tally {
  private present = none();
  private previous = none();
  private failure: Failure = {};

  attempted(result: AttemptResult, now: number): void {
    if (result.kind === 'interrupted') return;
    this.present.attempts++;
    if (result.kind === 'acknowledged') {
      this.failure.failingSince = undefined;
      return;
    }
    this.present.failures++;
    this.failure = {
      lastError: result.error,
      lastStatusCode: result.kind === 'refused' ? result.reply.statusCode : undefined,
      failingSince: this.failure.failingSince ?? now,
    };
  }

  deferred(): void {
    this.present.deferred++;
  }

  /** Forgets what came before the last call. */
  age(): void {
    this.previous = this.present;
    this.present = none();
  }

  read(): Counts & Failure {
    const { present, previous } = this;
    return {
      attempts: present.attempts + previous.attempts,
      failures: present.failures + previous.failures,
      deferred: present.deferred + previous.deferred,
      ...this.failure,
    };
  }
}
