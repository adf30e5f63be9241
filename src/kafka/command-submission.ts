import { keyOf, requestIdOf } from '../callback/ids.js';
import type { Command } from '../callback/input.js';
import type { Submission } from './kafka-log.js';

/** A command, in its fields as they are written, for the API's own topic. A fan-out's callbacks share its partition. */
export function commandSubmission(written: Pick<Command, 'tenant' | 'id' | 'url'>): Submission {
  return { key: keyOf(written.tenant, requestIdOf(written.id)), value: JSON.stringify(written) };
}
