import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Policy } from '../callback/policy.js';
import { within } from '../runtime/within.js';
import { basic } from './address.js';
import { FORM_TYPE, USER_AGENT } from './call.js';
import type { Answer, Call } from './exchange.js';
import { Failure } from './failure.js';
import { bodyOf } from './reply.js';
import type { OAuthClient } from './route.js';

const DEFAULT_LIFE_S = 3600;
const RENEW_AHEAD_MS = 60_000;
/** Keeps a backlog from hammering a token server with a wrong secret. */
const KEEP_FAILURE_MS = 500;

const grantSchema = z.object({
  access_token: z.string().regex(/^[\x20-\x7e]+$/),
  // Some servers write it as a string.
  expires_in: z.coerce.number().positive().catch(DEFAULT_LIFE_S),
});
/** The rest of an error reply is never shown, as it may repeat the secret. */
const ERROR_CODE = /"error"\s*:\s*"((?:invalid|unauthorized|unsupported)_(?:request|client|grant|grant_type|scope))"/;

type Timeouts = Pick<Policy, 'connectTimeout' | 'timeout'>;
type Grant = Promise<string | Failure>;

/** OAuth2 access tokens, by the client credentials grant. */
export class Tokens {
  private readonly grants = new LRUCache<string, { grant: Grant; token?: string }>({ max: 20_000 });

  constructor(private readonly exchange: (call: Call) => Promise<Answer>) {}

  /** The token in hand, if it is still good. */
  cached(client: OAuthClient): string | undefined {
    return this.grants.get(client.key)?.token;
  }

  /** Callers share one fetch, and each waits no longer than its own time-out. */
  get(client: OAuthClient, timeouts: Timeouts): Grant {
    const grant = this.grants.get(client.key)?.grant ?? this.renew(client, timeouts);
    return within(timeouts.timeout, grant).catch(() => refusal(`no token came within ${timeouts.timeout} ms`));
  }

  /** Does nothing if another caller has replaced the token already. */
  forget(client: OAuthClient, token: string): void {
    if (this.cached(client) === token) this.grants.delete(client.key);
  }

  private renew(client: OAuthClient, timeouts: Timeouts): Grant {
    const grant: Grant = this.fetch(client, timeouts).then((fetched) => {
      if (fetched instanceof Failure) {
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

  /** RFC 6749 has every server take Basic authentication, but many read the secret from the form alone. */
  private async fetch(client: OAuthClient, timeouts: Timeouts): Promise<z.infer<typeof grantSchema> | Failure> {
    let answer = await this.exchange(tokenCall(client, timeouts, 'header'));
    if ([400, 401, 403].includes(answer.statusCode)) answer = await this.exchange(tokenCall(client, timeouts, 'form'));

    const { failure, statusCode } = answer;
    if (failure) {
      const asItIs = failure.error === undefined || failure.error === 'blocked_address';
      return asItIs ? new Failure(failure.error, `auth.tokenUrl: ${failure.message}`) : refusal(failure.message);
    }
    const { text } = bodyOf(answer);
    if (statusCode >= 300) return refusal(`it answered ${statusCode} ${ERROR_CODE.exec(text)?.[1] ?? ''}`.trim());
    try {
      return grantSchema.parse(JSON.parse(text.trim()));
    } catch {
      return refusal('its reply is not JSON with an access_token');
    }
  }
}

function refusal(why: string): Failure {
  return new Failure('auth_failure', `auth.tokenUrl gave no token: ${why}`);
}

function tokenCall(client: OAuthClient, { connectTimeout, timeout }: Timeouts, secretIn: 'header' | 'form'): Call {
  const { tokenUrl, scope, clientId, clientSecret, permissions } = client;
  const form = new URLSearchParams({ grant_type: 'client_credentials', ...(permissions && { scope: permissions }) });
  const headers = ['host', tokenUrl.origin.host, 'content-type', FORM_TYPE, 'accept', 'application/json'];
  headers.push('user-agent', USER_AGENT);
  if (secretIn === 'header') {
    headers.push('authorization', basic(`${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`));
  } else {
    form.set('client_id', clientId);
    form.set('client_secret', clientSecret);
  }
  const body = Buffer.from(form.toString());
  return { ...tokenUrl, scope, method: 'POST', headers, body, connectTimeout, timeout, maxReplyBytes: 64 * 1024 };
}
