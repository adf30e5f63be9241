import { z } from 'zod';
import { ERROR_CODES } from '../../callback/attempt.js';
import { listOf, text, time } from './fields.js';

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
    breaker: z.enum(['open', 'closed']).describe('Open if it is on any worker'),
    inFlight: z.int(),
    limit: z.number().describe('How many requests may be in flight'),
    attempts: z.int().describe('In the last one to two minutes, as are `failures` and `deferred`'),
    failures: z.int(),
    deferred: z.int().describe('Callbacks that were put off for want of room'),
    latencyMs: z.number().nullable(),
    lastError: z.enum(ERROR_CODES).nullable(),
    lastStatusCode: z.int().nullable(),
    failingSince: time.nullable().describe('When the present run of failed attempts began'),
  })
  .meta({ id: 'Destination' });
export type DestinationView = z.infer<typeof destinationSchema>;

export const destinationsQuery = z.strictObject({ tenant: z.string().optional() });
export const destinationListSchema = listOf(destinationSchema);
export type DestinationList = z.infer<typeof destinationListSchema>;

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
