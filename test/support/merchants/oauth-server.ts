import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { vi } from 'vitest';
import { listen } from './listen.js';

/** A certified OAuth2 server with one client, which may use the client credentials grant. */
export async function startOAuthServer({
  clientId = 'platform',
  clientSecret = 'client-secret',
  lifeSeconds = 600,
} = {}) {
  const server = createServer();
  const listening = await listen(server);
  const client = { client_id: clientId, client_secret: clientSecret, grant_types: ['client_credentials'] };
  // The provider warns about each setting that is unfit for production.
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const provider = new Provider(listening.url, {
    clients: [{ ...client, redirect_uris: [], response_types: [] }],
    features: { clientCredentials: { enabled: true }, devInteractions: { enabled: false } },
    scopes: ['notify'],
    ttl: { ClientCredentials: lifeSeconds },
  });
  warn.mockRestore();
  const issued: string[] = [];
  provider.on('grant.success', ({ body }) => issued.push((body as { access_token: string }).access_token));
  server.on('request', provider.callback());
  const find = (authorization = '') => provider.ClientCredentials.find(authorization.replace('Bearer ', ''));

  return {
    ...listening,
    auth: { type: 'oauth2' as const, tokenUrl: `${listening.url}/token`, clientId, clientSecret, scope: 'notify' },
    issued,
    /** A step for a receiver's script. It answers 200 for a live token with the scope, and otherwise 401. */
    guard: async ({ headers }: { headers: { authorization?: string } }) =>
      (await find(headers.authorization))?.scope === 'notify' ? 200 : 401,
    revoke: async (token: string) => (await find(token))?.destroy(),
  };
}
