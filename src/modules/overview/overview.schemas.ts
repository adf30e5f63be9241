import { z } from 'zod';
import { listOf, text, time } from '../../api/fields.js';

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

const sourceSchema = z
  .object({
    name: z.string(),
    ...topicSchema.shape,
    waiting: z.int().nullable().describe("Its consumer group's lag; null while that can't be read"),
    problem: z.string().nullable().describe("Why it can't be read, and what to do; null while all is well"),
  })
  .meta({ id: 'Source' });
export type SourceView = z.infer<typeof sourceSchema>;

export const tiersSchema = listOf(tierSchema).extend({
  requested: topicSchema,
  commands: topicSchema,
  sources: z.array(sourceSchema).describe('The sources in `callbackd.yaml`'),
  workers: z.int().describe('How many have reported in the last 10 s'),
});
export type TiersView = z.infer<typeof tiersSchema>;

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

export const storesSchema = z.object({
  mongodb: text.describe('What is wrong with it; null if it answers'),
  kafka: text.describe('The same for Kafka, and for the schema registry if there is one'),
});
export type StoresView = z.infer<typeof storesSchema>;
