import { z } from 'zod';
import { METHODS } from '../../domain/policy/policy.js';
import { duration, listOf } from '../../api/fields.js';

export const policyFields = {
  ladder: z.array(duration).describe('The wait after each failed attempt; the last step repeats'),
  maxAttempts: z.int(),
  jitter: z.number(),
  ack: z.object({
    status: z.array(z.int()).optional(),
    equals: z.string().optional(),
    json: z.string().optional(),
    xml: z.string().optional(),
    ignoreCase: z.boolean().optional(),
  }),
  method: z.enum(METHODS),
  connectTimeout: duration,
  timeout: duration,
  giveUpOn: z.array(z.int()),
};

const policySchema = z.object({ name: z.string(), ...policyFields }).meta({ id: 'Policy' });
export type PolicyView = z.infer<typeof policySchema>;

export const policyListSchema = listOf(policySchema);
export type PolicyList = z.infer<typeof policyListSchema>;
