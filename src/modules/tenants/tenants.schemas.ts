import { z } from 'zod';
import { endpointName, tenantName } from '../../tenants/file/entry.js';
import { SIGNING_SCHEMES } from '../../domain/tenant/registration.js';
import { pageOf, pageQuery, time } from '../../api/fields.js';
import { disablementSchema } from '../destinations/disablement.view.js';

export const tenantParams = z.object({ tenant: tenantName });
export const endpointParams = tenantParams.extend({ endpoint: endpointName });

export const nameListQuery = z.strictObject({
  q: z.string().optional().describe('How the name starts'),
  ...pageQuery(/^[\w-]+$/),
});
export type NameListQuery = z.output<typeof nameListQuery>;

export const preconditionHeaders = z.object({
  'if-match': z.string().optional().describe('The `ETag` that was read. If it has changed since, nothing is written'),
  'if-none-match': z.string().optional().describe('With `*`, nothing is written if it exists already'),
});
export const STALE = { 412: '`If-Match` or `If-None-Match` does not hold' };

export const etag = z.string().describe('The same as the `ETag` header, for `If-Match`');

const secretSchema = z
  .object({
    field: z.string().describe('Such as `signing.secrets.0` or `headers.X-Api-Key`. A URL has one item for each `***`'),
    fingerprint: z
      .string()
      .nullable()
      .describe('Tells secrets apart, and reveals nothing. Null if the encryption key is lost'),
    setAt: time.nullable().describe('Null if it was saved before callbackd recorded that'),
    signs: z.boolean().optional().describe('For a signing secret: whether callbacks are signed with it'),
    newest: z.boolean().optional().describe('For a signing secret: whether finishing a rotation keeps it'),
  })
  .meta({ id: 'Secret' });
export type SecretView = z.infer<typeof secretSchema>;

const mask = z.string().describe('Always `***`');
const names = z.array(z.string());
const sharedView = {
  paused: z.boolean(),
  policy: z.string().nullable(),
  signing: z
    .object({
      scheme: z.enum(SIGNING_SCHEMES),
      secrets: z.array(mask),
      serial: z.string().optional(),
      publicKeys: names
        .optional()
        .describe('For the receiver: the `whpk_` key of each `whsk_` secret, or each RSA key in PEM'),
      endpointId: z.string().optional().describe('With a `whsk_` secret: the id that the receiver verifies `v2a` with'),
    })
    .nullable(),
  ratePerSecond: z.number().nullable(),
  concurrency: z.int().nullable(),
  secrets: z.array(secretSchema).describe('What is known about each `***`'),
  etag,
  createdAt: time,
  updatedAt: time,
};

export const tenantSchema = z
  .object({
    id: z.string(),
    allowHosts: names.nullable(),
    allowNetworks: names.nullable(),
    predecessorRemovedAt: time.nullable().describe('When an earlier tenant of this name was removed'),
    ...sharedView,
  })
  .meta({ id: 'Tenant' });
export type TenantView = z.infer<typeof tenantSchema>;

export const endpointSchema = z
  .object({
    id: z.string(),
    tenant: z.string(),
    url: z.string().describe('With its password and the credentials in its query masked'),
    types: names.nullable(),
    headers: z.record(z.string(), z.string()).nullable(),
    auth: z
      .discriminatedUnion('type', [
        z.object({ type: z.literal('basic'), username: z.string(), password: mask }),
        z.object({ type: z.literal('bearer'), token: mask }),
        z.object({
          type: z.literal('oauth2'),
          tokenUrl: z.string(),
          clientId: z.string(),
          clientSecret: mask,
          scope: z.string().optional(),
          audience: z.string().optional(),
          resource: z.string().optional(),
        }),
      ])
      .nullable(),
    tls: z.object({ ca: z.string(), cert: z.string(), key: mask }).partial().nullable(),
    disabled: disablementSchema,
    ...sharedView,
  })
  .meta({ id: 'Endpoint' });
export type EndpointView = z.infer<typeof endpointSchema>;

export const openCallbacksSchema = z
  .object({ open: z.int(), more: z.boolean().describe('True if counting stopped at `open`, and there are more') })
  .meta({ id: 'OpenCallbacks' });
export type OpenCallbacksView = z.infer<typeof openCallbacksSchema>;

export const tenantPageSchema = pageOf(tenantSchema);
export type TenantPage = z.infer<typeof tenantPageSchema>;

export const endpointPageSchema = pageOf(endpointSchema);
export type EndpointPage = z.infer<typeof endpointPageSchema>;
