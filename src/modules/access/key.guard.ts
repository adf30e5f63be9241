import { hash, timingSafeEqual } from 'node:crypto';
import type { CanActivate, ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Settings } from '../../config/settings.js';
import { operationOf, type Scope, SCOPES } from '../../api/operation.js';
import { Problem } from '../../api/problem.js';

export type Keys = Pick<Settings, 'apiKey' | 'apiKeyOperate' | 'apiKeyRead'>;

const SETTING_NAMES: Record<Scope, string> = {
  read: 'CALLBACKD_API_KEY_READ',
  operate: 'CALLBACKD_API_KEY_OPERATE',
  admin: 'CALLBACKD_API_KEY',
};

const fingerprint = (key: string): Buffer => hash('sha256', key, 'buffer');

/** Compares hashes, and with every key, so that the time it takes tells nothing of any key or its length. */
export function scopeOf(keys: Keys, authorization = ''): Scope | undefined {
  const given = /^Bearer +(.+)$/i.exec(authorization)?.[1];
  if (given === undefined) return undefined;
  const presented = fingerprint(given);
  const byScope = { read: keys.apiKeyRead, operate: keys.apiKeyOperate, admin: keys.apiKey };
  const holds = (scope: Scope): boolean =>
    byScope[scope].filter((key) => timingSafeEqual(fingerprint(key), presented)).length > 0;
  return SCOPES.filter(holds).at(-1);
}

export class KeyGuard implements CanActivate {
  constructor(private readonly keys: Keys) {}

  canActivate(context: ExecutionContext): boolean {
    const needed = operationOf(context.getHandler())?.scope;
    if (needed === undefined) return false;
    if (needed === 'none') return true;

    const { authorization } = context.switchToHttp().getRequest<FastifyRequest>().headers;
    const scope = scopeOf(this.keys, authorization);
    if (!scope) throw new Problem(401, this.refusal(authorization));
    if (SCOPES.indexOf(scope) >= SCOPES.indexOf(needed)) return true;
    const enough = SCOPES.slice(SCOPES.indexOf(needed)).map((stronger) => SETTING_NAMES[stronger]);
    throw new Problem(403, `This key has the scope "${scope}"; use one from ${enough.join(' or ')}`);
  }

  private refusal(authorization: string | undefined): string {
    const { apiKey, apiKeyOperate, apiKeyRead } = this.keys;
    if (apiKey.length + apiKeyOperate.length + apiKeyRead.length === 0) {
      return 'The service has no API key, so it refuses everyone; start it with CALLBACKD_API_KEY set';
    }
    const fault = authorization === undefined ? 'No API key was sent' : 'The API key is not one of this service';
    return `${fault}; send the header "Authorization: Bearer KEY"`;
  }
}
