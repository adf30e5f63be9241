import { keyOf, requestIdOf } from '../callback/ids.js';
import type { Command } from '../callback/input.js';

/** A command, in its fields as they are written, for the API's own topic. A fan-out's callbacks share its partition. */
export function commandRecord(written: Pick<Command, 'tenant' | 'id' | 'url'>): { key: string; value: string } {
  return { key: keyOf(written.tenant, requestIdOf(written.id)), value: JSON.stringify(written) };
}
