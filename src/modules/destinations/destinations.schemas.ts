import { z } from 'zod';
import { ERROR_CODES } from '../../domain/callback/attempt.js';
import { DESTINATION_STATES, FAULTS } from '../../domain/destination/health.js';
import { duration } from '../../contract/fields/timing.js';
import { MAX_DELAY_MS, MAX_TEXT_LENGTH } from '../../domain/callback/limits.js';
import { pageOf, pageQuery, text, time } from '../../api/fields.js';
import { disablementSchema } from './disablement.view.js';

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
    fault: z
      .enum(FAULTS)
      .nullable()
      .describe("`ours` if callbackd's own guard, settings or resources stop its callbacks; null if nothing is wrong"),
    ownFault: text.describe('What a worker says is keeping it from sending, such as a key that is missing'),
    paused: z.boolean().describe('By itself, with its tenant, or with everything'),
    disabled: disablementSchema,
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
  fault: z.enum(FAULTS).optional(),
  failingFor: duration(0, MAX_DELAY_MS)
    .optional()
    .describe('It has been failing for at least this long, such as `15m`'),
  ...paging,
  limit: paging.limit.unwrap().default(100).describe('How many items a page holds'),
});
export const destinationPageSchema = pageOf(destinationSchema).extend({
  total: z.int().describe('How many match, on all pages'),
  faults: z.object({ theirs: z.int(), ours: z.int() }).describe('How many of those have each `fault`'),
  ownFaults: z
    .array(z.string())
    .describe("Up to three different `ownFault` texts of any destination, or of the `tenant`'s"),
});
export type DestinationPage = z.infer<typeof destinationPageSchema>;
