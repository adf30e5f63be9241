/** Rejects with a `Failure` if `work` has not settled after `ms`. The work itself is not cancelled. */
export function withTimeout<T>(
  ms: number,
  work: Promise<T>,
  Failure: new (message: string) => Error = Error,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Failure(`no answer in ${ms} ms`)), ms);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
