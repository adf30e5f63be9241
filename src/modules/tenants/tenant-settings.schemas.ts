import { z } from 'zod';
import { pageOf, pageQuery, text } from '../../api/fields.js';
import { tenantName } from '../../tenants/file/entry.js';
import { MAX_ENTRIES_PER_CALL } from '../../tenants/file/limits.js';

const entry = z.looseObject({ tenant: z.string() }).meta({
  id: 'TenantSettings',
  description: 'The body of PUT for a tenant, with `tenant` and with `endpoints` by name',
});

export const exportQuery = z.strictObject({
  tenant: tenantName.optional().describe('Only this one'),
  ...pageQuery(/^[\w-]+$/),
});
export type ExportQuery = z.output<typeof exportQuery>;

export const settingsPageSchema = pageOf(entry);
export type SettingsPage = z.infer<typeof settingsPageSchema>;

const flag = z.boolean('must be true or false').optional();

export const applySchema = z.strictObject({
  // Each entry is validated by itself, so that the reply can list the faults of all.
  items: z.array(z.unknown().describe('A `TenantSettings`')).max(MAX_ENTRIES_PER_CALL),
  dryRun: flag,
  prune: flag.describe('Remove the endpoints of these tenants that are not listed'),
  overwrite: flag.describe('Replace or remove what a merchant has set in the portal'),
});
export type ApplyBody = z.output<typeof applySchema>;

export const appliedSchema = z
  .object({
    applied: z.boolean().describe('False in a dry run, and if there is a fault'),
    differences: z.array(
      z.object({
        action: z.enum(['create', 'update', 'delete']),
        tenant: z.string(),
        endpoint: text,
        changes: z.record(z.string(), z.object({ from: z.unknown(), to: z.unknown() })).describe('With secrets masked'),
      }),
    ),
    faults: z.array(
      z.object({ item: z.int().describe('Its index in `items`'), path: z.array(z.string()), detail: z.string() }),
    ),
  })
  .meta({ id: 'AppliedSettings' });
export type AppliedView = z.infer<typeof appliedSchema>;
export type Difference = AppliedView['differences'][number];
