import { z } from 'zod';
import { ERROR_CODES } from '../callback/attempt.js';

const time = z.iso.datetime();

export const healthEventSchema = z
  .object({
    eventId: z.string().describe('The same each time this event is published'),
    type: z.enum(['destination.failing', 'destination.recovered', 'endpoint.disabled']),
    tenant: z.string(),
    endpoint: z.string().nullable().describe('Null if the callbacks have a `url` of their own'),
    host: z.string().describe("The receiver's host, with the port unless that is the scheme's own"),
    failingSince: time.describe('The first failure of this outage. A recovery names the outage that it ends'),
    lastError: z.enum(ERROR_CODES).describe("The code of the destination's latest failure"),
    lastStatusCode: z.int().nullable().describe('The status of that failure; null if there was no reply'),
    open: z.int().describe("How many of the destination's callbacks are open"),
    at: time.describe('When callbackd noticed the change'),
  })
  .describe("A change in a destination's health");
export type HealthEvent = z.infer<typeof healthEventSchema>;
