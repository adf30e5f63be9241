import { unescape } from 'node:querystring';
import type { SchemaRegistry } from '@kafkajs/confluent-schema-registry';
import { withTimeout } from '../../runtime/with-timeout.js';

export const TIMEOUT_MS = 5000;
const GATEWAY_TIMEOUT = 504;

type Reply<T> = Promise<{ data(): T }>;
type Posted = { subject: string; body: object };

/** The client's own `register` overwrites the subject's compatibility level, so its HTTP layer is called instead. */
interface Subjects {
  /** Gets the list of subjects, or whatever is at `path` if that is given. */
  all(call?: { path: string }): Reply<unknown>;
  register(call: Posted): Reply<{ id: number }>;
  registered(call: Posted): Reply<{ id: number }>;
  compatible(call: Posted): Reply<{ is_compatible?: boolean }>;
}

export interface RegistryClient {
  client: SchemaRegistry;
  subjects: Subjects;
  avro: Pick<typeof import('./avro-values.js'), 'decoder' | 'encoder'>;
}

/**
 * The library loads protobufjs and ajv, which is slow, so call this only when a schema is needed. It connects to
 * nothing.
 */
export async function loadRegistryClient(url: string): Promise<RegistryClient> {
  const [{ SchemaRegistry, SchemaType }, { decoder, encoder, READ_OPTIONS }] = await Promise.all([
    import('@kafkajs/confluent-schema-registry'),
    import('./avro-values.js'),
  ]);
  const { origin, pathname, username, password } = new URL(url);
  const client = new SchemaRegistry(
    {
      host: origin + pathname.replace(/\/+$/, ''),
      clientId: 'callbackd',
      auth: username ? { username: unescape(username), password: unescape(password) } : undefined,
      retry: { retries: 0 },
      middlewares: [
        () => ({ request: (request) => request.enhance({ timeout: TIMEOUT_MS }), response: withResponseTimeout }),
      ],
    },
    { [SchemaType.AVRO]: READ_OPTIONS },
  );
  const subjects = (client as unknown as { api: { Subject: Subjects } }).api.Subject;
  return { client, subjects, avro: { decoder, encoder } };
}

/** Rejects unless a real registry answers. A proxy with no registry behind it answers 404, or with an HTML page. */
export async function ping({ subjects }: RegistryClient): Promise<void> {
  const reply = await subjects.all().catch((error: unknown) => Promise.reject(registryUnavailable(error)));
  if (!Array.isArray(reply.data())) throw registryUnavailable(new Error('what answers is not a schema registry'));
}

/**
 * Without this, the library waits for ever on a reply that is cut off after its headers, and so does every later call
 * for that schema. The status makes callers treat the failure as an outage, and not as a bad schema.
 */
function withResponseTimeout<T>(call: () => Promise<T>): Promise<T> {
  return withTimeout(TIMEOUT_MS, call()).catch((error: Error) => {
    throw Object.assign(error, { status: statusOf(error) ?? GATEWAY_TIMEOUT });
  });
}

export function statusOf(error: unknown): number | undefined {
  return (error as { status?: number }).status;
}

/** The error's message without the library's prefix, which claims status 400 even for a failure to connect. */
export function reasonOf(error: unknown): string {
  return (error as Error).message.replace(/^callbackd - (?:Error, status 400: )?/, '').slice(0, 300);
}

export function registryUnavailable(error: unknown): Error {
  return new Error(`${reasonOf(error)}; check CALLBACKD_SCHEMA_REGISTRY_URL`);
}
