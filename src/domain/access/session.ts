import { MINUTE } from '../text/duration.js';
import { type Role, STAFF_ROLES } from './principal.js';

/** What a console session was started with. Its role is derived from this at each call, and so ends with it. */
export type SessionOrigin =
  | { type: 'storedKey'; keyId: string }
  /** `proof` is a hash of the key and the session's id. */
  | { type: 'environmentKey'; proof: string }
  /** `groups` has only those of the person's groups that gave a role. */
  | { type: 'user'; name: string; groups: string[] };

export interface Session {
  id: string;
  origin: SessionOrigin;
  startedAt: number;
}

export interface SessionLimits {
  sessionIdle: number;
  sessionLifetime: number;
}

/** `activeAt` is when its user last did something. */
export function sessionEndsAt(startedAt: number, activeAt: number, limits: SessionLimits): number {
  return Math.min(startedAt + limits.sessionLifetime, activeAt + limits.sessionIdle);
}

/** A write for each call would be wasted on a limit that counts in minutes. */
export function isWorthSaving(activeAt: number, savedActiveAt: number, { sessionIdle }: SessionLimits): boolean {
  return activeAt - savedActiveAt >= Math.min(MINUTE, sessionIdle / 10);
}

export interface GroupRole {
  group: string;
  role: (typeof STAFF_ROLES)[number];
}

/** The strongest role that one of the groups gives. */
export function roleOfGroups(groups: string[], groupRoles: GroupRole[]): Role | undefined {
  return STAFF_ROLES.findLast((role) => groupRoles.some((it) => it.role === role && groups.includes(it.group)));
}
