import { z } from 'zod';
import { pageOf, pageQuery, time } from '../../api/fields.js';
import { ERASURE_STATUSES } from '../../domain/erasure/erasure.js';
import { filterSchema, filterViewSchema } from '../callbacks/filter.schemas.js';

export const newErasureSchema = z
  .strictObject({
    filter: filterSchema
      .refine(
        ({ includeRemoved: _included, ...conditions }) => Object.keys(conditions).length > 0,
        'is empty; say which callbacks, as with tenant or reference',
      )
      .describe('As in the list, but `tenant` and `q` must match exactly, and `includeRemoved` is true if left out'),
    dryRun: z.boolean().default(false).describe('Counts, and erases nothing'),
  })
  .meta({ id: 'NewErasure' });
export type NewErasure = z.input<typeof newErasureSchema>;

export const erasureSchema = z
  .object({
    id: z.string(),
    status: z.enum(ERASURE_STATUSES).describe('`waiting`: only callbacks that are still open are left'),
    matched: z.int().describe('The callbacks that matched at its start, but for those that were erased already'),
    erased: z.int(),
    open: z.int().describe('Those that were open when it last looked. Each is erased once it has ended'),
    rejections: z.int().describe('The rejected records that matched, and were erased at its start'),
    filter: filterViewSchema.describe('With `***` for `reference` and `q`, which are not stored'),
    dryRun: z.boolean(),
    createdAt: time,
    finishedAt: time.nullable(),
  })
  .meta({ id: 'Erasure' });
export type ErasureView = z.infer<typeof erasureSchema>;

export const erasureParams = z.object({ id: z.string() });
export const erasureListQuery = z.strictObject(pageQuery(/^ers_[\da-f]{24}$/));

export const erasurePageSchema = pageOf(erasureSchema);
export type ErasurePage = z.infer<typeof erasurePageSchema>;
