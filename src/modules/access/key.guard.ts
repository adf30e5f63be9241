import { hash, timingSafeEqual } from 'node:crypto';
import { type CanActivate, type ExecutionContext, Inject, Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Settings } from '../../config/settings.js';
import { setCaller } from '../../api/caller.js';
import { operationOf } from '../../api/operation.js';
import { allows, type Principal, STAFF_ROLES } from '../../domain/access/principal.js';
import { Problem } from '../../api/problem.js';
import { SETTINGS } from '../infrastructure/config.module.js';

export type Keys = Pick<Settings, 'apiKey' | 'apiKeyOperate' | 'apiKeyRead'>;

const SETTING_NAMES = {
  read: 'CALLBACKD_API_KEY_READ',
  operate: 'CALLBACKD_API_KEY_OPERATE',
  admin: 'CALLBACKD_API_KEY',
};

const fingerprint = (key: string): Buffer => hash('sha256', key, 'buffer');

/** Compares hashes, and always with every key, so that the timing reveals neither a key nor its length. */
export function principalOf(keys: Keys, authorization = ''): Principal | undefined {
  const given = /^Bearer +(.+)$/i.exec(authorization)?.[1];
  if (given === undefined) return undefined;
  const presented = fingerprint(given);
  const byRole = { read: keys.apiKeyRead, operate: keys.apiKeyOperate, admin: keys.apiKey };
  const matches = STAFF_ROLES.flatMap((role) =>
    byRole[role].flatMap((key, index): Principal[] => {
      const name = SETTING_NAMES[role] + (byRole[role].length > 1 ? `#${index + 1}` : '');
      return timingSafeEqual(fingerprint(key), presented) ? [{ kind: 'key', name, role }] : [];
    }),
  );
  return matches.at(-1);
}

/** Lets a call through if its API key has at least the scope that the route's `@Operation` names. */
@Injectable()
export class KeyGuard implements CanActivate {
  constructor(@Inject(SETTINGS) private readonly keys: Keys) {}

  canActivate(context: ExecutionContext): boolean {
    const needed = operationOf(context.getHandler())?.scope;
    if (needed === undefined) return false;
    if (needed === 'none') return true;

    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const { authorization } = request.headers;
    const principal = principalOf(this.keys, authorization);
    if (!principal) throw new Problem(401, this.whyUnauthorized(authorization));
    setCaller(request, principal);
    if (allows(principal.role, needed)) return true;
    const enough = STAFF_ROLES.filter((role) => allows(role, needed)).map((role) => SETTING_NAMES[role]);
    throw new Problem(403, `This key has the scope "${principal.role}"; use one from ${enough.join(' or ')}`);
  }

  private whyUnauthorized(authorization: string | undefined): string {
    const { apiKey, apiKeyOperate, apiKeyRead } = this.keys;
    if (apiKey.length + apiKeyOperate.length + apiKeyRead.length === 0) {
      return 'The service has no API key, so it refuses everyone; start it with CALLBACKD_API_KEY set';
    }
    const reason = authorization === undefined ? 'No API key was sent' : 'The API key is not one of this service';
    return `${reason}; send the header "Authorization: Bearer KEY"`;
  }
}
