import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import type { Settings } from '../../config/settings.js';
import { type Claims, groupsIn, nameIn } from '../../domain/access/claims.js';
import { roleOfGroups, type Session } from '../../domain/access/session.js';
import { SETTINGS } from '../infrastructure/config.module.js';
import { LOGGER } from '../infrastructure/telemetry.module.js';
import type { SignInFailure } from './access.schemas.js';
import type { PendingSignIn } from './cookies.js';
import { IdentityProvider, SignInDenied } from './identity-provider.js';
import { SessionsService } from './sessions.service.js';

/** Single sign-on. The browser learns only the kind of a failure, and the log has its cause. */
@Injectable()
export class SignOnService {
  constructor(
    @Inject(IdentityProvider) private readonly provider: IdentityProvider,
    @Inject(SessionsService) private readonly sessions: SessionsService,
    @Inject(SETTINGS) private readonly settings: Pick<Settings, 'oidcRoles' | 'oidcRolesClaim'>,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  begin(next: string): Promise<{ url: URL; pending: PendingSignIn } | SignInFailure> {
    return this.provider.begin(next).catch((error: Error) => this.failure('provider', error));
  }

  finish(query: URLSearchParams, pending: PendingSignIn): Promise<Session | SignInFailure> {
    return this.provider.finish(query, pending).then(
      (claims) => this.admit(claims),
      (error: Error) => (error instanceof SignInDenied ? 'denied' : this.failure('provider', error)),
    );
  }

  private async admit(claims: Claims): Promise<Session | SignInFailure> {
    const { oidcRoles = [], oidcRolesClaim: claim } = this.settings;
    const name = nameIn(claims);
    const groups = groupsIn(claims, claim) ?? [];
    const role = roleOfGroups(groups, oidcRoles);
    if (!role) {
      this.logger.warn({ user: name, claim, groups }, 'sign-in refused: no group is in CALLBACKD_OIDC_ROLES');
      return 'no_role';
    }
    // A person can be in hundreds of groups, which would not fit in a cookie.
    const matched = groups.filter((group) => roleOfGroups([group], oidcRoles));
    return this.sessions
      .startForUser({ kind: 'user', name, role }, matched, claims.sub)
      .catch((error: Error) => this.failure('storage', error));
  }

  /** The error itself is not logged, since openid-client attaches the provider's reply, with its tokens. */
  private failure(failure: SignInFailure, { message, cause, error }: Error & { error?: string }): SignInFailure {
    const reasons = [message, cause instanceof Error && cause.message, error].filter(Boolean);
    this.logger.warn({ reason: reasons.join(': ') }, 'single sign-on failed');
    return failure;
  }
}
