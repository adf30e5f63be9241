import { type CanActivate, type ExecutionContext, Inject, Injectable, Optional } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { setCaller } from '../../api/caller.js';
import { operationOf } from '../../api/operation.js';
import { Problem } from '../../api/problem.js';
import { allows, ROLES } from '../../domain/access/principal.js';
import { token } from '../infrastructure/providers.js';
import type { Authenticator } from './authenticator.js';

/** Only `AccessModule` provides it, so a process without that module lets nobody in as staff. */
export const AUTHENTICATOR = token<Authenticator>('Authenticator');

/** Lets a call through if its key or session has the role that the route's `@Operation` names, and sets its caller. */
@Injectable()
export class KeyGuard implements CanActivate {
  constructor(@Optional() @Inject(AUTHENTICATOR) private readonly authenticator?: Authenticator) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const { scope: needed, worksWithoutMongo = false } = operationOf(context.getHandler()) ?? {};
    if (needed === 'none') return true;
    if (needed === undefined || !this.authenticator) return false;

    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const principal = await this.authenticator.principalOf(request, worksWithoutMongo);
    setCaller(request, principal);
    if (allows(principal.role, needed)) return true;
    const enough = ROLES.filter((role) => allows(role, needed));
    const who = principal.kind === 'key' ? 'This key has' : 'You have';
    throw new Problem(403, `${who} the role "${principal.role}", and this route's scope is ${enough.join(' or ')}`);
  }
}
