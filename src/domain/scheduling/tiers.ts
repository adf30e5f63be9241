import { HOUR, MINUTE, SECOND } from '../text/duration.js';

const SLACK_MS = SECOND;

export const TIERS = [
  { name: '5s', ms: 5 * SECOND },
  { name: '10s', ms: 10 * SECOND },
  { name: '30s', ms: 30 * SECOND },
  { name: '1m', ms: MINUTE },
  { name: '2m', ms: 2 * MINUTE },
  { name: '5m', ms: 5 * MINUTE },
  { name: '10m', ms: 10 * MINUTE },
  { name: '30m', ms: 30 * MINUTE },
  { name: '1h', ms: HOUR },
  { name: '2h', ms: 2 * HOUR },
] as const;
export type Tier = (typeof TIERS)[number];

/** Returns the longest tier that fits the wait. The slack keeps a 30 s step out of the 10s tier after a slow save. */
export function tierFor(waitMs: number): Tier {
  return TIERS.findLast((tier) => tier.ms <= waitMs + SLACK_MS) ?? TIERS[0];
}

/** The tier's topic, without the prefix. */
export function tierTopic(tier: Tier): string {
  return `retry.${tier.name}`;
}
