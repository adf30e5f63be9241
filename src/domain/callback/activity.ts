/** Counts of what happened in a span of time, for the console's chart. */
export interface Activity {
  delivered: number;
  /** Rounds that ended as `failed` or `expired`. */
  failed: number;
  rejected: number;
  attempts: number;
  failedAttempts: number;
}

export function noActivity(): Activity {
  return { delivered: 0, failed: 0, rejected: 0, attempts: 0, failedAttempts: 0 };
}

export function addActivity(sum: Activity, more: Activity): void {
  for (const name of Object.keys(noActivity()) as (keyof Activity)[]) sum[name] += more[name] ?? 0;
}
