import { isAbsent, isObject } from './fields/object.js';
import { requestIdOf } from '../domain/callback/ids.js';
import type { Input } from '../domain/callback/input.js';
import { MAX_NAME_LENGTH, MAX_RECORD_BYTES } from '../domain/callback/limits.js';
import { DEFAULT_TENANT, fieldNamed } from './read-fields.js';

/** As much of a record as it takes to queue it fairly, and to keep track of commands. */
export interface Classification {
  tenant: string;
  /** For a command: the id of the request that it concerns. */
  commandFor?: string;
}

export function classifyInput(input: Input): Classification {
  if (input.kind === 'request') return { tenant: input.request.tenant };
  if (input.kind === 'rejection') return { tenant: input.rejection.tenant ?? DEFAULT_TENANT };
  return { tenant: input.command.tenant, commandFor: requestIdOf(input.command.id) };
}

/**
 * The same for a record in plain JSON, at a fraction of the cost of reading it. Nothing if it has to be read in full to
 * tell. For a record that will be rejected, any answer is right.
 */
export function classifyJson(value: Buffer): Classification | undefined {
  const parsed = value.length <= MAX_RECORD_BYTES && parse(value);
  if (!isObject(parsed) || 'payload' in parsed) return undefined;

  let tenant: unknown = DEFAULT_TENANT;
  let id: unknown;
  let isCommand = false;
  for (const written in parsed) {
    const name = fieldNamed(written);
    if ((name !== 'tenant' && name !== 'id' && name !== 'action') || isAbsent(parsed[written])) continue;
    if (name === 'tenant') tenant = parsed[written];
    else if (name === 'id') id = parsed[written];
    else isCommand = true;
  }
  if (!isName(tenant)) return undefined;
  if (!isCommand) return { tenant };
  return isName(id) ? { tenant, commandFor: requestIdOf(id) } : undefined;
}

function isName(value: unknown): value is string {
  return typeof value === 'string' && value.length <= MAX_NAME_LENGTH;
}

function parse(value: Buffer): unknown {
  try {
    return JSON.parse(value.toString());
  } catch {
    return undefined;
  }
}
