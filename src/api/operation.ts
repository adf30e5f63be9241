import { Reflector } from '@nestjs/core';
import type { z } from 'zod';
import type { Role } from '../domain/access/principal.js';

/** The description of a route. The key check, the validation and the OpenAPI document are all derived from it. */
export interface OperationSpec {
  /** OpenAPI's `operationId`, such as `getCallback`. */
  id: string;
  summary: string;
  description?: string;
  /** The weakest role that may call it; `none` needs no key. */
  scope: Role | 'none';
  /**
   * The route is served while MongoDB is away, to the stored keys and sessions that were last known to be valid. Since
   * one of those may have been revoked, it is not for a route that shows callbacks or tenants.
   */
  worksWithoutMongo?: true;
  /** Set by `@PortalOperation`: the route takes a portal session in place of a key, and reads or writes. */
  portalSession?: 'read' | 'write';
  /** The route's `@Param()`, `@Query()`, `@Headers()` and `@Body()` receive the output of the next four schemas. */
  params?: z.ZodObject;
  query?: z.ZodObject;
  /** Header names are in lower case. */
  headers?: z.ZodObject;
  /** A missing body is parsed as `{}`. */
  body?: z.ZodType;
  /** `@Body()` receives the unparsed bytes, and `body` only documents them. The route validates them itself. */
  rawBody?: true;
  /** The largest body that the route accepts. The default is 1 MiB. */
  bodyLimitMib?: number;
  /** By status: the reply's schema, or null if it has no JSON body. */
  replies: Record<number, z.ZodType | null>;
  /** By status: when the route answers with that error. The usual 400, 401, 403, 413 and 503 are added by default. */
  problems?: Record<number, string>;
  /** Leaves the route out of the OpenAPI document. */
  unlisted?: true;
}

/** Every route needs this decorator. `KeyGuard` refuses all calls to a route without it. */
export const Operation = Reflector.createDecorator<OperationSpec>();

export function operationOf(handler: object): OperationSpec | undefined {
  return Reflect.getMetadata(Operation.KEY, handler) as OperationSpec | undefined;
}
