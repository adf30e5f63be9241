import type { Configuration, CustomFetch } from 'openid-client';
import { SECOND } from '../../domain/text/duration.js';
import { excerpt } from '../../domain/text/quote.js';
import { type IssuedToken, RenewingToken } from './renewing-token.js';
import type { TokenSource } from './token-source.js';

const TIMEOUT_S = 5;
/** For a provider that does not say how long its tokens last. */
const DEFAULT_LIFE_S = 300;
/** A provider answers with these statuses when it refuses the way in which the client authenticates. */
const REFUSALS = [400, 401, 403];

export interface OAuthClient {
  tokenUrl: string;
  clientId: string;
  clientSecret: string;
  scope: string | undefined;
  /** The variable that holds `tokenUrl`, for messages. */
  variable: string;
}

/** What openid-client throws. `error` is the code in an OAuth error reply. */
interface GrantError extends Error {
  status?: number;
  error?: string;
  code?: string;
}

/** Tokens from OAuth's client credentials grant. */
export function clientCredentials(client: OAuthClient): TokenSource {
  const { tokenUrl, clientId, clientSecret, scope } = client;
  let configurations: Configuration[] | undefined;

  return new RenewingToken(async (): Promise<IssuedToken> => {
    const oauth = await import('openid-client');
    // Providers take the secret in the form, or with Basic authentication, or both. The form comes first because they
    // disagree on how Basic authentication encodes it.
    configurations ??= [oauth.ClientSecretPost, oauth.ClientSecretBasic].map((method) => {
      const server = { issuer: new URL(tokenUrl).origin, token_endpoint: tokenUrl };
      const configuration = new oauth.Configuration(server, clientId, undefined, method(clientSecret));
      configuration.timeout = TIMEOUT_S;
      oauth.allowInsecureRequests(configuration);
      configuration[oauth.customFetch] = fetchWithoutIdToken;
      return configuration;
    });

    const reasons = new Set<string>();
    for (const configuration of configurations) {
      try {
        const grant = await oauth.clientCredentialsGrant(configuration, scope ? { scope } : {});
        // So that a renewal does not begin with a failed sign-in.
        configurations = [...new Set([configuration, ...configurations])];
        return { value: grant.access_token, lifeMs: (grant.expires_in || DEFAULT_LIFE_S) * SECOND };
      } catch (error) {
        reasons.add(reasonOf(error as GrantError));
        if (!REFUSALS.includes(statusOf(error as GrantError) ?? 0)) break;
      }
    }
    const why = [...reasons].join(', then ').replaceAll(clientSecret, '***');
    throw new Error(`the OAuth provider gave no token (${why}); check ${client.variable} and the client's credentials`);
  });
}

/**
 * Keycloak adds an ID token if the scope includes `openid`. It is not used, and the library would refuse it because
 * only the token endpoint is known here, not the issuer.
 */
const fetchWithoutIdToken: CustomFetch = async (url, options) => {
  const reply = await fetch(url, options as RequestInit);
  if (!reply.ok) return reply;
  const grant = await reply.json().catch(() => ({}));
  return Response.json({ ...(grant as object), id_token: undefined });
};

function statusOf({ status, cause }: GrantError): number | undefined {
  return status ?? (cause instanceof Response ? cause.status : undefined);
}

/** Shows only the code of an error reply, since its description may repeat a part of the secret. */
function reasonOf(error: GrantError): string {
  const status = statusOf(error);
  if (status !== undefined) return `it answered ${status} ${excerpt(error.error ?? '')}`.trim();
  if (error.code === 'OAUTH_TIMEOUT') return `no answer in ${TIMEOUT_S} s`;
  const cause = (error.cause instanceof Error ? error.cause : error) as GrantError;
  return cause.message || String(cause.code);
}
