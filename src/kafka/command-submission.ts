import { type Sealer, sealUrl } from '../callback/credentials.js';
import { keyOf, requestIdOf } from '../callback/ids.js';
import type { Command } from '../callback/input.js';
import type { Submission } from './kafka-log.js';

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
