import type { CallHandler, ExecutionContext, NestInterceptor } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Observable } from 'rxjs';
import type { z } from 'zod';
import { operationOf } from './operation.js';
import { type FieldError, MOST_ERRORS, Problem } from './problem.js';

/** Replaces a request's parameters, query and body with what its operation's schemas make of them. */
export class Validation implements NestInterceptor {
  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const { params, query, body, rawBody } = operationOf(context.getHandler()) ?? {};
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    if (params) request.params = validated(params, request.params);
    if (query) request.query = validated(query, withoutBlanks(request.query as object));
    if (body && !rawBody) request.body = validated(body, jsonOf(request.body as Buffer | undefined));
    return next.handle();
  }
}

/** Throws a 400 that names each wrong field. */
export function validated<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value, { error: (issue) => (issue.input === undefined ? 'is required' : undefined) });
  if (result.success) return result.data;
  throw Problem.invalid(...result.error.issues.flatMap(errorsOf).slice(0, MOST_ERRORS));
}

/** A form sends `?type=` for a field that was left empty. */
function withoutBlanks(query: object): object {
  return Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ''));
}

function errorsOf(issue: z.core.$ZodIssue): FieldError[] {
  if (issue.code !== 'unrecognized_keys') return [{ field: issue.path.join('.') || 'body', detail: issue.message }];
  return issue.keys.map((key) => ({
    field: [...issue.path, key].join('.'),
    detail: 'is not known here; /openapi.json lists what is',
  }));
}

function jsonOf(bytes: Buffer | undefined): unknown {
  const text = new TextDecoder().decode(bytes).trim();
  try {
    return text === '' ? {} : JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the text, which may hold a secret.
    const where = /at position \d+/.exec(String(error));
    throw new Problem(400, `The body is not JSON${where ? `: it goes wrong ${where[0]}` : ''}`);
  }
}
