import type { RawRecord } from '../../domain/callback/record.js';
import { misfit, unusableSchema } from './decoder.js';
import { type Frame, frameOf } from './framing.js';
import { NO_REGISTRY, type Registry } from './registry.js';

/** A value as JSON text, or a sentence that says why it can never be read. */
export type FramedJson = { json: string } | { undecodable: string };

/**
 * Turns a value that was written with any schema in the registry into JSON text. Returns undefined, at once, for a
 * record that names no schema. The promise rejects while the registry is unavailable, and the caller should retry. An id
 * that the registry does not know is waited for, up to 20 s.
 */
export function framedJson(
  registry: Registry | undefined,
  value: Buffer,
  headers: RawRecord['headers'],
): Promise<FramedJson> | undefined {
  const frame = frameOf(value, headers);
  return frame && decode(registry, frame);
}

async function decode(registry: Registry | undefined, { schemaId, payload }: Frame): Promise<FramedJson> {
  const schema = registry ? await registry.schema(schemaId) : NO_REGISTRY;
  if ('unusable' in schema) return { undecodable: unusableSchema(schema.unusable) };
  try {
    return { json: schema.json(payload) };
  } catch (error) {
    return { undecodable: misfit(schema, error) };
  }
}
