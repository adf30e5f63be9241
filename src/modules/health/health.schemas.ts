import { z } from 'zod';

export const healthSchema = z
  .object({
    status: z.literal('ok'),
    impaired: z
      .string()
      .optional()
      .describe('In the role `api`: what is wrong with Kafka, which only some routes need'),
  })
  .meta({ id: 'Health' });
export type HealthView = z.infer<typeof healthSchema>;
