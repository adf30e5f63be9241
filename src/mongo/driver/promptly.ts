import { MongoOperationTimeoutError } from 'mongodb';
import { withTimeout } from '../../runtime/with-timeout.js';

const TIMEOUT_MS = 4000;

/**
 * Runs a small operation that someone is waiting for, and fails as in an outage if it takes too long. The driver's own
 * `timeoutMS` is not enough: with a hung server, an operation that needs a new connection outlasts it by 10 s or more.
 */
export async function promptly<Result>(
  operation: (options: { timeoutMS: number }) => Promise<Result>,
): Promise<Result> {
  return withTimeout(TIMEOUT_MS, operation({ timeoutMS: TIMEOUT_MS }), MongoOperationTimeoutError);
}
