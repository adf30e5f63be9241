import { STATUS_CODES } from 'node:http';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';

export const problemSchema = z
  .object({
    type: z.literal('about:blank'),
    title: z.string().describe("The status code's name"),
    status: z.int(),
    detail: z.string().describe('What is wrong, and what to do about it'),
    code: z
      .string()
      .optional()
      .describe("In a refused command, and in the portal's API: the cause, such as `already_delivered`"),
    errors: z
      .array(z.object({ field: z.string().describe('Its path, such as `filter.status`'), detail: z.string() }))
      .optional()
      .describe('In a 400: each field that is wrong'),
  })
  .meta({ id: 'Problem', description: 'An error, in the format of RFC 9457' });
export type ProblemView = z.infer<typeof problemSchema>;

export type FieldError = NonNullable<ProblemView['errors']>[number];

/** How many field errors one problem lists. */
export const MAX_ERRORS = 20;

/** Thrown by a service or a controller to answer with an RFC 9457 document. `detail` says what is wrong and what to do. */
export class Problem extends Error {
  /** For the `Retry-After` header, where the usual short wait would be wrong. */
  readonly retryAfterSeconds?: number;

  constructor(
    readonly status: number,
    detail: string,
    readonly errors?: FieldError[],
  ) {
    super(detail);
  }

  /** A 400 that names its fields. Each `detail` continues a sentence that starts with the field's name, as in "must be a URL". */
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
