import type { CallHandler, ExecutionContext, NestInterceptor } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { from, lastValueFrom, type Observable } from 'rxjs';
import { z } from 'zod';
import { excerpt } from '../domain/text/quote.js';
import { closestName } from '../domain/text/spelling.js';
import { parseJsonBody } from './body/json-body.js';
import { BodyReader, MIB } from './body/body-reader.js';
import { operationOf } from './operation.js';
import { MAX_ERRORS, Problem } from './problem.js';

/** Unknown query parameters are refused: if `?dryRun=true` were ignored, a real replay would start. */
const NO_QUERY = z.strictObject({}, 'is not a query parameter here; /openapi.json lists what the route takes');

/** Replaces a request's parameters, query, headers and body with the output of its `@Operation`'s schemas. */
export class ValidationInterceptor implements NestInterceptor {
  private readonly bodyReader = new BodyReader();

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const {
      scope,
      params,
      headers,
      body,
      rawBody,
      bodyLimitMib = 1,
      query = scope === 'none' ? undefined : NO_QUERY,
    } = operationOf(context.getHandler())!;
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    if (params) request.params = validated(params, request.params);
    if (query)
      request.query = validated(
        query,
        request.method === 'GET' ? withoutBlanks(request.query as object) : request.query,
      );
    if (headers) Object.assign(request.headers, validated(headers, request.headers));
    if (!body) return next.handle();

    const length = request.headers['content-length'];
    const size = { declared: length === undefined ? undefined : Number(length), limit: bodyLimitMib * MIB };
    const handle = async (bytes: Buffer): Promise<unknown> => {
      request.body = rawBody ? bytes : validated(body, parseJsonBody(bytes));
      return lastValueFrom(next.handle());
    };
    return from(this.bodyReader.withBody(request.raw, size, handle));
  }
}

interface Issue {
  path: string[];
  detail: string;
}

/** Throws a 400 that names each wrong field. */
export function validated<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { data, issues } = issuesOf(schema, value);
  if (issues.length === 0) return data!;
  throw Problem.invalid(...issues.map(({ path, detail }) => ({ field: path.join('.') || 'body', detail })));
}

/** Returns either the schema's output, or what is wrong with the first few fields. */
export function issuesOf<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
): { data?: z.output<Schema>; issues: Issue[] } {
  const { data, error } = schema.safeParse(value, { error: issueMessage });
  return { data, issues: error?.issues.slice(0, MAX_ERRORS).map(issueOf) ?? [] };
}

/**
 * A search form sends `?type=` for a field that was left empty. Only a GET is treated so, because in a call that
 * changes something an empty `?tenant=` must not come to mean the tenant `default`.
 */
function withoutBlanks(query: object): object {
  return Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ''));
}

function issueMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'unrecognized_keys') return issue.input === undefined ? 'is required' : undefined;
  const known = Object.keys((issue.inst as z.ZodObject).shape);
  if (known.length === 0) return 'is not known here; leave it out';
  return `is not known here; write ${closestName(excerpt(issue.keys[0]!), known) ?? `one of ${known.join(', ')}`}`;
}

function issueOf(issue: z.core.$ZodIssue): Issue {
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, excerpt(issue.keys[0]!)] : issue.path;
  return { path: path.map(String), detail: issue.message };
}
