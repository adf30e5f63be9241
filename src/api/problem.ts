import { STATUS_CODES } from 'node:http';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { quote } from '../domain/text/quote.js';

export const problemSchema = z
  .object({
    type: z.literal('about:blank'),
    title: z.string().describe("The status code's name"),
    status: z.int(),
    detail: z.string().describe('What is wrong, and what to do about it'),
    errors: z
      .array(z.object({ field: z.string().describe('Its path, such as `filter.status`'), detail: z.string() }))
      .optional()
      .describe('In a 400: each field that is wrong'),
  })
  .meta({ id: 'Problem', description: 'An error, as RFC 9457 has it' });
export type ProblemView = z.infer<typeof problemSchema>;

export type FieldError = NonNullable<ProblemView['errors']>[number];

export const MOST_ERRORS = 20;

/** Thrown by a route to answer with an RFC 9457 document. `detail` says what is wrong and what to do. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    detail: string,
    readonly errors?: FieldError[],
  ) {
    super(detail);
  }

  /** A 400 that names its fields. Each `detail` reads on from its field's name, as in "must be a URL". */
  static invalid(...errors: FieldError[]): Problem {
    return new Problem(400, errors.map(({ field, detail }) => `${field}: ${detail}`).join('; '), errors);
  }

  toJSON(): ProblemView {
    const { status, message: detail, errors } = this;
    return { type: 'about:blank', title: STATUS_CODES[status] ?? 'Error', status, detail, errors };
  }
}

export function noSuchRoute({ method, url }: FastifyRequest): Problem {
  return new Problem(404, `There is no route ${method} ${url.split('?')[0]}; /openapi.json lists those there are`);
}

export function noSuchCallback({ tenant, id }: { tenant: string; id: string }): Problem {
  const advice = tenant === 'default' ? 'name its tenant with ?tenant=, or search' : 'search';
  return new Problem(404, `Tenant ${quote(tenant)} has no callback ${quote(id)}; ${advice} with GET /v1/callbacks?q=`);
}
