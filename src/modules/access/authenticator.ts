import { Inject, Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Problem } from '../../api/problem.js';
import type { Principal } from '../../domain/access/principal.js';
import { Cookies } from './cookies.js';
import { Credentials } from './credentials.js';
import { SessionsService } from './sessions.service.js';

/** The console sends the time since its user last did something, so that its polling does not count as activity. */
const IDLE_HEADER = 'callbackd-idle-ms';

/** Finds out who makes a request: from its API key or, if it has none, from its session cookie. */
@Injectable()
export class Authenticator {
  constructor(
    @Inject(Credentials) private readonly credentials: Credentials,
    @Inject(Cookies) private readonly cookies: Cookies,
    @Inject(SessionsService) private readonly sessions: SessionsService,
  ) {}

  /** Throws a 401 if it is nobody. */
  principalOf(request: FastifyRequest, allowStale: boolean): Promise<Principal> {
    const key = bearerKeyOf(request);
    const session = key === undefined ? this.cookies.session(request) : undefined;
    if (!session) return this.credentials.principalOfKey(key, allowStale);
    refuseOtherOrigins(request);
    const idleMs = Math.max(0, Number(request.headers[IDLE_HEADER]) || 0);
    // A session that may have ended can at most look.
    return this.sessions.principalOf(session, idleMs, allowStale && request.method === 'GET');
  }
}

export function bearerKeyOf({ headers }: FastifyRequest): string | undefined {
  return /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
}

/**
 * `SameSite` lets a cookie through from another port or subdomain, so the origin is checked too. Over plain http a
 * browser does not send `Sec-Fetch-Site`. A change then needs the console's own header, which another origin can't add
 * without a preflight request, and the service allows none.
 */
export function refuseOtherOrigins({ method, headers }: FastifyRequest): void {
  const site = headers['sec-fetch-site'];
  const isOwn = site ? site === 'same-origin' || site === 'none' : method === 'GET' || IDLE_HEADER in headers;
  if (!isOwn) throw new Problem(403, "A session works only from the console's own pages; elsewhere, send an API key");
}
