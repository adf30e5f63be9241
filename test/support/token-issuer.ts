import { generateKeyPairSync } from 'node:crypto';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { vi } from 'vitest';
import { listen } from './merchants/listen.js';

const CLIENT_SECRET = 'issuer-s3cret';
const AUDIENCE = 'kafka';

/**
 * A certified OIDC provider that issues JWTs for Kafka. `lives` gives its clients' ids, each with the seconds that its
 * tokens last. The scope `elsewhere` gets a token for another audience.
 */
export async function startTokenIssuer(lives: Record<string, number>) {
  const server = createServer();
  const listening = await listen(server);
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
  // The provider warns about each setting that is unfit for production.
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const provider = new Provider(listening.url, {
    jwks: { keys: [key] },
    clients: Object.keys(lives).map((client_id) => ({
      client_id,
      client_secret: CLIENT_SECRET,
      grant_types: ['client_credentials'],
      redirect_uris: [],
      response_types: [],
    })),
    features: {
      clientCredentials: { enabled: true },
      devInteractions: { enabled: false },
      resourceIndicators: {
        enabled: true,
        defaultResource: () => 'urn:example:kafka',
        getResourceServerInfo: ({ oidc }) => ({
          scope: 'kafka elsewhere',
          audience: oidc.params?.scope === 'elsewhere' ? 'elsewhere' : AUDIENCE,
          accessTokenFormat: 'jwt',
        }),
      },
    },
    ttl: { ClientCredentials: (_context, _token, { clientId }) => lives[clientId] },
  });
  warn.mockRestore();

  const issuer = {
    ...listening,
    clientSecret: CLIENT_SECRET,
    tokenUrl: `${listening.url}/token`,
    /** Every token so far. */
    issued: [] as string[],
    /** While this is set, the token endpoint answers 503. */
    isAway: false,
    /** The broker properties that make a listener validate this provider's tokens. */
    brokerProperties(listener: string) {
      const prefix = `listener.name.${listener.toLowerCase()}`;
      const module = 'org.apache.kafka.common.security.oauthbearer';
      return {
        [`${prefix}.sasl.enabled.mechanisms`]: 'OAUTHBEARER',
        [`${prefix}.oauthbearer.sasl.jaas.config`]: `${module}.OAuthBearerLoginModule required;`,
        [`${prefix}.oauthbearer.sasl.server.callback.handler.class`]: `${module}.OAuthBearerValidatorCallbackHandler`,
        'sasl.oauthbearer.jwks.endpoint.url': `${listening.url}/jwks`,
        'sasl.oauthbearer.expected.issuer': listening.url,
        'sasl.oauthbearer.expected.audience': AUDIENCE,
        'sasl.oauthbearer.clock.skew.seconds': 0,
      };
    },
    /** A broker fetches keys only from the addresses that its JVM is told of. */
    javaOption: `-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=${listening.url}/jwks`,
  };
  provider.on('grant.success', ({ body }) => issuer.issued.push((body as { access_token: string }).access_token));
  const handle = provider.callback();
  server.on('request', (request, response) => {
    if (issuer.isAway && request.url === '/token') response.writeHead(503).end();
    else void handle(request, response);
  });
  return issuer;
}
