import { type Sealer, sealUrl } from '../domain/secrets/credentials.js';
import { keyOf, requestIdOf } from '../domain/callback/ids.js';
import type { Command } from '../domain/callback/input.js';
import type { Submission } from './publisher.js';

/**
 * Makes the record for a command on the internal command topic, with the credentials in its URL encrypted. Its key is
 * that of the request, so the commands for all callbacks of one fan-out go to one partition.
 */
export function commandSubmission(
  command: Pick<Command, 'tenant' | 'id' | 'url' | 'sealedUrl'>,
  sealer: Sealer,
): Submission {
  const { tenant, id } = command;
  const { url, sealedUrl, ...fields } = sealUrl(command, keyOf(tenant, id), sealer);
  const address = sealedUrl === undefined ? url : { masked: url, sealed: sealedUrl };
  return { key: keyOf(tenant, requestIdOf(id)), value: JSON.stringify({ ...fields, url: address }) };
}
