import type { Rejection } from '../../domain/callback/input.js';
import { outcomeOfRejection } from '../../domain/callback/outcome.js';
import type { RawRecord } from '../../domain/callback/record.js';
import type { Ports } from '../ports.js';

/** Ends a record that can't be used: it is copied, listed for operators, and given an outcome. */
export async function reject(
  { log, observer, rejections }: Pick<Ports, 'log' | 'observer' | 'rejections'>,
  rejection: Rejection,
  source: RawRecord,
): Promise<void> {
  const outcome = outcomeOfRejection(rejection, source);
  // It is stored before anyone hears of it, since that is what makes it final.
  await rejections.add(outcome.eventId, rejection, source);
  await log.rejected(rejection, source);
  await log.outcome(outcome, source.traceparent);
  observer.rejected(rejection, source);
}
