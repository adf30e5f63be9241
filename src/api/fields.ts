import { z } from 'zod';

export const text = z.string().nullable();
export const time = z.iso.datetime();
export const duration = z.string().describe('A duration, such as `500ms`, `5s` or `1h30m`');

const limit = z.coerce
  .number('must be a number from 1 to 1000')
  .int()
  .min(1)
  .max(1000)
  .default(50)
  .describe('How many items a page holds');

/** The paging of a list whose cursors look like `shape`. */
export function pageQuery(shape: RegExp): { limit: typeof limit; cursor: z.ZodOptional<z.ZodString> } {
  const cursor = z.string().regex(shape, "must be the previous page's `next`");
  return { limit, cursor: cursor.optional().describe("The previous page's `next`") };
}

export function listOf<Item extends z.ZodType>(item: Item): z.ZodObject<{ items: z.ZodArray<Item> }> {
  return z.object({ items: z.array(item) });
}

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: typeof text }> {
  return listOf(item).extend({ next: text.describe('The `cursor` of the next page; null on the last') });
}
