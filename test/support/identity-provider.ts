import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { vi } from 'vitest';
import { listen } from './merchants/listen.js';

export const CLIENT = { id: 'console', secret: 'a secret with: odd & signs' };

/**
 * A certified OpenID Connect provider that requires PKCE. `people` has each person's groups, which it gives only at its
 * userinfo endpoint and for the scope `groups`. Its sign-in page has a link for each person, and one named "Cancel".
 */
export async function startIdentityProvider(redirectUri: string, people: Record<string, string[]>) {
  const server = createServer();
  const listening = await listen(server);
  // To a browser this is another site than 127.0.0.1, so the cookies' SameSite rules apply as they do in production.
  const issuer = `http://localhost:${listening.port}`;
  // The provider warns about each setting that is unfit for production.
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const provider = new Provider(issuer, {
    clients: [{ client_id: CLIENT.id, client_secret: CLIENT.secret, redirect_uris: [redirectUri] }],
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    claims: { openid: ['sub'], email: ['email'], groups: ['groups'] },
    ttl: Object.fromEntries(['AccessToken', 'Grant', 'IdToken', 'Interaction', 'Session'].map((name) => [name, 600])),
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: `${sub}@platform.example`, groups: people[sub] }),
    }),
  });
  warn.mockRestore();

  const serve = provider.callback();
  server.on('request', async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, issuer);
    if (!pathname.startsWith('/interaction/')) return serve(request, response);
    const accountId = searchParams.get('as');
    if (!accountId) {
      const links = [...Object.keys(people), 'Cancel'].map((name) => `<a href="?as=${name}">${name}</a>`);
      return response.writeHead(200, { 'content-type': 'text/html' }).end(links.join(' '));
    }
    if (accountId === 'Cancel') return provider.interactionFinished(request, response, { error: 'access_denied' });
    const grant = new provider.Grant({ accountId, clientId: CLIENT.id });
    grant.addOIDCScope((await provider.interactionDetails(request, response)).params.scope as string);
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });
  return { ...listening, issuer };
}
