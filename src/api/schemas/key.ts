import { z } from 'zod';

/** From the weakest to the strongest. Each may do all that the one before it may. */
export const SCOPES = ['read', 'operate', 'admin'] as const;
export type Scope = (typeof SCOPES)[number];

export const keySchema = z.object({ scope: z.enum(SCOPES) }).meta({ id: 'Key' });
export type KeyView = z.infer<typeof keySchema>;
