import { type Sealer, sealUrl } from '../domain/secrets/credentials.js';
import { keyOf, requestIdOf } from '../domain/callback/ids.js';
import type { Command } from '../domain/callback/input.js';
import type { Submission } from './publisher.js';

/** A command, in its fields as they are written, for the API's own topic. A fan-out's callbacks share its partition. */
export function commandSubmission(
  written: Pick<Command, 'tenant' | 'id' | 'url' | 'sealedUrl'>,
  sealer: Sealer,
): Submission {
  const { tenant, id } = written;
  const { url, sealedUrl, ...fields } = sealUrl(written, keyOf(tenant, id), sealer);
  const address = sealedUrl === undefined ? url : { masked: url, sealed: sealedUrl };
  return { key: keyOf(tenant, requestIdOf(id)), value: JSON.stringify({ ...fields, url: address }) };
}
