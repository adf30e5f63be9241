// The fields that the filters of several lists share.
import { z } from 'zod';
import { parseTime, timeAdvice } from '../contract/fields/parse-time.js';
import { MAX_URL_BYTES } from '../domain/callback/limits.js';
import { quote } from '../domain/text/quote.js';

export const filterText = z
  .union([z.string(), z.int().transform(String)], 'must be one text')
  .refine((text) => text !== '', 'must not be empty')
  // The longest sensible value is a whole URL that is pasted as `host`.
  .refine((text) => text.length <= MAX_URL_BYTES, `is over the limit of ${MAX_URL_BYTES} characters`);

/** Times and lists of statuses get a low limit, because parsing a long one is slow. */
export const shortText = z.string().max(200, 'is over the limit of 200 characters');

export const timeBound = z.union([shortText, z.number()], 'must be a time').transform((written, context) => {
  const text = String(written)
    .replace(/^\d{4}-\d\d-\d\d$/, '$&T00:00Z')
    // The "+" of an offset turns into a space in a query that was written by hand.
    .replace(/(?<=:\d\d(?:\.\d+)?) (?=\d\d:?\d\d$)/, '+');
  const ms = parseTime(text);
  if (ms === undefined) context.addIssue(`${quote(written)} ${timeAdvice(written)}`);
  return ms ?? z.NEVER;
});

export const fromBeforeTo = z.refine<{ from?: number; to?: number }>(
  ({ from = -Infinity, to = Infinity }) => from <= to,
  {
    path: ['to'],
    error: 'must be after from',
  },
);
