import { z } from 'zod';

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
