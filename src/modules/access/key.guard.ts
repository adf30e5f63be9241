import { hash, timingSafeEqual } from 'node:crypto';
import { type CanActivate, type ExecutionContext, Inject, Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Settings } from '../../config/settings.js';
import { operationOf, type Scope, SCOPES } from '../../api/operation.js';
import { Problem } from '../../api/problem.js';
import { SETTINGS } from '../infrastructure/config.module.js';

export type Keys = Pick<Settings, 'apiKey' | 'apiKeyOperate' | 'apiKeyRead'>;

const SETTING_NAMES: Record<Scope, string> = {
  read: 'CALLBACKD_API_KEY_READ',
  operate: 'CALLBACKD_API_KEY_OPERATE',
  admin: 'CALLBACKD_API_KEY',
};

const fingerprint = (key: string): Buffer => hash('sha256', key, 'buffer');

/** Compares hashes, and always with every key, so that the timing reveals neither a key nor its length. */
export function scopeOf(keys: Keys, authorization = ''): Scope | undefined {
  const given = /^Bearer +(.+)$/i.exec(authorization)?.[1];
  if (given === undefined) return undefined;
  const presented = fingerprint(given);
  const byScope = { read: keys.apiKeyRead, operate: keys.apiKeyOperate, admin: keys.apiKey };
  const grants = (scope: Scope): boolean =>
    byScope[scope].filter((key) => timingSafeEqual(fingerprint(key), presented)).length > 0;
  return SCOPES.filter(grants).at(-1);
}

/** Lets a call through if its API key has at least the scope that the route's `@Operation` names. */
@Injectable()
export class KeyGuard implements CanActivate {
  constructor(@Inject(SETTINGS) private readonly keys: Keys) {}

  canActivate(context: ExecutionContext): boolean {
    const needed = operationOf(context.getHandler())?.scope;
    if (needed === undefined) return false;
    if (needed === 'none') return true;

    const { authorization } = context.switchToHttp().getRequest<FastifyRequest>().headers;
    const scope = scopeOf(this.keys, authorization);
    if (!scope) throw new Problem(401, this.whyUnauthorized(authorization));
    if (SCOPES.indexOf(scope) >= SCOPES.indexOf(needed)) return true;
    const enough = SCOPES.slice(SCOPES.indexOf(needed)).map((stronger) => SETTING_NAMES[stronger]);
    throw new Problem(403, `This key has the scope "${scope}"; use one from ${enough.join(' or ')}`);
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
