import { isAbsent, isObject } from './fields/object.js';
import type { Input } from '../domain/callback/input.js';
import { MAX_NAME_LENGTH, MAX_RECORD_BYTES } from '../domain/callback/limits.js';
import { DEFAULT_TENANT, fieldNamed } from './read-fields.js';

/** The part of a record that the reader needs in order to queue it fairly and to keep track of commands. */
export interface Classification {
  tenant: string;
  /** For a command: the id that it names. */
  commandFor?: string;
}

export function classifyInput(input: Input): Classification {
  if (input.kind === 'request') return { tenant: input.request.tenant };
  if (input.kind === 'rejection') return { tenant: input.rejection.tenant ?? DEFAULT_TENANT };
  return { tenant: input.command.tenant, commandFor: input.command.id };
}

/**
 * Classifies a record in plain JSON, at a fraction of the cost of validating it. Returns undefined if only a full read
 * can tell. For a record that is going to be rejected, the answer does not matter.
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
  return isName(id) ? { tenant, commandFor: id } : undefined;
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
