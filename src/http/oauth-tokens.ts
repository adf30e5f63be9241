import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Policy } from '../domain/policy/policy.js';
import { excerpt } from '../domain/text/quote.js';
import { withTimeout } from '../runtime/with-timeout.js';
import { basicAuth } from './address.js';
import { FORM_TYPE, USER_AGENT } from './call.js';
import type { RawReply, Call } from './exchange.js';
import { SendFailure } from './failure.js';
import { redacted, secretsSent } from './reply/redact.js';
import { textOf } from './reply/text.js';
import type { OAuthClient } from './route.js';

const DEFAULT_LIFE_S = 3600;
const RENEW_AHEAD_MS = 60_000;
/** A failure is cached briefly, so that a backlog does not hammer a token server with a wrong secret. */
const KEEP_FAILURE_MS = 500;

const grantSchema = z.object({
  access_token: z.string().regex(/^[\x20-\x7e]+$/),
  // Some servers write the number as a string.
  expires_in: z.coerce.number().positive().catch(DEFAULT_LIFE_S),
});
/** Only this field of an error reply is shown, since the others may repeat a part of the secret. */
const errorSchema = z.object({ error: z.string() });
const MAX_ERROR_LENGTH = 200;
/** A server may answer with these statuses when it refuses the client's authentication method. */
const REFUSALS = new Set([400, 401, 403]);

/**
 * RFC 6749 requires every server to accept Basic authentication with the id and the secret percent-encoded. But many
 * accept them only unencoded, and many read them only from the form.
 */
const CLIENT_AUTH = ['encoded basic', 'plain basic', 'form'] as const;
type ClientAuth = (typeof CLIENT_AUTH)[number];

type Timeouts = Pick<Policy, 'connectTimeout' | 'timeout'>;
type Grant = Promise<string | SendFailure>;

/** Fetches and caches OAuth2 access tokens, with the client credentials grant. */
export class OAuthTokens {
  private readonly grants = new LRUCache<string, { grant: Grant; token?: string }>({ max: 20_000 });

  /** The method that last worked for each client, so that a renewal does not begin with failed sign-ins. */
  private readonly methods = new LRUCache<string, ClientAuth>({ max: 20_000 });

  constructor(private readonly exchange: (call: Call) => Promise<RawReply>) {}

  /** Returns the cached token, if it is still valid. */
  cached(client: OAuthClient): string | undefined {
    return this.grants.get(client.key)?.token;
  }

  /** Concurrent callers share one fetch, and each waits no longer than its own time-out. */
  get(client: OAuthClient, timeouts: Timeouts): Grant {
    const grant = this.grants.get(client.key)?.grant ?? this.renew(client, timeouts);
    return withTimeout(timeouts.timeout, grant).catch(() => noToken(`no token came within ${timeouts.timeout} ms`));
  }

  /** Drops a token from the cache, unless another caller has already replaced it. */
  forget(client: OAuthClient, token: string): void {
    if (this.cached(client) === token) this.grants.delete(client.key);
  }

  private renew(client: OAuthClient, timeouts: Timeouts): Grant {
    const grant: Grant = this.fetch(client, timeouts).then((fetched) => {
      if (fetched instanceof SendFailure) {
        this.grants.set(client.key, { grant }, { ttl: KEEP_FAILURE_MS });
        return fetched;
      }
      const lifeMs = fetched.expires_in * 1000;
      const ttl = Math.ceil(lifeMs - Math.min(RENEW_AHEAD_MS, lifeMs / 5));
      this.grants.set(client.key, { grant, token: fetched.access_token }, { ttl });
      return fetched.access_token;
    });
    this.grants.set(client.key, { grant });
    return grant;
  }

  private async fetch(client: OAuthClient, timeouts: Timeouts): Promise<z.infer<typeof grantSchema> | SendFailure> {
    const refusals = new Set<string>();
    for (const method of methodsFor(client, this.methods.get(client.key))) {
      const call = tokenCall(client, timeouts, method);
      const response = await this.exchange(call);
      const { failure, statusCode } = response;
      if (failure) {
        const keepsItsCode = failure.error === undefined || failure.error === 'blocked_address';
        return keepsItsCode
          ? new SendFailure(failure.error, `auth.tokenUrl: ${failure.message}`)
          : noToken(failure.message);
      }

      const reply = jsonIn(textOf(response).text);
      const grant = statusCode < 300 ? grantSchema.safeParse(reply).data : undefined;
      if (grant) {
        this.methods.set(client.key, method);
        return grant;
      }
      const error = errorSchema.safeParse(reply).data?.error;
      if (statusCode < 300 && error === undefined) return noToken('its reply is not JSON with an access_token');
      const shown = redacted(error ?? '', [client.clientSecret, ...secretsSent(call)], MAX_ERROR_LENGTH);
      refusals.add(`${statusCode} ${excerpt(shown)}`.trim());
      // Some servers report an error with a 200.
      if (statusCode >= 300 && !REFUSALS.has(statusCode)) break;
    }
    return noToken(`it answered ${[...refusals].join(', then ')}`);
  }
}

function methodsFor({ clientId, clientSecret }: OAuthClient, first: ClientAuth | undefined): ClientAuth[] {
  const encodingMatters = encodeURIComponent(clientId + clientSecret) !== clientId + clientSecret;
  const others = CLIENT_AUTH.filter((method) => method !== first && (encodingMatters || method !== 'plain basic'));
  return first ? [first, ...others] : others;
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function noToken(why: string): SendFailure {
  return new SendFailure('auth_failure', `auth.tokenUrl gave no token: ${why}`);
}

function tokenCall(client: OAuthClient, { connectTimeout, timeout }: Timeouts, method: ClientAuth): Call {
  const { tokenUrl, scope, clientId, clientSecret, parameters } = client;
  const form = new URLSearchParams({ grant_type: 'client_credentials', ...parameters });
  const headers = ['host', tokenUrl.origin.host, 'content-type', FORM_TYPE, 'accept', 'application/json'];
  headers.push('user-agent', USER_AGENT);
  if (method === 'form') {
    form.set('client_id', clientId);
    form.set('client_secret', clientSecret);
  } else {
    const parts = [clientId, clientSecret].map((part) => (method === 'plain basic' ? part : encodeURIComponent(part)));
    headers.push('authorization', basicAuth(parts.join(':')));
  }
  const body = Buffer.from(form.toString());
  return { ...tokenUrl, scope, method: 'POST', headers, body, connectTimeout, timeout, maxReplyBytes: 64 * 1024 };
}
