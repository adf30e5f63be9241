import { existsSync } from 'node:fs';
import { closedObject } from '../contract/fields/object.js';
import type { Source } from '../contract/sources/source.js';
import type { Policies } from '../domain/policy/policy.js';
import { PRESETS } from '../domain/policy/presets.js';
import { keepWordsAsWritten, policiesSchema, resolvePolicies } from './policies.js';
import { eventTypesSchema, PLAIN_PORTAL, type PortalConfig, portalSchema, resolvePortal } from './portal.js';
import { keepSourcesAsWritten, resolveSources, sourcesSchema } from './sources.js';
import { YamlFile } from './yaml-file.js';

export const DEFAULT_PATH = 'callbackd.yaml';

export const configSchema = closedObject(
  {
    policies: policiesSchema.optional(),
    sources: sourcesSchema.optional(),
    portal: portalSchema.optional().describe("The look of the merchants' portal, and who may frame it"),
    eventTypes: eventTypesSchema.optional().describe('The catalogue that merchants choose from in the portal'),
  },
  'policies: {mine: {ladder: [5s, 30s]}}',
).describe('What callbackd.yaml holds');

export interface ConfigFile {
  /** The presets, and the file's own. */
  policies: Policies;
  sources: Source[];
  portal: PortalConfig;
}

/** Reads `callbackd.yaml`, or throws a `SettingsError`. The default path need not exist. */
export function loadConfigFile(path?: string, topicPrefix = 'callback'): ConfigFile {
  if (path === undefined && !existsSync(DEFAULT_PATH)) return { sources: [], policies: PRESETS, portal: PLAIN_PORTAL };
  const file = new YamlFile(path ?? DEFAULT_PATH);
  keepWordsAsWritten(file.document);
  keepSourcesAsWritten(file);
  const written = file.parse(configSchema);
  const policies = resolvePolicies(written.policies ?? {}, file);
  const portal = resolvePortal(written, file, path ?? DEFAULT_PATH);
  return { policies, portal, sources: resolveSources(written.sources ?? {}, file, { policies, topicPrefix }) };
}
