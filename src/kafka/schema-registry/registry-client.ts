import { once } from 'node:events';
import { type IncomingMessage, request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { unescape } from 'node:querystring';
import { text } from 'node:stream/consumers';
import type { Settings } from '../../config/settings.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import { clientCredentials } from '../tokens/client-credentials.js';
import { tokenFile, type TokenSource } from '../tokens/token-source.js';

export const TIMEOUT_MS = 5000;
const UNAUTHORIZED = 401;
const MEDIA_TYPE = 'application/vnd.schemaregistry.v1+json';
const MAX_REASON_LENGTH = 300;

/** `schemaRegistryUrl` must be set. */
export type RegistrySettings = Pick<Settings, Extract<keyof Settings, `schemaRegistry${string}`>>;

/** The registry did not give what was asked for. The message says which setting to check. */
export class RegistryError extends Error {
  constructor(
    readonly reason: string,
    /** Undefined if no HTTP reply came. */
    readonly status?: number,
  ) {
    super(`${reason}; check ${settingsFor(reason, status)}`);
  }
}

export const notARegistry = (): Error => new RegistryError('what answers is not a schema registry');

export function statusOf(error: unknown): number | undefined {
  return error instanceof RegistryError ? error.status : undefined;
}

function settingsFor(reason: string, status: number | undefined): string {
  if (status === UNAUTHORIZED) return 'the user in CALLBACKD_SCHEMA_REGISTRY_URL, or the token';
  const isTls = status === undefined && /certificate|TLS|SSL/i.test(reason);
  return `CALLBACKD_SCHEMA_REGISTRY_URL${isTls ? ', _TLS_CA and _TLS_CERT' : ''}`;
}

/** Calls a Confluent-compatible registry's REST API. Each call ends within a bounded time, and none is retried. */
export class RegistryClient {
  private readonly url: URL;
  private readonly tokens?: TokenSource;

  constructor(private readonly settings: RegistrySettings) {
    this.url = new URL(settings.schemaRegistryUrl!);
    this.tokens = tokensFor(settings);
  }

  /** Rejects unless a real registry answers. A proxy with no registry behind it answers 404, or with an HTML page. */
  async ping(): Promise<void> {
    if (!Array.isArray(await this.call('/subjects'))) throw notARegistry();
  }

  /** Makes a GET, or with a body a POST, and returns the reply's JSON. */
  async call<Reply>(path: string, body?: object): Promise<Partial<Reply>> {
    const credential = await this.credential();
    const abort = new AbortController();
    const { status, text } = await withTimeout(TIMEOUT_MS, this.exchange(path, body, credential, abort.signal)).catch(
      ({ message, code }: NodeJS.ErrnoException) => {
        abort.abort();
        // Node's error has a code but no message when every address of a host has failed.
        throw new RegistryError(message.trim() || String(code));
      },
    );
    const reply = jsonIn(text);
    if (status < 300 && reply) return reply as Reply;
    if (status < 300) throw notARegistry();

    if (status === UNAUTHORIZED) this.tokens?.refused?.();
    const said = typeof reply?.message === 'string' ? reply.message : `the registry answered ${status}`;
    const shown = credential ? said.replaceAll(credential, '***') : said;
    throw new RegistryError(shown.slice(0, MAX_REASON_LENGTH), status);
  }

  /** The token, or the user and password as Basic authentication encodes them. */
  private async credential(): Promise<string | undefined> {
    const { username, password } = this.url;
    if (this.tokens) return this.tokens.get();
    return username ? Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64') : undefined;
  }

  private async exchange(
    path: string,
    body: object | undefined,
    credential: string | undefined,
    signal: AbortSignal,
  ): Promise<{ status: number; text: string }> {
    const { url, settings } = this;
    const send = url.protocol === 'https:' ? httpsRequest : httpRequest;
    const request = send(url.origin + url.pathname.replace(/\/+$/, '') + path, {
      method: body ? 'POST' : 'GET',
      headers: {
        'content-type': MEDIA_TYPE,
        'user-agent': 'callbackd',
        ...settings.schemaRegistryHeaders,
        ...(credential && { authorization: `${this.tokens ? 'Bearer' : 'Basic'} ${credential}` }),
      },
      ca: settings.schemaRegistryTlsCa,
      cert: settings.schemaRegistryTlsCert,
      key: settings.schemaRegistryTlsKey,
      // Calls are rare, and a connection that is kept for the next one may be closed just as it is used.
      agent: false,
      signal,
    });
    // An error after the reply has begun also ends the reply's stream, and is reported from there.
    request.on('error', () => {}).end(body && JSON.stringify(body));
    const [reply] = (await once(request, 'response')) as [IncomingMessage];
    return { status: reply.statusCode!, text: await text(reply) };
  }
}

function tokensFor(settings: RegistrySettings): TokenSource | undefined {
  const {
    schemaRegistryToken: token,
    schemaRegistryOauthTokenFile: path,
    schemaRegistryOauthTokenUrl: tokenUrl,
  } = settings;
  if (token) return { get: async () => token };
  if (path) return tokenFile(path, 'CALLBACKD_SCHEMA_REGISTRY_OAUTH_TOKEN_FILE');
  if (!tokenUrl) return undefined;
  return clientCredentials({
    tokenUrl,
    clientId: settings.schemaRegistryOauthClientId!,
    clientSecret: settings.schemaRegistryOauthClientSecret!,
    scope: settings.schemaRegistryOauthScope,
    variable: 'CALLBACKD_SCHEMA_REGISTRY_OAUTH_TOKEN_URL',
  });
}

function jsonIn(text: string): { message?: unknown } | undefined {
  try {
    return (JSON.parse(text) as object | null) ?? undefined;
  } catch {
    return undefined;
  }
}
