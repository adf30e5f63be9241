import { z } from 'zod';
import { text } from '../../contract/fields/text.js';
import { EVERY_ENDPOINT } from '../../domain/callback/ids.js';
import { MAX_NAME_LENGTH } from '../../domain/callback/limits.js';
import type { Profile, Registration } from '../../domain/tenant/registration.js';
import { endpointChangeSchema, tenantChangeSchema } from '../changes/schema.js';
import { maskProfile } from '../secrets.js';

// An entry is one tenant with its endpoints, as `callbackd tenants export` writes it and `apply` reads it.

export const tenantName = text(MAX_NAME_LENGTH).refine((written) => written !== '', 'is empty');
export const endpointName = tenantName.refine(
  (written) => written !== EVERY_ENDPOINT,
  'stands for every endpoint; choose another name',
);

/** The settings that a merchant can change in the portal. */
export const MERCHANT_FIELDS = ['url', 'types', 'headers', 'auth'] as const;

const READ_ONLY = { id: true, tenant: true, secrets: true, etag: true, createdAt: true, updatedAt: true } as const;
/** If a file held the pause, applying it would resume what someone has just paused in an incident. */
const paused = z.never('is not a setting of the file; use `callbackd pause` and `callbackd resume`').optional();

const endpointEntrySchema = endpointChangeSchema.omit({ ...READ_ONLY, disabled: true }).extend({
  paused,
  managedBy: z
    .literal('merchant', 'can only be merchant')
    .optional()
    .describe(`The merchant has set its URL, so the entry leaves ${MERCHANT_FIELDS.join(', ')} as they are`),
});
export type EndpointEntry = z.output<typeof endpointEntrySchema>;

export const entrySchema = tenantChangeSchema.omit({ ...READ_ONLY, predecessorRemovedAt: true }).extend({
  tenant: tenantName,
  paused,
  endpoints: z
    .record(endpointName, endpointEntrySchema, {
      error: (issue) =>
        issue.code === 'invalid_key'
          ? issue.issues[0]?.message
          : "is not a map; write each endpoint's name, and its settings below",
    })
    .optional(),
});
export type Entry = z.output<typeof entrySchema>;
export type WrittenEntry = z.input<typeof entrySchema> & { tenant: string };

/** `endpoints` are sorted by name, and the fields have a fixed order, so that two exports differ only where settings do. */
export function entryOf(tenant: Registration, endpoints: Registration[]): WrittenEntry {
  const written = endpoints.map((endpoint) => [endpoint.endpoint!, endpointEntryOf(endpoint)] as const);
  const { allowHosts, allowNetworks } = tenant.shown;
  return {
    tenant: tenant.tenant,
    ...sharedSettingsOf(tenant.shown),
    allowHosts,
    allowNetworks,
    endpoints: written.length > 0 ? Object.fromEntries(written) : undefined,
  };
}

/** A merchant's URL is left out. From a file it would count as staff's, and so could reach the platform's networks. */
function endpointEntryOf({ shown, setByMerchant }: Registration): z.input<typeof endpointEntrySchema> {
  const { url, types, headers, auth, tls } = maskProfile(shown);
  if (setByMerchant?.url) return { managedBy: 'merchant', tls, ...sharedSettingsOf(shown) };
  const staffs = Object.entries(headers ?? {}).filter(
    ([name]) => !setByMerchant?.headers?.includes(name.toLowerCase()),
  );
  return {
    url,
    types,
    headers: staffs.length > 0 ? Object.fromEntries(staffs) : undefined,
    auth: setByMerchant?.auth ? undefined : auth,
    tls,
    ...sharedSettingsOf(shown),
  };
}

/** The list of secrets and the serial change with each rotation, which an older file must not undo. */
function sharedSettingsOf({ policy, signing, ratePerSecond, concurrency }: Profile) {
  return { policy, signing: signing && { scheme: signing.scheme }, ratePerSecond, concurrency };
}
