import { z } from 'zod';
import { ERROR_CODES } from './attempt.js';
import { type AcceptedCallback, ENDED_STATUSES, type EndedStatus, FAILURE_REASONS } from './callback.js';
import { digest, keyOf, requestIdOf, webhookIdOf } from './ids.js';
import { REJECTION_REASONS, type Rejection } from './input.js';
import { isoTime } from '../text/iso-time.js';
import { causeOf, type RecordPosition } from './record.js';

const text = z.string().nullable();
const time = z.iso.datetime();

export const outcomeSchema = z
  .object({
    eventId: z.string().describe('The same each time this outcome is published'),
    id: text.describe("The callback's id; null in a rejection where it could not be read"),
    requestId: text.describe('The id that the producer gave; differs from `id` in a fan-out'),
    webhookId: text.describe('The `webhook-id` header that the receiver saw'),
    tenant: text,
    reference: text,
    type: text,
    endpoint: text,
    policy: text,
    host: text.describe("The receiver's host, with the port unless that is the scheme's own"),
    status: z.enum([...ENDED_STATUSES, 'rejected']),
    reason: z.enum([...FAILURE_REASONS, ...REJECTION_REASONS]).nullable(),
    round: z.int().describe('From 1; 0 in a rejection'),
    attempts: z.int().describe('Attempts in this round'),
    totalAttempts: z.int().describe('Attempts in all rounds'),
    lastStatusCode: z.int().nullable(),
    lastError: z.enum(ERROR_CODES).nullable(),
    lastDurationMs: z.int().nullable(),
    metadata: z.record(z.string(), z.string()),
    requestedAt: time.describe("The record's timestamp"),
    dueAt: time.nullable().describe("When this round's first attempt was due"),
    firstAttemptAt: time.nullable().describe("When this round's first attempt began"),
    finishedAt: time,
  })
  .describe('The end of one round of a callback, or the rejection of a record');
export type Outcome = z.infer<typeof outcomeSchema>;

/** The outcome is built from the stored callback alone, so that publishing it again gives the same event. */
export function outcomeOf({ key, stateId, accepted, state }: AcceptedCallback): Outcome {
  const { request } = accepted;
  return {
    eventId: `evt_${stateId}_${state.round}`,
    id: request.id,
    requestId: requestIdOf(request.id),
    webhookId: webhookIdOf(key),
    tenant: request.tenant,
    reference: request.reference ?? null,
    type: request.type ?? null,
    endpoint: state.endpoints ? null : (request.endpoint ?? null),
    policy: accepted.policy.name,
    host: state.host ?? null,
    status: state.status as EndedStatus,
    reason: state.reason ?? null,
    round: state.round,
    attempts: state.attempts,
    totalAttempts: state.totalAttempts,
    lastStatusCode: state.last?.statusCode ?? null,
    lastError: state.last?.error ?? null,
    lastDurationMs: state.last?.durationMs ?? null,
    metadata: request.metadata ?? {},
    requestedAt: isoTime(accepted.requestedAt),
    dueAt: isoTime(state.firstDueAt),
    firstAttemptAt: state.firstAttemptAt === undefined ? null : isoTime(state.firstAttemptAt),
    finishedAt: isoTime(state.finishedAt ?? accepted.requestedAt),
  };
}

export function rejectionEventId({ id = '' }: Rejection, position: RecordPosition): string {
  // Two sources may read one topic, and each reject the same record.
  const reader = position.source === undefined ? '' : `${position.source}/`;
  return `evt_${digest(`${reader}${causeOf(position)}:${id}`)}_0`;
}

/** The outcome takes its times from the record, so that reading the record again gives the same event. */
export function outcomeOfRejection(rejection: Rejection, position: RecordPosition): Outcome {
  const { id, tenant } = rejection;
  return {
    eventId: rejectionEventId(rejection, position),
    id: id ?? null,
    requestId: id === undefined ? null : requestIdOf(id),
    webhookId: id === undefined || tenant === undefined ? null : webhookIdOf(keyOf(tenant, id)),
    tenant: tenant ?? null,
    reference: rejection.reference ?? null,
    type: rejection.type ?? null,
    endpoint: null,
    policy: null,
    host: null,
    status: 'rejected',
    reason: rejection.reason,
    round: 0,
    attempts: 0,
    totalAttempts: 0,
    lastStatusCode: null,
    lastError: null,
    lastDurationMs: null,
    metadata: {},
    requestedAt: isoTime(position.timestamp),
    dueAt: null,
    firstAttemptAt: null,
    finishedAt: isoTime(position.timestamp),
  };
}
