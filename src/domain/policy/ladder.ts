import type { AttemptResult } from '../callback/attempt.js';
import type { Policy } from './policy.js';

/**
 * Returns the step that follows attempt number `attempt` of a round. Past the end of the ladder, the last step repeats.
 */
function stepAfter({ ladder }: Policy, attempt: number): number {
  return ladder[Math.min(attempt, ladder.length) - 1] ?? 0;
}

/** The wait from the end of a failed attempt to the next. Jitter and `Retry-After` only ever lengthen the step. */
export function waitAfter(policy: Policy, attempt: number, result: AttemptResult, random: number): number {
  const step = stepAfter(policy, attempt) * (1 + policy.jitter * random);
  const asked = result.kind === 'refused' ? result.retryAfterMs : 0;
  return Math.max(step, asked ?? 0);
}

/** The sum of all the steps of a round. */
export function ladderLength(policy: Policy): number {
  let total = 0;
  for (let attempt = 1; attempt < policy.maxAttempts; attempt++) total += stepAfter(policy, attempt);
  return total;
}
