import { z } from 'zod';
import { duration, listOf, text, time } from '../../../api/fields.js';
import { SIGNING_SCHEMES } from '../../../domain/tenant/registration.js';
import { policyFields } from '../../policies/policies.schemas.js';

/** What a merchant's server has to do to verify a callback and to acknowledge it. */
export const receivingSchema = z.object({
  ack: policyFields.ack.describe('What counts as received. With no fields, any 2xx status does'),
  timeout: duration,
  maxAttempts: z.int(),
  signing: z
    .object({
      scheme: z.enum(SIGNING_SCHEMES),
      secrets: z.array(z.object({ fingerprint: z.string(), setAt: time.nullable(), signs: z.boolean() })),
      publicKeys: z.array(z.string()),
      serial: text,
      endpointId: text.describe('With a `whpk_` key: the id that `v2a` is verified with'),
      isShared: z.boolean().describe("True if it is the tenant's, and not one endpoint's own"),
    })
    .nullable(),
});
export type Receiving = z.infer<typeof receivingSchema>;

export const accountSchema = z
  .object({
    tenant: z.string(),
    user: text,
    readOnly: z.boolean(),
    locale: text,
    expiresAt: time,
    hosts: z.array(z.string()),
    receiving: receivingSchema.describe('For callbacks that have a URL of their own'),
  })
  .meta({ id: 'PortalAccount' });
export type AccountView = z.infer<typeof accountSchema>;

const eventTypeSchema = z
  .object({
    name: z.string(),
    description: text,
    example: z.unknown().describe('A JSON value, or the text of a body of another kind. Null if it has none'),
  })
  .meta({ id: 'EventType' });
export type EventTypeView = z.infer<typeof eventTypeSchema>;

export const eventTypeListSchema = listOf(eventTypeSchema);
export type EventTypeList = z.infer<typeof eventTypeListSchema>;

/** The pages read this before they have a session, so that they are branded even when they say that it has ended. */
export interface BrandView {
  name: string | null;
  logo: string | null;
  color: string | null;
}
