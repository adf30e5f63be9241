import { z } from 'zod';
import { ROLES } from '../../domain/access/principal.js';

export const keySchema = z.object({ scope: z.enum(ROLES) }).meta({ id: 'Key' });
export type KeyView = z.infer<typeof keySchema>;
