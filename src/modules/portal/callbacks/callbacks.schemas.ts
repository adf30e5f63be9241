import { z } from 'zod';
import { pageOf, pageQuery, text, time } from '../../../api/fields.js';
import { ERROR_CODES } from '../../../domain/callback/attempt.js';
import { ENDED_STATUSES, FAILURE_REASONS, OPEN_STATUSES } from '../../../domain/callback/callback.js';
import { METHODS } from '../../../domain/policy/policy.js';
import { listQuery } from '../../callbacks/filter.schemas.js';
import { receivingSchema } from '../account/account.schemas.js';

// These schemas list each field themselves, so that a field that is added for staff does not reach a merchant.

const MAX_PAGE_SIZE = 100;

const { id, reference, type, endpoint, q, status, from, to, replay } = listQuery.shape;
const paging = pageQuery(/^[\da-f]{24}$/);
export const callbacksQuery = z.strictObject({
  id,
  reference,
  type,
  endpoint,
  q,
  status,
  from,
  to,
  replay,
  cursor: paging.cursor,
  limit: paging.limit
    .transform((limit) => Math.min(limit, MAX_PAGE_SIZE))
    .describe(`A page holds ${MAX_PAGE_SIZE} at most`),
});
export type CallbacksQuery = z.output<typeof callbacksQuery>;

export const idParams = z.object({ id: z.string() });

const summarySchema = z
  .object({
    id: z.string(),
    webhookId: z.string(),
    reference: text,
    type: text,
    endpoint: text,
    host: text.describe('For a callback with a URL of its own'),
    status: z.enum([...OPEN_STATUSES, ...ENDED_STATUSES]),
    reason: z.enum(FAILURE_REASONS).nullable(),
    waitingFor: z
      .enum(['reply', 'earlier_callback', 'resume', 'receiver'])
      .nullable()
      .describe('What an open callback waits for, if not just its time'),
    totalAttempts: z.int(),
    lastStatusCode: z.int().nullable(),
    lastError: z.enum(ERROR_CODES).nullable(),
    requestedAt: time,
    nextAttemptAt: time.nullable(),
    finishedAt: time.nullable(),
  })
  .meta({ id: 'PortalCallbackSummary' });
export type CallbackSummary = z.infer<typeof summarySchema>;

const attemptSchema = z.object({
  url: z.string(),
  startedAt: time,
  durationMs: z.number(),
  statusCode: z.int().nullable(),
  error: z.enum(ERROR_CODES).nullable(),
  detail: text.describe("Why it did not count, if that is about the receiver's reply or certificate"),
  response: text,
  location: text,
});
export type AttemptView = z.infer<typeof attemptSchema>;

export const callbackSchema = z
  .object({
    ...summarySchema.shape,
    method: z.enum(METHODS),
    url: text.describe('With credentials masked. Null if it goes to an endpoint'),
    headers: z.record(z.string(), z.string()).describe('With credentials masked'),
    contentType: text,
    body: text,
    bodyBase64: text,
    form: z.record(z.string(), z.union([z.string(), z.array(z.string())])).nullable(),
    ack: receivingSchema.shape.ack,
    timeout: receivingSchema.shape.timeout,
    erased: z.boolean(),
    canRetry: z.boolean(),
    attempts: z.array(attemptSchema).describe('Oldest first'),
  })
  .meta({ id: 'PortalCallback' });
export type CallbackView = z.infer<typeof callbackSchema>;

export const callbackPageSchema = pageOf(summarySchema);
export type CallbackPage = z.infer<typeof callbackPageSchema>;
