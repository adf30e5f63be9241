import { z } from 'zod';
import { ERROR_CODES } from '../../domain/callback/attempt.js';
import { ENDED_STATUSES, FAILURE_REASONS, OPEN_STATUSES } from '../../domain/callback/callback.js';
import { COMMAND_RESULTS, ISSUER_KINDS } from '../../domain/commands/command-log.js';
import { requestSchema } from '../../contract/request-schema.js';
import { duration, idempotencyKey, pageOf, text, time } from '../../api/fields.js';
import { policyFields } from '../policies/policies.schemas.js';
import { OBSTACLES } from './next-attempt.js';

const strings = z.record(z.string(), z.string());

const summarySchema = z
  .object({
    id: z.string(),
    tenant: z.string(),
    webhookId: z.string().describe('The `webhook-id` header that the receiver sees'),
    reference: text,
    type: text,
    host: text.describe("Where it goes or last went, with the port unless that is the scheme's own"),
    status: z.enum([...OPEN_STATUSES, ...ENDED_STATUSES]),
    reason: z.enum(FAILURE_REASONS).nullable(),
    waitingFor: z
      .enum(['reply', 'lane', 'resume', 'destination'])
      .nullable()
      .describe(
        'What an open callback waits for, if not just its time: the reply to an attempt in flight, its turn under ' +
          '`orderingKey`, the resume of its tenant or endpoint, or a destination that is down or has no room',
      ),
    round: z.int(),
    roundAttempts: z.int().describe('Attempts in this round'),
    totalAttempts: z.int().describe('Attempts in all rounds'),
    lastStatusCode: z.int().nullable(),
    lastError: z.enum(ERROR_CODES).nullable(),
    requestedAt: time,
    nextAttemptAt: time.nullable().describe('Null once it has ended, and while it waits for a reply, turn or resume'),
    finishedAt: time.nullable(),
    erased: z.boolean(),
  })
  .meta({ id: 'CallbackSummary' });
export type CallbackSummary = z.infer<typeof summarySchema>;

const attemptSchema = z
  .object({
    round: z.int(),
    number: z.int().describe('From 1 in each round'),
    url: z.string(),
    startedAt: time,
    durationMs: z.number(),
    statusCode: z.int().nullable(),
    error: z.enum(ERROR_CODES).nullable().describe('Null if it was acknowledged'),
    detail: text.describe('Why it did not count, in plain words'),
    response: text.describe('The first 2 KiB of the reply'),
    location: text.describe('The target of a redirect, which is never followed. With credentials masked'),
  })
  .meta({ id: 'Attempt' });
export type AttemptView = z.infer<typeof attemptSchema>;

const commandSchema = z
  .object({
    action: z.enum(['cancel', 'reschedule', 'retry']),
    at: time.describe('When a worker handled it'),
    by: z.string().describe("The name of a key or a person, a replay's id, or `producer`"),
    byKind: z.enum(ISSUER_KINDS),
    result: z.enum(COMMAND_RESULTS),
    commandId: z.string().describe('Its `commandId` or `Idempotency-Key`, or else one that callbackd gave it'),
    dueAt: time.nullable().describe('The time that a reschedule asked for'),
    newRound: z.int().nullable().describe('The round that a retry started'),
  })
  .meta({ id: 'HandledCommand' });
export type CommandView = z.infer<typeof commandSchema>;

const routeSchema = z
  .object({
    url: z.string().describe("With credentials masked. For a callback to an endpoint, the endpoint's present URL"),
    inPlaceOf: text.describe("If `url` is an operator's: the request's or the endpoint's own"),
    once: z.boolean().describe("`url` is an operator's, and holds for this round only"),
    withCredentials: z.boolean().describe("False if `url` is at a new origin, which gets none of the old one's"),
  })
  .meta({ id: 'Route' });

export const callbackSchema = z
  .object({
    ...summarySchema.shape,
    requestId: z.string().describe('The id that the producer gave; differs from `id` in a fan-out'),
    url: text.describe('With credentials masked. Null if it goes to an endpoint'),
    originalUrl: text.describe("The request's own `url`, if an operator has replaced it"),
    endpoint: text,
    route: routeSchema
      .nullable()
      .describe('Where its next attempt goes, or a retry would. Null for a fan-out, and if it has nowhere to go'),
    headers: strings.describe('With credentials masked'),
    contentType: text.describe('Null if the request left it to the default'),
    body: text.describe('The bytes that are sent, if they are UTF-8'),
    bodyBase64: text.describe('The bytes that are sent, if they are not'),
    form: z.record(z.string(), z.union([z.string(), z.array(z.string())])).nullable(),
    policy: z.string().describe("The policy's name. The fields that follow are its own, or the request's overrides"),
    ...policyFields,
    deliverAt: time.nullable(),
    delay: duration.nullable(),
    expiresAt: time.nullable(),
    orderingKey: text,
    metadata: strings,
    warnings: z.array(z.string()),
    heldSince: time.nullable().describe('Since when it has waited for its destination'),
    blockedBy: z.enum(OBSTACLES).nullable().describe('What holds up its next attempt, or will when that is due'),
    behind: text.describe('The id of the callback that has the turn under its `orderingKey`, if that is another one'),
    stage: z.string().describe('Changes whenever a round starts or ends. A retry may give it as `ifStage`'),
    attempts: z.array(attemptSchema).describe('The last 200, oldest first'),
    commands: z.array(commandSchema).describe('The last 100, oldest first'),
    callbacks: z
      .array(summarySchema)
      .nullable()
      .describe(
        "Under a fan-out's id: its callbacks. `status` is then that of the one that is furthest from delivered",
      ),
  })
  .meta({ id: 'Callback' });
export type CallbackView = z.infer<typeof callbackSchema>;

export const callbackPageSchema = pageOf(summarySchema);
export type CallbackPage = z.infer<typeof callbackPageSchema>;

const newRequestSchema = requestSchema.meta({ id: 'Request' });
export const newRequestsSchema = z.union([newRequestSchema, z.array(newRequestSchema)]);

const receiptSchema = z.object({ id: z.string(), tenant: z.string() }).meta({ id: 'Receipt' });
export type Receipt = z.infer<typeof receiptSchema>;
export const receiptsSchema = z.union([receiptSchema, z.array(receiptSchema)]);

export const callbackParams = z.object({ id: z.string().describe("The callback's id, percent-encoded") });
export const callbackQuery = z.strictObject({
  tenant: z.string().min(1, 'is empty; name the tenant, or leave it out').default('default'),
});

export type CallbackParams = z.output<typeof callbackParams>;
export type CallbackQuery = z.output<typeof callbackQuery>;

const commandId = z.string().optional().describe('Makes it safe to repeat this call: one id takes effect once');

export const commandHeaders = z.object({
  'idempotency-key': idempotencyKey.describe('Makes it safe to repeat this call: one key takes effect once'),
});

export const cancelSchema = z.strictObject({ commandId });

export const retrySchema = z.strictObject({
  url: z
    .string()
    .nullish()
    .describe("A new address. `***` keeps a masked secret, but a new origin gets none of the old one's credentials"),
  once: z.boolean().nullish().describe('`url` holds for this round only. It always does for a callback to an endpoint'),
  ifStage: z
    .string()
    .regex(/^\d{1,9}(?:\.\d{1,9})*$/, "is not a stage; copy the callback's `stage`")
    .nullish()
    .describe("The callback's `stage` as you saw it. If that has changed, nothing is sent"),
  includeDelivered: z
    .boolean()
    .nullish()
    .describe("On a fan-out's id: also send to the endpoints that have acknowledged"),
  commandId,
});
export type RetryBody = z.input<typeof retrySchema>;

export const rescheduleSchema = z.strictObject({
  deliverAt: z
    .union([z.string(), z.number()], 'must be a time')
    .nullish()
    .describe('RFC 3339, or epoch seconds or milliseconds'),
  delay: z
    .string('has no unit; write a duration such as "5s"')
    .nullish()
    .describe('A duration, added to `deliverAt` or else to now'),
  commandId,
});
export type RescheduleBody = z.input<typeof rescheduleSchema>;
