import * as oidc from 'openid-client';
import type { Settings } from '../../config/settings.js';
import { type Claims, groupsIn } from '../../domain/access/claims.js';
import type { PendingSignIn } from './cookies.js';

const TIMEOUT_SECONDS = 10;

/** The provider itself turned the person away, or the person declined. */
export class SignInDenied extends Error {}

/** The OpenID Connect code flow with PKCE. The settings' own check ensures that they are complete. */
export class IdentityProvider {
  private discovered: Promise<oidc.Configuration> | undefined;

  constructor(private readonly settings: Settings) {}

  /** Returns where to send the browser, and what it must bring back. */
  async begin(next: string): Promise<{ url: URL; pending: PendingSignIn }> {
    const configuration = await this.configuration();
    const pending = {
      state: oidc.randomState(),
      nonce: oidc.randomNonce(),
      codeVerifier: oidc.randomPKCECodeVerifier(),
      next,
    };
    const url = oidc.buildAuthorizationUrl(configuration, {
      redirect_uri: this.redirectUri,
      scope: this.scopes(configuration).join(' '),
      state: pending.state,
      nonce: pending.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(pending.codeVerifier),
      code_challenge_method: 'S256',
    });
    return { url, pending };
  }

  /** `query` is what the provider sent the browser back with. */
  async finish(query: URLSearchParams, { state, nonce, codeVerifier }: PendingSignIn): Promise<Claims> {
    if (query.get('error') === 'access_denied') throw new SignInDenied();
    const configuration = await this.configuration();
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: codeVerifier };
    const tokens = await oidc.authorizationCodeGrant(
      configuration,
      new URL(`${this.redirectUri}?${query.toString()}`),
      checks,
    );
    const claims = tokens.claims()!;
    // Some providers put a person's details in the ID token, and others give them only when asked.
    const isComplete = groupsIn(claims, this.settings.oidcRolesClaim) && (claims.email ?? claims.preferred_username);
    if (isComplete || !configuration.serverMetadata().userinfo_endpoint) return claims;
    return { ...(await oidc.fetchUserInfo(configuration, tokens.access_token, claims.sub)), ...claims };
  }

  private get redirectUri(): string {
    return `${this.settings.publicUrl}/auth/callback`;
  }

  /** Some providers send groups only for a scope of that name, and others refuse a scope that they don't know. */
  private scopes(configuration: oidc.Configuration): string[] {
    const { oidcScopes, oidcRolesClaim } = this.settings;
    const supported = configuration.serverMetadata().scopes_supported ?? ['profile', 'email'];
    const wanted = oidcScopes ?? ['profile', 'email', oidcRolesClaim].filter((scope) => supported.includes(scope));
    return [...new Set(['openid', ...wanted])];
  }

  /** The provider is first asked at the first sign-in, so the service starts while it is down. */
  private configuration(): Promise<oidc.Configuration> {
    const { oidcIssuer, oidcClientId, oidcClientSecret } = this.settings;
    const issuer = new URL(oidcIssuer!);
    const options = {
      timeout: TIMEOUT_SECONDS,
      execute: issuer.protocol === 'http:' ? [oidc.allowInsecureRequests] : [],
    };
    return (this.discovered ??= oidc
      .discovery(issuer, oidcClientId!, undefined, clientAuthentication(oidcClientSecret), options)
      .catch((error: unknown) => {
        this.discovered = undefined;
        throw error;
      }));
  }
}

/** Basic authentication is the standard's default, so it is used unless the provider says that it lacks it. */
function clientAuthentication(secret: string | undefined): oidc.ClientAuth {
  if (secret === undefined) return oidc.None();
  return (server, ...rest) => {
    const hasBasic = server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
    return (hasBasic ? oidc.ClientSecretBasic : oidc.ClientSecretPost)(secret)(server, ...rest);
  };
}
