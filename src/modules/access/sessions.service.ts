import { randomUUID } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { Problem } from '../../api/problem.js';
import { changesBetween } from '../../domain/access/changes.js';
import type { Principal } from '../../domain/access/principal.js';
import {
  isWorthSaving,
  type Session,
  sessionEndsAt,
  type SessionLimits,
  type SessionOrigin,
} from '../../domain/access/session.js';
import { SessionStore } from '../../mongo/access/sessions.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import { AuditService } from '../audit/audit.service.js';
import { SETTINGS } from '../infrastructure/config.module.js';
import { Credentials } from './credentials.js';

/** How long a route that works without MongoDB waits for it. */
const OPTIONAL_CHECK_MS = 1000;

/** Starts, checks and ends the console's sessions. Each call is checked in MongoDB, so an end takes effect at once. */
@Injectable()
export class SessionsService {
  constructor(
    @Inject(SessionStore) private readonly store: SessionStore,
    @Inject(Credentials) private readonly credentials: Credentials,
    @Inject(AuditService) private readonly audit: AuditService,
    @Inject(SETTINGS) private readonly limits: SessionLimits,
  ) {}

  async startWithKey(principal: Principal, key: string): Promise<Session> {
    const id = randomUUID();
    return this.start(principal, id, await this.credentials.originOf(key, id));
  }

  /** `subject` is the person's id at the identity provider, which outlasts a change of name. */
  startForUser(principal: Principal, groups: string[], subject: string): Promise<Session> {
    return this.start(principal, randomUUID(), { type: 'user', name: principal.name, groups }, subject);
  }

  /**
   * Throws a 401 if the session has ended. `idleMs` is the time since its user last did something. With `allowStale`,
   * the cookie alone is believed if MongoDB does not answer.
   */
  async principalOf(session: Session, idleMs: number, allowStale: boolean): Promise<Principal> {
    const [principal, isLive] = await Promise.all([
      this.credentials.principalOfSession(session, allowStale),
      allowStale
        ? withTimeout(OPTIONAL_CHECK_MS, this.isLive(session, idleMs)).catch(() => true)
        : this.isLive(session, idleMs),
    ]);
    if (principal && isLive && Date.now() < session.startedAt + this.limits.sessionLifetime) return principal;
    throw new Problem(401, 'The session has ended; sign in again');
  }

  async end(session: Session): Promise<void> {
    const principal = await this.credentials.principalOfSession(session, true);
    if (!principal || (await this.store.activeAt(session.id)) === undefined) return;
    await this.audit.record(principal, { action: 'session.end', target: session.id }, () =>
      this.store.remove(session.id),
    );
  }

  private async start(principal: Principal, id: string, origin: SessionOrigin, subject?: string): Promise<Session> {
    const startedAt = Date.now();
    const changes = changesBetween(undefined, { role: principal.role, subject });
    await this.audit.record(principal, { action: 'session.start', target: id, changes }, () =>
      this.store.add(id, startedAt, startedAt + this.limits.sessionLifetime),
    );
    return { id, origin, startedAt };
  }

  private async isLive({ id, startedAt }: Session, idleMs: number): Promise<boolean> {
    const saved = await this.store.activeAt(id);
    const now = Date.now();
    if (saved === undefined || now >= sessionEndsAt(startedAt, saved, this.limits)) return false;
    // If this write fails, the next call makes it.
    if (isWorthSaving(now - idleMs, saved, this.limits)) this.store.markActive(id, now - idleMs).catch(() => {});
    return true;
  }
}
