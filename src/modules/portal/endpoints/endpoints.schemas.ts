import { z } from 'zod';
import { pageOf, text, time } from '../../../api/fields.js';
import { ERROR_CODES } from '../../../domain/callback/attempt.js';
import { MAX_TEXT_LENGTH } from '../../../domain/callback/limits.js';
import { endpointChangeSchema as staffChangeSchema } from '../../../tenants/changes/schema.js';
import { disablementSchema } from '../../destinations/disablement.view.js';
import { endpointParams } from '../../tenants/tenants.schemas.js';
import { receivingSchema } from '../account/account.schemas.js';

export const nameParams = z.object({ name: endpointParams.shape.endpoint });

const { url, types, headers, auth } = staffChangeSchema.shape;
export const endpointChangeSchema = z.strictObject({ url, types, headers, auth }).meta({ id: 'PortalEndpointChange' });
export type EndpointChange = z.output<typeof endpointChangeSchema>;

export const testSchema = z.strictObject({
  type: z.string().max(MAX_TEXT_LENGTH).optional().describe('One of the event types. Its example is the body'),
});
export type TestBody = z.output<typeof testSchema>;

export const testReceiptSchema = z.object({ id: z.string().describe("The test callback's id") });
export type TestReceipt = z.infer<typeof testReceiptSchema>;

export const endpointSchema = z
  .object({
    id: z.string().describe('Its name'),
    url: z.string().describe('With credentials masked'),
    types: z.array(z.string()).nullable().describe('Null for every type'),
    headers: z.record(z.string(), z.string()).nullable().describe('With credentials masked'),
    auth: z
      .record(z.string(), z.string())
      .nullable()
      .describe('With its secret masked. If the platform has set it, only `type` is shown'),
    platformCredentials: z
      .array(z.string())
      .describe('What the platform has set, and a move to another origin drops: `auth`, `tls` or `headers.NAME`'),
    state: z.enum(['healthy', 'failing', 'throttled', 'down', 'disabled', 'paused']),
    paused: z.boolean(),
    pausedBy: z.enum(['merchant', 'platform']).nullable().describe('A merchant can’t lift a pause by the platform'),
    disabled: disablementSchema.describe('Why it was paused automatically. A resume clears it'),
    failingSince: time.nullable(),
    lastError: z.enum(ERROR_CODES).nullable(),
    lastStatusCode: z.int().nullable(),
    open: z.int().describe('How many callbacks wait for it. It may be a few seconds old'),
    receiving: receivingSchema,
    etag: z.string(),
  })
  .meta({ id: 'PortalEndpoint' });
export type EndpointView = z.infer<typeof endpointSchema>;

export const endpointPageSchema = pageOf(endpointSchema);
export type EndpointPage = z.infer<typeof endpointPageSchema>;

export const newSecretSchema = z
  .object({
    secret: text.describe('Shown only here. Null if the endpoint is signed with a private key'),
    publicKey: text,
    serial: text,
    signs: z.boolean().describe('False if it signs only once the rotation is finished'),
  })
  .meta({ id: 'PortalNewSecret' });
export type NewSecretView = z.infer<typeof newSecretSchema>;
