import { unescape } from 'node:querystring';
import type { SchemaRegistry } from '@kafkajs/confluent-schema-registry';
import { LRUCache } from 'lru-cache';
import { avroOutcome, OUTCOME_AVRO } from '../../callback/avro-schemas.js';
import type { Outcome } from '../../callback/outcome.js';
import { within } from '../../runtime/within.js';

const TIMEOUT_MS = 5000;
const GATEWAY_TIMEOUT = 504;
/** How long an id stays unknown. The producer of a record registers its schema first, so this only spares the registry. */
const UNKNOWN_FOR_MS = 5000;

/** A zero, then the schema's id. */
export const PREFIX_BYTES = 5;

export function schemaIdOf(value: Buffer): number | undefined {
  return value[0] === 0 && value.length >= PREFIX_BYTES ? value.readInt32BE(1) : undefined;
}

/** How to read what was written with one schema, or why that can't be done. */
export type Schema = { decode(payload: Buffer): unknown } | { unusable: string };

type Reply<T> = Promise<{ data(): T }>;

/** The client's own `register` overwrites the subject's compatibility level, so its HTTP layer is called instead. */
interface Api {
  Subject: Record<'register' | 'registered', (call: { subject: string; body: object }) => Reply<{ id: number }>> & {
    all(): Reply<unknown>;
  };
}

interface Loaded {
  client: SchemaRegistry;
  api: Api;
  avro: typeof import('./values.js');
}

/** The schema registry. A call rejects while it is away; whoever can wait calls again. */
export class Registry {
  private readonly schemas = new LRUCache<number, Schema>({ max: 1000 });
  private loading?: Promise<Loaded>;

  constructor(private readonly url: string) {}

  cached(id: number): Schema | undefined {
    return this.schemas.get(id);
  }

  async schema(id: number): Promise<Schema> {
    const schema = this.cached(id) ?? (await this.fetch(id));
    this.schemas.set(id, schema, { ttl: 'unusable' in schema ? UNKNOWN_FOR_MS : 0, noUpdateTTL: true });
    return schema;
  }

  async outcomeEncoder(topic: string, register: boolean): Promise<(outcome: Outcome) => Buffer> {
    const { api, avro } = await this.load();
    const call = { subject: `${topic}-value`, body: { schema: JSON.stringify(OUTCOME_AVRO) } };
    const reply = await api.Subject[register ? 'register' : 'registered'](call).catch(async (error: Error) => {
      if (register || statusOf(error) !== 404) throw failure(error);
      await this.ping();
      throw new Error(`CALLBACKD_REGISTER_SCHEMAS is false; register schemas/outcome.avsc as ${call.subject}`);
    });
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeInt32BE(reply.data().id, 1);
    const encode = avro.encoder(OUTCOME_AVRO);
    return (outcome) => Buffer.concat([prefix, encode(avroOutcome(outcome))]);
  }

  /** Rejects with the reason unless a registry answers. */
  async ping(): Promise<void> {
    const { api } = await this.load();
    const reply = await api.Subject.all().catch((error: Error) => Promise.reject(failure(error)));
    if (!Array.isArray(reply.data())) throw failure(new Error('what answers is not a schema registry'));
  }

  private async fetch(id: number): Promise<Schema> {
    const { client, avro } = await this.load();
    try {
      const decode = avro.decoder(await client.getSchema(id));
      return decode ? { decode } : { unusable: `schema ${id} is not an Avro schema` };
    } catch (error) {
      const status = statusOf(error);
      if (status !== undefined && status !== 404) throw failure(error as Error);
      // A proxy with no registry behind it says 404 too, or sends a page, and that must not reject anyone's records.
      await this.ping();
      const { message } = error as Error;
      return { unusable: status ? `the registry has no schema ${id}` : `schema ${id} can't be used: ${message}` };
    }
  }

  /** The client brings protobufjs and ajv along, so it is loaded only once Avro is met. */
  private load(): Promise<Loaded> {
    return (this.loading ??= Promise.all([import('@kafkajs/confluent-schema-registry'), import('./values.js')]).then(
      ([{ SchemaRegistry, SchemaType }, avro]) => {
        const { origin, pathname, username, password } = new URL(this.url);
        const client = new SchemaRegistry(
          {
            host: origin + pathname.replace(/\/+$/, ''),
            clientId: 'callbackd',
            auth: username ? { username: unescape(username), password: unescape(password) } : undefined,
            retry: { retries: 0 },
            middlewares: [() => ({ request: (request) => request.enhance({ timeout: TIMEOUT_MS }), response: inTime })],
          },
          { [SchemaType.AVRO]: avro.READING },
        );
        return { client, api: (client as unknown as { api: Api }).api, avro };
      },
    ));
  }
}

/**
 * The client waits for ever on a reply that is cut off after its headers, and so does every later call for that schema.
 * The status marks the failure as the registry's, and not the schema's.
 */
function inTime<T>(call: () => Promise<T>): Promise<T> {
  return within(TIMEOUT_MS, call()).catch((error: Error) => {
    throw Object.assign(error, { status: statusOf(error) ?? GATEWAY_TIMEOUT });
  });
}

function statusOf(error: unknown): number | undefined {
  return (error as { status?: number }).status;
}

/** The client reports a failure to connect as status 400. */
function failure({ message }: Error): Error {
  const reason = message.replace(/^callbackd - (?:Error, status 400: )?/, '').slice(0, 300);
  return new Error(`${reason}; check CALLBACKD_SCHEMA_REGISTRY_URL`);
}
