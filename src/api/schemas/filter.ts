import { z } from 'zod';
import { ENDED_STATUSES, OPEN_STATUSES } from '../../callback/callback.js';
import { pageQuery, time } from './fields.js';

const status = z.enum([...OPEN_STATUSES, ...ENDED_STATUSES]);
const value = z.string().min(1);

const fields = {
  tenant: value.optional(),
  id: value.optional(),
  reference: value.optional(),
  type: value.optional(),
  host: value.optional(),
  webhookId: value.optional(),
  q: value.optional().describe('An id, a reference or a webhookId, whichever it is'),
  status: z.union([z.string(), z.array(status)]).optional(),
  from: z.string().optional(),
  to: z.string().optional(),
};

export const filterSchema = z.strictObject(fields);
export type FilterInput = z.input<typeof filterSchema>;
export const listQuery = z.strictObject({ ...fields, ...pageQuery });
export const filterViewSchema = z.object({
  ...fields,
  status: z.array(status).optional(),
  from: time.optional(),
  to: time.optional(),
});
