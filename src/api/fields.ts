// The field types and the paging that the schemas of all features share.
import { z } from 'zod';

export const text = z.string().nullable();
export const time = z.iso.datetime();
export const duration = z.string().describe('A duration, such as `500ms`, `5s` or `1h30m`');

/** Formats epoch milliseconds as a `time` of a reply. */
export function iso(ms: number): string {
  return new Date(ms).toISOString();
}

export function isoOrNull(ms: number | undefined): string | null {
  return ms === undefined ? null : iso(ms);
}

const limit = z.coerce
  .number('must be a number from 1 to 1000')
  .int()
  .min(1)
  .max(1000)
  .default(50)
  .describe('How many items a page holds');

/** The query parameters `limit` and `cursor`, for a list whose cursors match `pattern`. */
export function pageQuery(pattern: RegExp): { limit: typeof limit; cursor: z.ZodOptional<z.ZodString> } {
  const cursor = z.string().regex(pattern, "must be the previous page's `next`");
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

/** The value of the header `Idempotency-Key`. */
export const idempotencyKey = z
  .string()
  // The IETF's draft of this header puts the key in quotes, and most clients do not.
  .overwrite((key) => key.replace(/^"(.*)"$/, '$1'))
  .min(1, 'is empty; write a key such as a UUID, or leave the header out')
  .max(256, 'is over the limit of 256 characters')
  .optional();
