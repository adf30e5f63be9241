import { Reflector } from '@nestjs/core';
import type { z } from 'zod';

/** The scopes of API keys, from the weakest to the strongest. Each may do all that the one before it may. */
export const SCOPES = ['read', 'operate', 'admin'] as const;
export type Scope = (typeof SCOPES)[number];

/** All that is said of a route. The key check, the validation and the OpenAPI document are each made from it. */
export interface OperationSpec {
  /** OpenAPI's `operationId`, such as `getCallback`. */
  id: string;
  summary: string;
  description?: string;
  /** The weakest key that may call it; `none` needs no key. */
  scope: Scope | 'none';
  /** `@Param()`, `@Query()`, `@Headers()` and `@Body()` give what these have parsed. A missing body is parsed as `{}`. */
  params?: z.ZodObject;
  query?: z.ZodObject;
  /** By their names in lower case. */
  headers?: z.ZodObject;
  body?: z.ZodType;
  /** `@Body()` gives the bytes as they came, and the route checks them itself. */
  rawBody?: true;
  /** The largest body that it takes, if that is not 1 MiB. */
  bodyLimitMib?: number;
  /** By status: the reply's schema, or null if it has no JSON body. */
  replies: Record<number, z.ZodType | null>;
  /** By status: when the route answers with a problem. 400, 401, 403, 413 and 503 go without saying. */
  problems?: Record<number, string>;
  /** It is left out of the OpenAPI document. */
  unlisted?: true;
}

/** Every route has one. A route without it refuses everyone. */
export const Operation = Reflector.createDecorator<OperationSpec>();

export function operationOf(handler: object): OperationSpec | undefined {
  return Reflect.getMetadata(Operation.KEY, handler) as OperationSpec | undefined;
}
