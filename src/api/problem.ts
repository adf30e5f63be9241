import { STATUS_CODES } from 'node:http';
import type { FastifyRequest } from 'fastify';
import { quote } from '../domain/text/quote.js';
import type { ProblemView } from './schemas/problem.js';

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
