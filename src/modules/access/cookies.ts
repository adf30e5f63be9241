import { Inject, Injectable } from '@nestjs/common';
import { parseCookie, type SetCookie, stringifySetCookie } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { basePathOf } from '../../config/base-path.js';
import type { Settings } from '../../config/settings.js';
import type { Session } from '../../domain/access/session.js';
import { Vault } from '../../tenants/vault.js';
import { SETTINGS } from '../infrastructure/config.module.js';

const SESSION = 'callbackd_session';
const SIGN_IN_SECONDS = 15 * 60;
/** Each sign-in has a cookie of its own, so that two tabs can be at the identity provider at once. */
const signInName = (state: string): string => `callbackd_sign_in_${state}`;

/** What a browser must bring back from the identity provider. */
export interface PendingSignIn {
  state: string;
  nonce: string;
  codeVerifier: string;
  /** The console's page to go to afterwards. */
  next: string;
}

/** The console's cookies. They are encrypted, so a made-up one is refused without a query. */
@Injectable()
export class Cookies {
  constructor(
    @Inject(Vault) private readonly vault: Vault,
    @Inject(SETTINGS) private readonly settings: Pick<Settings, 'publicUrl'>,
  ) {}

  session(request: FastifyRequest): Session | undefined {
    return this.open(request, SESSION) as Session | undefined;
  }

  /** It has no expiry, so that the browser drops it when it closes. */
  setSession(reply: FastifyReply, session: Session): void {
    this.set(reply, { name: SESSION, value: this.seal(SESSION, session), sameSite: 'strict' });
  }

  clearSession(reply: FastifyReply): void {
    this.set(reply, { name: SESSION, value: '', sameSite: 'strict', maxAge: 0 });
  }

  /** It is `lax`, because the browser comes back from another site. */
  setSignIn(reply: FastifyReply, pending: PendingSignIn): void {
    const name = signInName(pending.state);
    this.set(reply, { name, value: this.seal(name, pending), sameSite: 'lax', maxAge: SIGN_IN_SECONDS });
  }

  /** Returns undefined if this browser has started no sign-in with this state. */
  takeSignIn(reply: FastifyReply, state: string): PendingSignIn | undefined {
    const name = signInName(state);
    const pending = this.open(reply.request, name) as PendingSignIn | undefined;
    if (pending) this.set(reply, { name, value: '', sameSite: 'lax', maxAge: 0 });
    return pending;
  }

  private seal(name: string, content: object): string {
    return this.vault.seal(JSON.stringify(content), `cookie:${name}`);
  }

  private open({ headers }: FastifyRequest, name: string): unknown {
    const text = this.vault.open(parseCookie(headers.cookie ?? '')[name] ?? '', `cookie:${name}`);
    return text && JSON.parse(text);
  }

  private set(reply: FastifyReply, cookie: SetCookie): void {
    // TLS ends at a proxy, so the scheme is known only from the browser or the settings.
    const secure = (reply.request.headers.origin ?? this.settings.publicUrl ?? '').startsWith('https:');
    const path = basePathOf(this.settings) || '/';
    reply.header('set-cookie', stringifySetCookie({ ...cookie, httpOnly: true, secure, path }));
  }
}
