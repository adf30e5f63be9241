import { MongoOperationTimeoutError } from 'mongodb';

const TIMEOUT_MS = 4000;

/**
 * Runs a small operation that someone is waiting for, and fails as in an outage if it takes too long. The driver's own
 * `timeoutMS` is not enough: with a hung server, an operation that needs a new connection outlasts it by 10 s or more.
 */
export function promptly<Result>(operation: (options: { timeoutMS: number }) => Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new MongoOperationTimeoutError(`no answer in ${TIMEOUT_MS} ms`)), TIMEOUT_MS);
    void operation({ timeoutMS: TIMEOUT_MS })
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
