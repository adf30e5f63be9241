import type { CallHandler, ExecutionContext, NestInterceptor } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Observable } from 'rxjs';
import { z } from 'zod';
import { excerpt } from '../callback/quote.js';
import { nearest } from '../callback/spelling.js';
import { operationOf } from './operation.js';
import { type FieldError, MOST_ERRORS, Problem } from './problem.js';

/** Ignored, `?dryRun=true` or `?tenant=` on a route that takes them in its body would do what was not meant. */
const NO_QUERY = z.strictObject({}, 'is not a query parameter here; /openapi.json lists what the route takes');

/** Replaces a request's parameters, query, headers and body with what its operation's schemas make of them. */
export class Validation implements NestInterceptor {
  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const {
      scope,
      params,
      headers,
      body,
      rawBody,
      query = scope === 'none' ? undefined : NO_QUERY,
    } = operationOf(context.getHandler())!;
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    if (params) request.params = validated(params, request.params);
    if (query) request.query = validated(query, withoutBlanks(request.query as object));
    if (headers) Object.assign(request.headers, validated(headers, request.headers));
    if (body && !rawBody) request.body = validated(body, jsonOf(request.body as Buffer | undefined));
    return next.handle();
  }
}

/** Throws a 400 that names each wrong field. */
export function validated<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value, { error: plainWords });
  if (result.success) return result.data;
  throw Problem.invalid(...result.error.issues.map(errorOf).slice(0, MOST_ERRORS));
}

/** A form sends `?type=` for a field that was left empty. */
function withoutBlanks(query: object): object {
  return Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ''));
}

function plainWords(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'unrecognized_keys') return issue.input === undefined ? 'is required' : undefined;
  const known = Object.keys((issue.inst as z.ZodObject).shape);
  return `is not known here; write ${nearest(excerpt(issue.keys[0]!), known) ?? `one of ${known.join(', ')}`}`;
}

function errorOf(issue: z.core.$ZodIssue): FieldError {
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, excerpt(issue.keys[0]!)] : issue.path;
  return { field: path.join('.') || 'body', detail: issue.message };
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
