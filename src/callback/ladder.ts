import type { AttemptResult } from './attempt.js';
import type { Policy } from './policy.js';

const SHORTEST_HOLD_MS = 5000;
const LONGEST_HOLD_MS = 300_000;
const HOLD_JITTER = 0.2;

/** The step that follows a round's attempt number `attempt`. Beyond the ladder the last step repeats. */
function stepAfter({ ladder }: Policy, attempt: number): number {
  return ladder[Math.min(attempt, ladder.length) - 1] ?? 0;
}

/** From the end of a failed attempt to the next. Jitter and `Retry-After` only ever lengthen the step. */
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

/** Half the time held so far, so that the wait after an outage is in proportion to the outage. */
export function holdFor(heldMs: number, leastMs: number, random: number): number {
  const longest = Math.min(Math.max(heldMs / 2, leastMs, SHORTEST_HOLD_MS / (1 - HOLD_JITTER)), LONGEST_HOLD_MS);
  return longest * (1 - HOLD_JITTER * random);
}
