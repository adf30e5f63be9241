import { z } from 'zod';
import { ERROR_CODES } from '../../domain/callback/attempt.js';
import { DESTINATION_STATES } from '../../domain/destination/health.js';
import { duration } from '../../contract/fields/timing.js';
import { MAX_DELAY_MS, MAX_TEXT_LENGTH } from '../../domain/callback/limits.js';
import { listOf, pageOf, pageQuery, text, time } from './fields.js';

const topicSchema = z.object({
  topic: z.string().describe('Its full name'),
  waiting: z.int().describe("The consumer group's lag. On a tier it is healthy: tickets wait there"),
  overdueSeconds: z
    .number()
    .nullable()
    .describe('How long its oldest unhandled record has been due; null while no worker reports on it'),
});
export type TopicView = z.infer<typeof topicSchema>;

const tierSchema = z
  .object({ tier: z.string().describe('Such as `5s`'), seconds: z.int(), ...topicSchema.shape })
  .meta({ id: 'Tier' });

export const tiersSchema = listOf(tierSchema).extend({
  requested: topicSchema,
  commands: topicSchema,
  workers: z.int().describe('How many have reported in the last 10 s'),
});
export type TiersView = z.infer<typeof tiersSchema>;

const destinationSchema = z
  .object({
    tenant: z.string(),
    endpoint: text,
    host: z.string(),
    state: z
      .enum(DESTINATION_STATES)
      .describe(
        '`failing`: nothing acknowledged since `failingSince`. `throttled`: it answers 429. `down`: the breaker is open',
      ),
    open: z.int().describe('How many of its callbacks are open. It may be a few seconds old'),
    breaker: z.enum(['open', 'closed']),
    inFlight: z.int(),
    limit: z.number().describe('How many requests may be in flight'),
    attempts: z.int().describe('In the last one to two minutes, as are `failures` and `deferred`'),
    failures: z.int(),
    deferred: z.int().describe('Callbacks that were parked for want of room'),
    latencyMs: z.number().nullable(),
    lastError: z.enum(ERROR_CODES).nullable(),
    lastStatusCode: z.int().nullable(),
    failingSince: time.nullable().describe('Nothing has been acknowledged since this failure'),
  })
  .meta({ id: 'Destination' });
export type DestinationView = z.infer<typeof destinationSchema>;

const paging = pageQuery(/^[\w-]+$/);
export const destinationsQuery = z.strictObject({
  tenant: z.string().optional(),
  q: z.string().max(MAX_TEXT_LENGTH).optional().describe('A part of its host, tenant or endpoint, in any case'),
  state: z.enum(DESTINATION_STATES).optional(),
  failingFor: duration(0, MAX_DELAY_MS)
    .optional()
    .describe('It has been failing for at least this long, such as `15m`'),
  ...paging,
  limit: paging.limit.unwrap().default(100).describe('How many items a page holds'),
});
export const destinationPageSchema = pageOf(destinationSchema).extend({
  total: z.int().describe('How many match, on all pages'),
});
export type DestinationPage = z.infer<typeof destinationPageSchema>;

export const activityQuery = z.strictObject({ window: z.enum(['15m', '1h', '6h', '24h', '7d']).default('1h') });
export type ActivityWindow = z.infer<typeof activityQuery>['window'];

const periodSchema = z
  .object({
    at: time.describe('When the period starts'),
    delivered: z.int(),
    failed: z.int().describe('Rounds that ended as `failed` or `expired`'),
    rejected: z.int(),
    attempts: z.int(),
    failedAttempts: z.int(),
  })
  .meta({ id: 'Period' });
export type PeriodView = z.infer<typeof periodSchema>;

export const activitySchema = listOf(periodSchema).extend({ stepSeconds: z.int() });
export type ActivityView = z.infer<typeof activitySchema>;
