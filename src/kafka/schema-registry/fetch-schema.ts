import { type Decoder, JSON_DECODER, type SchemaTexts } from './decoder.js';
import type { SchemaId } from './framing.js';
import { notARegistry, type RegistryClient, statusOf } from './registry-client.js';

/** How to read what was written with one schema, or why that can't be done. */
export type Schema = Decoder | { unusable: string };

const FORBIDDEN = 403;
/**
 * What a registry answers for a schema that it does not have. With ACLs, Redpanda's answers 403, so as not to show which
 * ids exist. Confluent's answers 422 for a version that can't exist.
 */
const UNKNOWN = [FORBIDDEN, 404, 422];

interface Reference {
  name: string;
  subject: string;
  version: number;
}

interface StoredSchema {
  schema: string;
  schemaType?: string | null;
  references?: Reference[] | null;
}

class UnknownSchema extends Error {}

/** The libraries are slow to load, so each is loaded when its first schema comes. */
const FORMATS = new Map<string, () => Promise<(texts: SchemaTexts) => Decoder>>([
  ['AVRO', async () => (await import('./avro-values.js')).avroDecoder],
  ['PROTOBUF', async () => (await import('./protobuf-values.js')).protobufDecoder],
]);

/** Asks the registry once for a schema and those that it refers to. Rejects if the registry is unavailable. */
export async function fetchSchema(client: RegistryClient, id: SchemaId): Promise<Schema | { unknown: string }> {
  // Registries differ in how they answer for a negative id, and some answers would look like an outage.
  if (typeof id === 'number' && id < 0) return { unusable: `no schema has the id ${id}` };
  try {
    const stored = await get(client, `/schemas/${typeof id === 'number' ? 'ids' : 'guids'}/${id}`, `schema ${id}`);
    const type = stored.schemaType ?? 'AVRO';
    if (type === 'JSON') return JSON_DECODER;
    const decoderOf = await FORMATS.get(type)?.();
    if (!decoderOf) return { unusable: `schema ${id} is not Avro, Protobuf or JSON Schema` };

    const references = await referencesOf(client, stored, new Set());
    try {
      return decoderOf({ schema: stored.schema, references });
    } catch (error) {
      return { unusable: `schema ${id} can't be used: ${(error as Error).message}` };
    }
  } catch (error) {
    if (!(error instanceof UnknownSchema)) throw error;
    // A proxy that gives this answer to everything must not reject anyone's records.
    await client.ping();
    return { unknown: error.message };
  }
}

async function referencesOf(
  client: RegistryClient,
  { references }: StoredSchema,
  seen: Set<string>,
): Promise<SchemaTexts['references']> {
  const texts: SchemaTexts['references'] = [];
  for (const { name, subject, version } of references ?? []) {
    // A name can mean only one schema, even if two of the schemas refer to different versions of it.
    if (seen.has(name)) continue;
    seen.add(name);
    // A version that was deleted softly is still in use by the records that were written with it.
    const path = `/subjects/${encodeURIComponent(subject)}/versions/${version}?deleted=true`;
    const stored = await get(client, path, `version ${version} of ${subject}, which the record's schema refers to`);
    texts.push(...(await referencesOf(client, stored, seen)), { name, schema: stored.schema });
  }
  return texts;
}

async function get(client: RegistryClient, path: string, what: string): Promise<StoredSchema> {
  const stored = await client.call<StoredSchema>(path).catch((error: unknown) => {
    const status = statusOf(error) ?? 0;
    if (!UNKNOWN.includes(status)) throw error;
    throw new UnknownSchema(
      `the registry has no ${what}${status === FORBIDDEN ? ', or this user may not read it' : ''}`,
    );
  });
  if (typeof stored.schema !== 'string') throw notARegistry();
  return stored as StoredSchema;
}
