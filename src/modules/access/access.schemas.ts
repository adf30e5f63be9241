import { z } from 'zod';
import { SCOPES } from '../../api/operation.js';

export const keySchema = z.object({ scope: z.enum(SCOPES) }).meta({ id: 'Key' });
export type KeyView = z.infer<typeof keySchema>;
