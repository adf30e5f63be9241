import type { Rejection } from '../../domain/callback/input.js';
import { outcomeOfRejection } from '../../domain/callback/outcome.js';
import type { RawRecord } from '../../domain/callback/record.js';
import type { Ports } from '../ports.js';

/** Ends a record that can't be used: it is copied, listed for operators, and given an outcome. */
export async function reject(
  { publisher, observer, rejections }: Pick<Ports, 'publisher' | 'observer' | 'rejections'>,
  rejection: Rejection,
  record: RawRecord,
): Promise<void> {
  const outcome = outcomeOfRejection(rejection, record);
  // The stored rejection is what makes it final, so it is stored before anything is published.
  await rejections.add(outcome.eventId, rejection, record);
  await publisher.rejected(rejection, record);
  await publisher.outcome(outcome, record.traceparent);
  observer.rejected(rejection, record);
}
