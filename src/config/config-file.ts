import { existsSync } from 'node:fs';
import { closedObject } from '../contract/fields/object.js';
import type { Policies } from '../domain/policy/policy.js';
import { PRESETS } from '../domain/policy/presets.js';
import { keepWordsAsWritten, policiesSchema, resolvePolicies } from './policies.js';
import { YamlFile } from './yaml-file.js';

const DEFAULT_PATH = 'callbackd.yaml';

export const configSchema = closedObject(
  {
    policies: policiesSchema.optional(),
  },
  'policies: {mine: {ladder: [5s, 30s]}}',
).describe('What callbackd.yaml holds');

export interface ConfigFile {
  /** The presets, and the file's own. */
  policies: Policies;
}

/** Reads `callbackd.yaml`, or throws a `SettingsError`. The default path need not exist. */
export function loadConfigFile(path?: string): ConfigFile {
  if (path === undefined && !existsSync(DEFAULT_PATH)) return { policies: PRESETS };
  const file = new YamlFile(path ?? DEFAULT_PATH);
  keepWordsAsWritten(file.document);
  const written = file.parse(configSchema);
  return { policies: resolvePolicies(written.policies ?? {}, file) };
}
