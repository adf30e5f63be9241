import { z } from 'zod';
import { MASK } from '../../domain/secrets/mask.js';
import { REPLAY_ID } from '../../domain/replay/condition.js';
import { DEFAULT_STATUSES } from '../../domain/replay/replay.js';
import { idempotencyKey, pageOf, pageQuery, text, time } from '../../api/fields.js';
import { filterSchema, filterViewSchema } from '../callbacks/filter.schemas.js';
import { SKIP_REASONS } from '../../domain/replay/skips.js';

const prefix = z
  .string()
  .trim()
  .max(8192)
  .regex(/^https?:\/\/\S*$/i, 'must start with http:// or https://, and hold no space')
  .refine((text) => !text.includes(`=${MASK}`), 'has a masked value; end the prefix before the query to keep it');
const replacement = prefix
  .refine((text) => text.endsWith('://') || URL.parse(text) !== null, 'must have a valid host and port')
  .refine((text) => !text.includes(`${MASK}@`), 'has a masked password; leave user and password out to keep them');
const rewriteSchema = z
  .strictObject({ from: prefix, to: replacement })
  .refine(({ from, to }) => from.endsWith('://') === to.endsWith('://'), {
    path: ['to'],
    error: 'must have a host if the prefix that it replaces has one, and none if that has none',
  });

export const newReplaySchema = z
  .strictObject({
    filter: filterSchema
      .transform((filter) => ({ ...filter, status: filter.status ?? DEFAULT_STATUSES }))
      .describe('As in the list, but `status` is `failed` if left out. A scheduled callback is never brought forward'),
    rewriteUrl: rewriteSchema.nullish().describe('Replaces the prefix `from` with `to`, in each URL that has it'),
    ratePerSecond: z.number().min(0.01).max(10_000).default(100),
    dryRun: z.boolean().default(false).describe('Counts, and sends nothing'),
  })
  .meta({ id: 'NewReplay' });
export type NewReplay = z.input<typeof newReplaySchema>;

export const newReplayHeaders = z.object({
  'idempotency-key': idempotencyKey.describe(
    'Makes it safe to repeat this call: one key starts one replay. A dry run ignores it',
  ),
});

export const replaySchema = z
  .object({
    id: z.string(),
    status: z.enum(['dry_run', 'running', 'completed', 'stopped']),
    matched: z.int().describe('The callbacks that matched at its start, but for erased and unrouted ones'),
    queued: z.int().describe('Those whose retry has been handed to the workers'),
    skipped: z.int().describe('Those that were left alone at their turn. In a dry run, those that would be'),
    skipReasons: z.partialRecord(z.enum(SKIP_REASONS), z.int()).describe('How many were skipped for each reason'),
    filter: filterViewSchema,
    rewriteUrl: z.object({ from: z.string(), to: z.string() }).nullable(),
    ratePerSecond: z.number(),
    dryRun: z.boolean(),
    createdAt: time,
    finishedAt: time.nullable(),
  })
  .meta({ id: 'Replay' });
export type ReplayView = z.infer<typeof replaySchema>;

export const replayProgressSchema = replaySchema
  .extend({
    waitingFor: z
      .enum(['worker', 'kafka', 'resume', 'destination', 'lane'])
      .nullable()
      .describe('Why it makes no progress, or why the callbacks that it has queued last are not being sent'),
  })
  .meta({ id: 'ReplayProgress' });
export type ReplayProgress = z.infer<typeof replayProgressSchema>;

export const createdReplaySchema = replaySchema
  .extend({
    sample: z
      .array(z.object({ id: z.string(), tenant: z.string(), url: text, newUrl: text.describe('Null if it stays') }))
      .describe('The first few that match, and what `rewriteUrl` does to them'),
    rewritten: z.int().nullable().describe('In a dry run with `rewriteUrl`: how many addresses it would change'),
    overlapping: z
      .array(z.object({ id: z.string(), shared: z.int() }))
      .nullable()
      .describe('In a dry run: each running replay that has some of the same callbacks, and how many'),
  })
  .meta({ id: 'CreatedReplay' });
export type CreatedReplay = z.infer<typeof createdReplaySchema>;

export const replayParams = z.object({ id: z.string() });
export const replayListQuery = z.strictObject(pageQuery(REPLAY_ID));

export const replayPageSchema = pageOf(replaySchema);
export type ReplayPage = z.infer<typeof replayPageSchema>;
