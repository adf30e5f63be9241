import { unescape } from 'node:querystring';
import type { SchemaRegistry } from '@kafkajs/confluent-schema-registry';
import { withTimeout } from '../../runtime/with-timeout.js';

export const TIMEOUT_MS = 5000;
const GATEWAY_TIMEOUT = 504;

type Reply<T> = Promise<{ data(): T }>;
type Posted = { subject: string; body: object };

/** The client's own `register` overwrites the subject's compatibility level, so its HTTP layer is called instead. */
interface Subjects {
  /** With `path`, it gets that in place of the list of subjects. */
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

/** The library brings protobufjs and ajv along, so call this only once Avro is met. It connects to nothing. */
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
      middlewares: [() => ({ request: (request) => request.enhance({ timeout: TIMEOUT_MS }), response: inTime })],
    },
    { [SchemaType.AVRO]: READ_OPTIONS },
  );
  const subjects = (client as unknown as { api: { Subject: Subjects } }).api.Subject;
  return { client, subjects, avro: { decoder, encoder } };
}

/** Rejects with the reason unless a registry answers. A proxy with none behind it says 404, or sends a page. */
export async function ping({ subjects }: RegistryClient): Promise<void> {
  const reply = await subjects.all().catch((error: unknown) => Promise.reject(registryUnavailable(error)));
  if (!Array.isArray(reply.data())) throw registryUnavailable(new Error('what answers is not a schema registry'));
}

/**
 * The client waits for ever on a reply that is cut off after its headers, and so does every later call for that schema.
 * The status marks the failure as the registry's, and not the schema's.
 */
function inTime<T>(call: () => Promise<T>): Promise<T> {
  return withTimeout(TIMEOUT_MS, call()).catch((error: Error) => {
    throw Object.assign(error, { status: statusOf(error) ?? GATEWAY_TIMEOUT });
  });
}

export function statusOf(error: unknown): number | undefined {
  return (error as { status?: number }).status;
}

/** The registry's own words. The client reports a failure to connect as status 400. */
export function reasonOf(error: unknown): string {
  return (error as Error).message.replace(/^callbackd - (?:Error, status 400: )?/, '').slice(0, 300);
}

export function registryUnavailable(error: unknown): Error {
  return new Error(`${reasonOf(error)}; check CALLBACKD_SCHEMA_REGISTRY_URL`);
}
