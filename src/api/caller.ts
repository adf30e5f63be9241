import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Principal } from '../domain/access/principal.js';

const callers = new WeakMap<FastifyRequest, Principal>();

/** A guard calls this once it knows who makes the request. */
export function setCaller(request: FastifyRequest, principal: Principal): void {
  callers.set(request, principal);
}

/** Gives a route's parameter the `Principal` that a guard has set. */
export const Caller = createParamDecorator((_: unknown, context: ExecutionContext): Principal => {
  const principal = callers.get(context.switchToHttp().getRequest<FastifyRequest>());
  if (!principal) throw new Error('a route asks for its caller, but no guard has set one');
  return principal;
});
