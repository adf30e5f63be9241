import type { Mechanism } from 'kafkajs';
import type { BearerSignIn } from '../../tokens/broker-sign-in.js';
import { Encoder, requireInternal } from './internals.js';

/** Separates the parts of a message in RFC 7628. Alone, it acknowledges a refusal. */
const SEPARATOR = '\u0001';

interface BearerMechanism extends Mechanism {
  beforeHandshake(): Promise<unknown>;
}

/**
 * SASL's OAUTHBEARER. kafkajs's own ignores the broker's answer, so it takes a refused token for an accepted one, and
 * the next request fails with an error that does not name the cause.
 */
export function oauthBearer({ tokens, extensions, advice }: BearerSignIn): BearerMechanism {
  return {
    mechanism: 'oauthbearer',
    beforeHandshake: () => tokens.get(),
    authenticationProvider: ({ saslAuthenticate }) => ({
      async authenticate() {
        const send = async (message: string): Promise<string> => {
          const request = { encode: () => new Encoder(message.length).writeBytes(Buffer.from(message)).buffer };
          return String(await saslAuthenticate({ request, response: { decode: (bytes) => bytes, parse: String } }));
        };
        const token = await tokens.get();
        const refusal = (why: string): Error => {
          tokens.refused?.();
          return new Error(`the broker refused the token (${why.replaceAll(token, '***')}); ${advice}`);
        };

        const pairs = Object.entries({ auth: `Bearer ${token}`, ...extensions }).map((pair) => pair.join('='));
        const answer = await send(['n,,', ...pairs, '', ''].join(SEPARATOR)).catch(
          (error: Error & { type?: string }) => {
            throw error.type === 'SASL_AUTHENTICATION_FAILED' ? refusal(error.message) : error;
          },
        );
        const status = /"status"\s*:\s*"([^"]*)"/.exec(answer)?.[1];
        if (status === undefined) return;
        // The broker answers this with an error, which says no more than the status did.
        await send(SEPARATOR).catch(() => {});
        throw refusal(status);
      },
    }),
  };
}

interface Authenticator {
  connection: { sasl: Partial<BearerMechanism> };
  authenticate: (this: Authenticator) => Promise<void>;
}

const authenticator = requireInternal<{ prototype: Authenticator }>('broker/saslAuthenticator').prototype;
const { authenticate } = authenticator;

// Without this, a failure to get a token would leave the connection in the middle of its handshake. kafkajs would try it
// again, and report the broker's complaint about that in place of the cause.
authenticator.authenticate = async function () {
  await this.connection.sasl.beforeHandshake?.();
  return authenticate.call(this);
};
