import { type CanActivate, createParamDecorator, type ExecutionContext, Inject, Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { operationOf } from '../../../api/operation.js';
import type { Merchant } from '../../../domain/access/portal-session.js';
import { PortalRefusal } from '../refusal.js';
import { SessionChecker } from './session-checker.js';

const merchants = new WeakMap<FastifyRequest, Merchant>();

/** Lets a call through if it has a live portal session, and if that session may change things or the route does not. */
@Injectable()
export class SessionGuard implements CanActivate {
  constructor(@Inject(SessionChecker) private readonly checker: SessionChecker) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const [, token = ''] = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '') ?? [];
    const merchant = await this.checker.merchantOf(token);
    if (merchant.session.readOnly && operationOf(context.getHandler())?.portalSession !== 'read') {
      throw new PortalRefusal('read_only', 'This session may only read');
    }
    merchants.set(request, merchant);
    return true;
  }
}

/** Gives a route's parameter the `Merchant` that `SessionGuard` has let in. */
export const CallingMerchant = createParamDecorator((_: unknown, context: ExecutionContext): Merchant => {
  const merchant = merchants.get(context.switchToHttp().getRequest<FastifyRequest>());
  if (!merchant) throw new Error('a route asks for its merchant, but has no @PortalOperation');
  return merchant;
});
