import { z } from 'zod';
import { MASK } from '../../callback/mask.js';
import { pageOf, pageQuery, text, time } from './fields.js';
import { filterSchema, filterViewSchema } from './filter.js';

const prefix = z
  .string()
  .trim()
  .max(8192)
  .regex(/^https?:\/\/\S*$/i, 'must start with http:// or https://, and hold no space');
const replacement = prefix
  .refine((text) => text.endsWith('://') || URL.parse(text) !== null, 'must have a valid host and port')
  .refine((text) => !text.includes(`${MASK}@`), 'has a masked password; leave user and password out to keep them');
const rewriteSchema = z
  .strictObject({ from: prefix, to: replacement })
  .refine(({ from, to }) => from.endsWith('://') === to.endsWith('://'), {
    path: ['to'],
    error: 'must have a host if from has one, and none if it has none',
  });

export const newReplaySchema = z
  .strictObject({
    filter: filterSchema.describe('As in the list. Without `status`, delivered callbacks are sent again too'),
    rewriteUrl: rewriteSchema.nullish().describe('Replaces the prefix `from` with `to`, in each URL that has it'),
    ratePerSecond: z.number().min(0.01).max(10_000).default(100),
    dryRun: z.boolean().default(false).describe('Counts, and sends nothing'),
  })
  .meta({ id: 'NewReplay' });
export type NewReplay = z.input<typeof newReplaySchema>;

export const replaySchema = z
  .object({
    id: z.string(),
    status: z.enum(['dry_run', 'running', 'completed', 'stopped']),
    matched: z.int().describe('The callbacks that matched at its start, but for erased and unrouted ones'),
    queued: z.int().describe('Those whose retry has been handed to the workers'),
    skipped: z.int().describe('Those that by their turn had been erased, retried or delivered, or had expired'),
    filter: filterViewSchema,
    rewriteUrl: z.object({ from: z.string(), to: z.string() }).nullable(),
    ratePerSecond: z.number(),
    dryRun: z.boolean(),
    createdAt: time,
    finishedAt: time.nullable(),
  })
  .meta({ id: 'Replay' });
export type ReplayView = z.infer<typeof replaySchema>;

export const createdReplaySchema = replaySchema
  .extend({
    sample: z
      .array(z.object({ id: z.string(), tenant: z.string(), url: text, newUrl: text.describe('Null if it stays') }))
      .describe('The first few that match, and what `rewriteUrl` does to them'),
    rewritten: z.int().nullable().describe('In a dry run with `rewriteUrl`: how many addresses it would change'),
  })
  .meta({ id: 'CreatedReplay' });
export type CreatedReplay = z.infer<typeof createdReplaySchema>;

export const replayParams = z.object({ id: z.string() });
export const replayListQuery = z.strictObject(pageQuery(/^rpl_[\da-f]{24}$/));

export const replayPageSchema = pageOf(replaySchema);
export type ReplayPage = z.infer<typeof replayPageSchema>;
